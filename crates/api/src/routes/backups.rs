//! Making, listing and downloading backups.

use std::fs::File;

use actix_files::NamedFile;
use actix_web::http::header::{CACHE_CONTROL, ContentDisposition, HeaderName, HeaderValue};
use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse, get, mime, post};
use promptarium_jobs::registry::JobSummary;
use promptarium_jobs::{Backups, Engine};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::error::{ApiError, Code, Result};

const VERIFY: HeaderName = HeaderName::from_static("promptarium-verify");

pub(super) fn configure(app: &mut ServiceConfig<'_>) {
    app.service(list_backups).service(start_backup).service(download_new_backup).service(download_backup);
}

/// The backups, newest first, and how the making of them is going.
#[utoipa::path(responses((status = OK, description = "The backups and their status", body = Backups)))]
#[get("/api/v1/backups")]
async fn list_backups(engine: Data<Engine>) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().insert_header((CACHE_CONTROL, "no-store")).json(engine.backups().await?))
}

/// Makes a verified backup in the backup folder. It holds the database, and no pictures.
#[utoipa::path(responses((status = ACCEPTED, description = "The job", body = JobSummary)))]
#[post("/api/v1/backups")]
async fn start_backup(engine: Data<Engine>) -> Result<HttpResponse> {
    Ok(HttpResponse::Accepted().json(engine.back_up(None).await?))
}

/// A new backup, which the server does not keep. The header `Promptarium-Verify` is `ok`, or names its faults.
#[utoipa::path(responses((status = OK, description = "A SQLite database", content_type = "application/octet-stream")))]
#[get("/api/v1/backups/download")]
async fn download_new_backup(engine: Data<Engine>, request: HttpRequest) -> Result<HttpResponse> {
    send_new(&engine, &format!("promptarium-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ")), request).await
}

/// One of the listed backups.
#[utoipa::path(responses((status = OK, description = "A SQLite database", content_type = "application/octet-stream")))]
#[get("/api/v1/backups/files/{name}")]
async fn download_backup(engine: Data<Engine>, name: Path<String>, request: HttpRequest) -> Result<HttpResponse> {
    let backup = engine.find_backup(&name).await?;
    let backup = backup.ok_or_else(|| ApiError::new(Code::NotFound, "There is no backup of that name."))?;
    Ok(attachment(File::open(backup.path).map_err(ApiError::internal)?, &backup.name)?.into_response(&request))
}

/// A browser shows no header, so a fault shows in the file's name too.
pub(crate) async fn send_new(engine: &Engine, stem: &str, request: HttpRequest) -> Result<HttpResponse> {
    // Each request makes another copy, so parts of two must never be joined.
    if request.headers().contains_key("range") {
        return Err(ApiError::new(Code::InvalidRange, "A new backup cannot be resumed; download it whole."));
    }
    let snapshot = engine.backup_to_send().await?;
    let (name, verdict) = match snapshot.faults.as_slice() {
        [] => (format!("{stem}.db"), "ok".to_owned()),
        faults => (format!("{stem}-damaged.db"), faults.join("; ")),
    };
    let verdict = verdict.replace(|character| !matches!(character, ' '..='~'), "?");
    let mut response = attachment(snapshot.into_file()?, &name)?.into_response(&request);
    let headers = response.headers_mut();
    headers.remove("accept-ranges");
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(VERIFY, verdict.try_into().map_err(ApiError::internal)?);
    Ok(response)
}

fn attachment(file: File, name: &str) -> Result<NamedFile> {
    let file = NamedFile::from_file(file, name).map_err(ApiError::internal)?;
    let file = file.set_content_type(mime::APPLICATION_OCTET_STREAM).use_etag(false).use_last_modified(false);
    Ok(file.set_content_disposition(ContentDisposition::attachment(name)))
}
