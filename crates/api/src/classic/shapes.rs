//! Records as the old API shaped them.
//!
//! The full paths here all lie in sources, whose own paths `/api/v1/sources` shows to the same callers.

use std::path::{MAIN_SEPARATOR_STR, Path};

use actix_web::web::{self, Data};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use promptarium_db_core::{DocumentRole, Image, ImageId, Kind, ListedPrompt, PromptId, Sha256, Source};
use promptarium_jobs::Engine;
use promptarium_media::metadata::inspection::masked_documents;
use serde_json::{Value, json};

use crate::error::{ApiError, Result};

const PREVIEWS: usize = 3;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) async fn prompts(engine: Data<Engine>, ids: Vec<PromptId>) -> Result<Vec<Value>> {
    let library = engine.library();
    let (listed, sources) = (library.listed_prompts(&ids).await?, library.sources().await?);
    let newest = listed.iter().flat_map(|one| one.previews.iter().take(PREVIEWS).map(|image| image.id));
    let images = library.images(&Vec::from_iter(newest)).await?;
    let shaped = listed.into_iter().map(|ListedPrompt { prompt, .. }| {
        let own = images.iter().filter(|image| image.prompt == Some(prompt.id));
        let previews = (1..).zip(own).map(|(rank, image)| with(preview(image, &sources), json!({"rn": rank})));
        json!({
            "id": prompt.id,
            "text": prompt.text,
            "created_at": iso_time(at(prompt.created_at)),
            "updated_at": iso_time(at(prompt.edited_at.unwrap_or(prompt.created_at))),
            "category": prompt.details.category,
            "tags": prompt.details.tags,
            "rating": prompt.details.rating,
            "notes": prompt.details.notes,
            "hash": Sha256::of(prompt.text.to_lowercase().as_bytes()).to_string(),
            "images": Vec::from_iter(previews),
            "image_count": prompt.images,
        })
    });
    Ok(shaped.collect())
}

/// Images with their documents.
pub(super) async fn images(engine: Data<Engine>, ids: Vec<ImageId>) -> Result<Vec<Value>> {
    let (library, mut shaped) = (engine.library(), Vec::new());
    let sources = library.sources().await?;
    for image in library.images(&ids).await? {
        let graph = library.document(image.id, DocumentRole::Graph).await?;
        let workflow = library.document(image.id, DocumentRole::Workflow).await?;
        let masked = web::block(move || masked_documents(graph.as_deref(), workflow.as_deref()));
        let [graph, workflow] = masked.await.map_err(ApiError::internal)?.map(|found| found.unwrap_or(json!({})));
        let mut record = with(preview(&image, &sources), json!({"file_size": image.stamp.size, "parameters": {}}));
        (record["prompt_metadata"], record["workflow_data"]) = (graph, workflow);
        record["prompt_text"] = json!(promptarium_jobs::generation(&image.facts).positive.text);
        shaped.push(record);
    }
    Ok(shaped)
}

/// Images as files in a folder.
pub(super) async fn files(engine: Data<Engine>, ids: Vec<ImageId>) -> Result<Vec<Value>> {
    let sources = engine.library().sources().await?;
    let shaped = engine.library().images(&ids).await?.into_iter().map(|image| {
        let (root, is_video) = (root_index(&image, &sources), image.facts.kind == Kind::Video);
        let extension = Path::new(&image.path).extension().map(|end| format!(".{}", end.to_string_lossy()));
        let fields = json!({
            "id": image.id.to_string(),
            "path": image.full_path.to_string_lossy(),
            "size": image.stamp.size,
            "modified_time": image.stamp.modified_ms() as f64 / 1000.0,
            "extension": extension.unwrap_or_default().to_lowercase(),
            "media_type": if is_video { "video" } else { "image" },
            "is_video": is_video,
            "root_dir": sources.get(root).map(|source| source.path.to_string_lossy()),
            "root_index": root,
        });
        with(location(&image, &sources), fields)
    });
    Ok(shaped.collect())
}

fn preview(image: &Image, sources: &[Source]) -> Value {
    let fields = json!({
        "id": image.id,
        "prompt_id": image.prompt,
        "image_path": image.full_path.to_string_lossy(),
        "generation_time": at(image.stamp.modified_ms()).strftime("%F %T").to_string(),
        "width": image.facts.width,
        "height": image.facts.height,
        "format": image.facts.format.as_deref().map(str::to_uppercase),
    });
    with(location(image, sources), fields)
}

fn location(image: &Image, sources: &[Source]) -> Value {
    let path = utf8_percent_encode(&image.path, ESCAPED);
    let url = match root_index(image, sources) {
        // A name that is not UTF-8 cannot be asked for by its text.
        _ if image.full_path.to_str().is_none() => format!("/prompt_manager/images/{}/file", image.id),
        0 => format!("/prompt_manager/images/serve/{path}"),
        root => format!("/prompt_manager/images/serve/{path}?root={root}"),
    };
    json!({
        "filename": image.path.rsplit('/').next(),
        "relative_path": image.path.replace('/', MAIN_SEPARATOR_STR),
        "url": url,
        "thumbnail_url": format!("/prompt_manager/images/{}/thumbnail", image.id),
    })
}

fn root_index(image: &Image, sources: &[Source]) -> usize {
    sources.iter().position(|source| source.id == image.source).unwrap_or_default()
}

/// One object with the fields of both.
pub(super) fn with(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

fn at(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

pub(super) fn iso_time(time: Timestamp) -> String {
    time.strftime("%FT%T%.6f+00:00").to_string()
}

/// The time in UTC, as the names of downloads hold it.
pub(super) fn file_stamp() -> String {
    Timestamp::now().strftime("%Y%m%d_%H%M%S").to_string()
}
