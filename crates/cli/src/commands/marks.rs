use std::path::PathBuf;

use anyhow::Result;
use promptarium_db_core::{Image, MarksChange};
use promptarium_jobs::{Engine, Error};
use serde_json::json;

use crate::arguments::{MarkCommand, TagAction};
use crate::failure::hinted;
use crate::output::{Output, note, one_line};

pub async fn run(engine: &Engine, command: MarkCommand, output: &mut Output) -> Result<()> {
    let (change, files) = change_of(command);
    let ids = engine.mark_files(&files, &change).await.map_err(name_refused_files)?;
    for image in engine.library().images(&ids).await? {
        let record = json!({
            "id": image.id, "path": image.full_path.to_string_lossy(), "rating": image.rating,
            "favorite": image.favorite, "tags": image.tags, "note": image.note, "revision": image.marks_revision,
        });
        output.record(&record, || format!("{}\t{}", one_line(&image.full_path.to_string_lossy()), summary(&image)))?;
    }
    Ok(())
}

fn change_of(command: MarkCommand) -> (MarksChange, Vec<PathBuf>) {
    let none = MarksChange::default();
    let (change, targets) = match command {
        MarkCommand::Tag { action: TagAction::Add, tag, targets } => {
            (MarksChange { add_tags: vec![tag], ..none }, targets)
        }
        MarkCommand::Tag { action: TagAction::Remove, tag, targets } => {
            (MarksChange { remove_tags: vec![tag], ..none }, targets)
        }
        MarkCommand::Rate { stars, targets } => {
            (MarksChange { rating: Some((stars > 0).then_some(stars)), ..none }, targets)
        }
        MarkCommand::Favorite { off, targets } => (MarksChange { favorite: Some(!off), ..none }, targets),
        MarkCommand::Note { text, targets } => (MarksChange { note: Some(Some(text)), ..none }, targets),
    };
    (change, targets.files)
}

fn name_refused_files(error: Error) -> anyhow::Error {
    let Error::NotMarked(refused) = &error else { return error.into() };
    for (file, cause) in refused {
        note(&format!("error: `{}`: {cause}", one_line(&file.to_string_lossy())));
    }
    hinted(error.to_string(), "leave those files out, or add their folder with `promptarium scan FOLDER`")
}

fn summary(image: &Image) -> String {
    let parts = [
        image.rating.map(|rating| format!("rated {rating}")),
        image.favorite.then(|| "favourite".to_owned()),
        (!image.tags.is_empty()).then(|| format!("tags: {}", image.tags.join(", "))),
        image.note.as_ref().map(|_| "has a note".to_owned()),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "no marks".to_owned() } else { parts.join("; ") }
}
