//! The web workspace, embedded in the binary.

use actix_web::http::header::CACHE_CONTROL;
use actix_web::{HttpRequest, HttpResponse};

use crate::routes;

/// Each file's path within the bundle, and its bytes.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

pub(crate) const IMMUTABLE: &str = "private, max-age=31536000, immutable";

/// Answers whatever no route took.
pub(crate) async fn serve(request: HttpRequest) -> HttpResponse {
    let wanted = Some(request.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let found = FILES.iter().find(|(path, _)| *path == wanted).filter(|_| request.method().is_safe());
    let Some(&(path, bytes)) = found else { return routes::unmatched(&request) };

    let media_type = actix_files::file_extension_to_mime(path.rsplit('.').next().unwrap_or_default());
    // The names of assets hold their hashes.
    let caching = if path.starts_with("assets/") { IMMUTABLE } else { "no-cache" };
    HttpResponse::Ok().content_type(media_type).insert_header((CACHE_CONTROL, caching)).body(bytes)
}
