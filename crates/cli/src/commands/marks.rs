use std::process::ExitCode;

use anyhow::Result;
use promptarium_db_core::{Edit, EditId, Image, MarksChange, Search, Selection};
use promptarium_jobs::{Engine, Error};
use serde_json::json;

use super::local_time;
use super::scan::see_through;
use crate::arguments::{LinkAction, MarkCommand, Targets};
use crate::failure::hinted;
use crate::output::{Output, note, one_line};

pub async fn run(engine: &Engine, command: MarkCommand, output: &mut Output) -> Result<ExitCode> {
    let (change, Targets { files, matching }) = change_of(command);
    if let Some(query) = matching {
        let selection = Selection::Matching { search: Search::new(query), except: Vec::new() };
        let (_, job) = engine.edit_marks(&selection, change).await?;
        let id = job.id;
        let status = see_through(engine, job, &mut Default::default(), output).await?;
        let some_failed = engine.jobs().summary(id).await?.counters["failed"] > 0;
        return Ok(if some_failed { ExitCode::FAILURE } else { status });
    }

    let ids = engine.mark_files(&files, &change).await.map_err(name_refused_files)?;
    for image in engine.library().images(&ids).await? {
        let record = json!({
            "id": image.id, "path": image.full_path.to_string_lossy(), "rating": image.rating,
            "favorite": image.favorite, "tags": image.tags, "note": image.note, "category": image.category,
            "collections": image.collections, "revision": image.marks_revision,
        });
        output.record(&record, || format!("{}\t{}", one_line(&image.full_path.to_string_lossy()), summary(&image)))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn undo(engine: &Engine, id: Option<i64>, list: bool, output: &mut Output) -> Result<()> {
    let edits = engine.library().edits().await?;
    if list {
        for edit @ Edit { id, title, made_at, images } in &edits {
            let noun = if *images == 1 { "image" } else { "images" };
            output.record(edit, || format!("{id:>4}  {}  {images:>7} {noun:<6}  {title}", local_time(*made_at)))?;
        }
        return Ok(());
    }
    let Some(edit) = id.map(EditId).or(edits.first().map(|edit| edit.id)) else {
        return Err(hinted(
            "there is no edit to undo",
            "only the latest changes of marks by a command or in bulk are kept",
        ));
    };
    let undone = engine.undo_edit(edit).await?;
    let kept = if undone.kept > 0 { format!("; changed since, and left: {}", undone.kept) } else { String::new() };
    Ok(output.record(&undone, || format!("Undid: {}. Marks put back: {}{kept}.", undone.title, undone.restored))?)
}

fn change_of(command: MarkCommand) -> (MarksChange, Targets) {
    let none = MarksChange::default();
    match command {
        MarkCommand::Tag { action, tag, targets } => {
            let (add_tags, remove_tags) = added_or_removed(action, tag);
            (MarksChange { add_tags, remove_tags, ..none }, targets)
        }
        MarkCommand::Collection { action, name, targets } => {
            let (add_collections, remove_collections) = added_or_removed(action, name);
            (MarksChange { add_collections, remove_collections, ..none }, targets)
        }
        MarkCommand::Rate { stars, targets } => {
            (MarksChange { rating: Some((stars > 0).then_some(stars)), ..none }, targets)
        }
        MarkCommand::Favorite { off, targets } => (MarksChange { favorite: Some(!off), ..none }, targets),
        MarkCommand::Note { text, targets } => (MarksChange { note: Some(Some(text)), ..none }, targets),
        MarkCommand::Category { name, targets } => (MarksChange { category: Some(Some(name)), ..none }, targets),
    }
}

fn added_or_removed(action: LinkAction, name: String) -> (Vec<String>, Vec<String>) {
    match action {
        LinkAction::Add => (vec![name], Vec::new()),
        LinkAction::Remove => (Vec::new(), vec![name]),
    }
}

fn name_refused_files(error: Error) -> anyhow::Error {
    let Error::NotMarked(refused) = &error else { return error.into() };
    for (file, cause) in refused {
        note(&format!("error: `{}`: {cause}", one_line(&file.to_string_lossy())));
    }
    hinted(error.to_string(), "leave those files out, or add their folder with `promptarium scan FOLDER`")
}

fn summary(image: &Image) -> String {
    let list = |what: &str, names: &[String]| (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")));
    let parts = [
        image.rating.map(|rating| format!("rated {rating}")),
        image.favorite.then(|| "favourite".to_owned()),
        list("tags", &image.tags),
        list("category", image.category.as_slice()),
        list("collections", &image.collections),
        image.note.as_ref().map(|_| "has a note".to_owned()),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "no marks".to_owned() } else { parts.join("; ") }
}
