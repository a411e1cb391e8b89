use actix_web::dev::JsonBody;
use actix_web::web::{Data, Json, Path, Payload, Query};
use actix_web::{HttpRequest, get, patch, put};
use promptarium_db_core::{self as db, ImageId, Marks, MarksChange, Tag, TagPage};
use promptarium_jobs::Engine;
use serde::{Deserialize, Deserializer};
use utoipa::{IntoParams, ToSchema};

use super::{List, Paging};
use crate::error::{ApiError, Code, Result};

/// Room for the longest note and the most tags, with every character escaped.
const EDIT_LIMIT: usize = 2 << 20;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rating {
    /// From 1 to 5, or null to clear it.
    // Spelt out, so that an empty body does not clear it.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, minimum = 1, maximum = 5)]
    rating: Option<u8>,
}

/// A change of marks. What is omitted stays, and null clears.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MarksEdit {
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u8>, minimum = 1, maximum = 5)]
    rating: Option<Option<u8>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    favorite: Option<Option<bool>>,
    /// At most 10,000 characters. A blank one clears it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    note: Option<Option<String>>,
    #[serde(default)]
    add_tags: Vec<String>,
    #[serde(default)]
    remove_tags: Vec<String>,
    /// The revision that the edit was made on. If it is stale, an edit that would alter anything is refused.
    revision: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct TagFilter {
    /// Any part of a tag's name, ignoring case.
    q: Option<String>,
}

/// Rates an image, and every copy of it.
#[utoipa::path(responses((status = OK, description = "Its marks now", body = Marks)))]
#[put("/api/v1/images/{id}/rating")]
pub(super) async fn rate_image(engine: Data<Engine>, id: Path<i64>, body: Json<Rating>) -> Result<Json<Marks>> {
    let change = MarksChange { rating: Some(body.rating), ..MarksChange::default() };
    Ok(Json(engine.mark(ImageId(*id), &change, None).await?))
}

/// Changes the marks of an image, and of every copy of it.
#[utoipa::path(request_body = MarksEdit, responses((status = OK, description = "Its marks now", body = Marks)))]
#[patch("/api/v1/images/{id}/marks")]
pub(super) async fn mark_image(
    engine: Data<Engine>,
    id: Path<i64>,
    request: HttpRequest,
    body: Payload,
) -> Result<Json<Marks>> {
    let edit = JsonBody::new(&request, &mut body.into_inner(), None, true).limit(EDIT_LIMIT).await;
    let MarksEdit { rating, favorite, note, add_tags, remove_tags, revision } =
        edit.map_err(|cause| ApiError::new(Code::InvalidRequest, cause.to_string()))?;
    let change = MarksChange { rating, favorite: favorite.map(Option::unwrap_or_default), note, add_tags, remove_tags };
    Ok(Json(engine.mark(ImageId(*id), &change, revision).await?))
}

/// Lists tags: those that start with `q` first, then the most used.
#[utoipa::path(params(TagFilter, Paging), responses((status = OK, description = "One page", body = List<Tag>)))]
#[get("/api/v1/tags")]
pub(super) async fn list_tags(
    engine: Data<Engine>,
    filter: Query<TagFilter>,
    paging: Query<Paging>,
) -> Result<Json<List<Tag>>> {
    let skip = paging.cursor().map_or(Ok(0), str::parse).map_err(|_| db::Error::InvalidCursor)?;
    let text = filter.q.as_deref().unwrap_or_default();
    let TagPage { items, total } = engine.library().tags(text, skip, paging.limit()?).await?;
    let end = u64::from(skip) + items.len() as u64;
    Ok(Json(List { items, total, next_cursor: (end < total).then(|| end.to_string()) }))
}

/// Tells a null from an omitted field.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> std::result::Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
