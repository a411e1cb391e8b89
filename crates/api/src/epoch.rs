//! Keeps a client's ids from being applied to another library.

use actix_web::ResponseError;
use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::middleware::Next;
use actix_web::web::Data;
use promptarium_jobs::Engine;

use crate::error::{ApiError, Code};

const EPOCH: HeaderName = HeaderName::from_static("x-promptarium-epoch");

pub(crate) async fn guard(
    engine: Data<Engine>,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let epoch = HeaderValue::from_str(engine.library().epoch()).map_err(ApiError::internal)?;
    let mut response = if request.headers().get(EPOCH).is_some_and(|named| named != epoch) {
        let message = "The library has been replaced since this was read. Reload, and try again.";
        request.into_response(ApiError::new(Code::StorageChanged, message).error_response())
    } else {
        next.call(request).await?
    };
    response.headers_mut().insert(EPOCH, epoch);
    Ok(response)
}
