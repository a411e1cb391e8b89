use actix_web::get;
use actix_web::web::{Data, Json, Path, Query};
use promptarium_db_core::{ImageId, ImageState, ImageSummary, Kind, PAGE_LIMIT, Scope, Search, Sort, SourceId, Stamp};
use promptarium_jobs::{Engine, Error, generation};
use promptarium_media::metadata::{Generation, Seed};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::List;
use super::files::Version;
use crate::error::{ApiError, Code, Result};

#[derive(Deserialize, IntoParams)]
pub(super) struct Listing {
    /// Text in the search language. Any text is valid.
    q: Option<String>,
    /// The order; `newest` by default.
    sort: Option<Sort>,
    /// Only this source.
    #[param(value_type = Option<i64>)]
    source: Option<String>,
    /// Only this folder of `source`, and those below it.
    folder: Option<String>,
    /// The page's size, from 1 to 1,000; 100 by default.
    #[param(value_type = Option<u32>)]
    limit: Option<String>,
    /// The `next_cursor` of the page before, with the same search.
    cursor: Option<String>,
}

/// An image, as a gallery shows it.
#[derive(Serialize, ToSchema)]
pub(super) struct ImageItem {
    #[serde(flatten)]
    card: ImageCard,
    /// The start of the positive, if that is known.
    #[schema(required)]
    excerpt: Option<String>,
    #[schema(required)]
    model: Option<String>,
    #[schema(required)]
    seed: Option<Seed>,
}

/// All that is known of an image.
#[derive(Serialize, ToSchema)]
pub(super) struct ImageDetail {
    #[serde(flatten)]
    card: ImageCard,
    source_name: String,
    /// Its source cannot be reached, so only a stored preview can be shown.
    offline: bool,
    /// The container that its bytes show, such as `png`.
    #[schema(required)]
    format: Option<String>,
    /// Null until the file has been read in full.
    #[schema(required)]
    sha256: Option<String>,
    tags: Vec<String>,
    has_workflow: bool,
    has_graph: bool,
    #[serde(flatten)]
    generation: Generation,
}

/// What every view of an image has.
#[derive(Serialize, ToSchema)]
struct ImageCard {
    id: ImageId,
    source_id: SourceId,
    /// Relative to the source, with `/`.
    path: String,
    kind: Kind,
    #[schema(required)]
    width: Option<u32>,
    #[schema(required)]
    height: Option<u32>,
    /// In bytes.
    size: u64,
    modified: i64,
    missing: bool,
    #[schema(required)]
    rating: Option<u8>,
    favorite: bool,
    /// Relative to the server's root. Null for a video or a sound.
    #[schema(required)]
    preview_url: Option<String>,
    /// Relative to the server's root.
    file_url: String,
}

/// Searches for images.
#[utoipa::path(params(Listing), responses((status = OK, description = "One page", body = List<ImageItem>)))]
#[get("/api/v1/images")]
pub(super) async fn list_images(engine: Data<Engine>, Query(listing): Query<Listing>) -> Result<Json<List<ImageItem>>> {
    let Listing { q, sort, source, folder, limit, cursor } = listing;
    // Numbers are parsed here, since the extractor's errors do not name the parameter.
    let invalid = |message: &str| ApiError::new(Code::InvalidRequest, message);
    let limit = limit.map_or(Some(100), |limit| limit.parse().ok()).filter(|limit| (1..=PAGE_LIMIT).contains(limit));
    let limit = limit.ok_or_else(|| invalid(&format!("`limit` must be from 1 to {PAGE_LIMIT}.")))?;
    let source = source.map(|id| id.parse()).transpose().map_err(|_| invalid("`source` must be a source's id."))?;
    let scope = match (source, folder.unwrap_or_default()) {
        (Some(source), folder) => Some(Scope { source: SourceId(source), folder }),
        (None, folder) if folder.is_empty() => None,
        (None, _) => return Err(invalid("`folder` needs a `source`.")),
    };
    let search = Search { query: q.unwrap_or_default(), scope, sort: sort.unwrap_or_default() };
    let page = engine.library().search(&search, limit, cursor.as_deref().filter(|cursor| !cursor.is_empty())).await?;

    let item = |image: ImageSummary| {
        let ImageSummary {
            id,
            source,
            path,
            stamp,
            missing,
            kind,
            width,
            height,
            seed,
            excerpt,
            model,
            rating,
            favorite,
        } = image;
        let (preview_url, file_url) = urls(&engine, id, kind, stamp);
        let (source_id, size, modified) = (source, stamp.size, stamp.modified_ms());
        let card = ImageCard {
            id,
            source_id,
            path,
            kind,
            width,
            height,
            size,
            modified,
            missing,
            rating,
            favorite,
            preview_url,
            file_url,
        };
        ImageItem { card, excerpt, model, seed: seed.map(Seed) }
    };
    Ok(Json(List {
        items: page.items.into_iter().map(item).collect(),
        total: page.total,
        next_cursor: page.next_cursor,
    }))
}

/// One image, with its prompts and settings.
#[utoipa::path(responses((status = OK, description = "The image", body = ImageDetail)))]
#[get("/api/v1/images/{id}")]
pub(super) async fn get_image(engine: Data<Engine>, id: Path<i64>) -> Result<Json<ImageDetail>> {
    let id = ImageId(id.into_inner());
    let image = engine.library().image(id).await?.ok_or(Error::ImageNotFound(id))?;
    let sources = engine.library().sources().await?;
    let source = sources.iter().find(|source| source.id == image.source).ok_or(Error::ImageNotFound(id))?;

    let (preview_url, file_url) = urls(&engine, id, image.facts.kind, image.stamp);
    Ok(Json(ImageDetail {
        generation: generation(&image.facts),
        card: ImageCard {
            id,
            source_id: image.source,
            path: image.path,
            kind: image.facts.kind,
            width: image.facts.width,
            height: image.facts.height,
            size: image.stamp.size,
            modified: image.stamp.modified_ms(),
            missing: image.state != ImageState::Listed,
            rating: image.rating,
            favorite: image.favorite,
            preview_url,
            file_url,
        },
        source_name: source.name(),
        offline: !source.online,
        format: image.facts.format,
        sha256: image.sha256.map(|hash| hash.to_string()),
        tags: image.tags,
        has_workflow: image.has_workflow,
        has_graph: image.has_graph,
    }))
}

fn urls(engine: &Engine, id: ImageId, kind: Kind, stamp: Stamp) -> (Option<String>, String) {
    let version = Version::of(engine, stamp);
    let url = |part| format!("/api/v1/images/{id}/{part}?v={version}");
    ((kind == Kind::Picture).then(|| url("preview")), url("file"))
}
