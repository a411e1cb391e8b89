//! The envelope of every answer.

use actix_web::body::{self, BoxBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{CONTENT_TYPE, ContentType};
use actix_web::middleware::Next;
use actix_web::web::Bytes;
use actix_web::{HttpResponse, mime};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::PREFIXES;
use crate::error::{ApiError, Result};

/// How many records of a list are held at once. Each image may bring two documents.
const BATCH: usize = 50;

pub(super) type Answer = Result<HttpResponse>;

pub(super) fn success(mut fields: Value) -> Answer {
    fields["success"] = true.into();
    Ok(HttpResponse::Ok().json(fields))
}

/// Answers with `fields`, which are not empty, and the records of `ids` as `name`. A list of any length is streamed.
pub(super) fn listing<Id, Rendering>(
    fields: Value,
    name: &str,
    ids: Vec<Id>,
    render: impl Fn(Vec<Id>) -> Rendering + 'static,
) -> HttpResponse
where
    Id: Clone + 'static,
    Rendering: Future<Output = Result<Vec<Value>>> + 'static,
{
    let mut head = fields.to_string();
    head.pop();
    head += &format!(",\"{name}\":[");
    let mut separator = "";
    let records =
        stream::iter(Vec::from_iter(ids.chunks(BATCH).map(<[Id]>::to_vec))).then(render).map(move |records| {
            let mut text = String::new();
            for record in records? {
                text += std::mem::replace(&mut separator, ",");
                text += &record.to_string();
            }
            Ok::<_, ApiError>(Bytes::from(text))
        });
    let parts = stream::iter([Ok(head.into())]).chain(records).chain(stream::iter([Ok("]}".into())]));
    HttpResponse::Ok().content_type(ContentType::json()).streaming(parts)
}

/// Gives the old shape to every error on these routes, refusals of access included.
pub(crate) async fn reshape_failures(
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let is_classic = PREFIXES.iter().any(|prefix| request.path().starts_with(prefix));
    let response = next.call(request).await?;
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == mime::APPLICATION_JSON.as_ref());
    if !is_classic || !is_json || response.status().as_u16() < 400 {
        return Ok(response);
    }
    let (request, response) = response.into_parts();
    let (response, error) = response.into_parts();
    let error = body::to_bytes(error).await.map_err(ApiError::internal)?;
    let error: Value = serde_json::from_slice(&error).map_err(ApiError::internal)?;
    let failure = json!({"success": false, "error": error["message"], "code": error["code"]});
    Ok(ServiceResponse::new(request, response.set_body(BoxBody::new(failure.to_string()))))
}
