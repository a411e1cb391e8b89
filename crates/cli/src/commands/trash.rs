use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::DecimalBytes;
use promptarium_db_core::{ImageId, InTrash, PAGE_LIMIT, Search, Selection, TrashItem};
use promptarium_jobs::registry::JobSummary;
use promptarium_jobs::{Engine, TrashPlan};
use serde_json::json;

use super::local_time;
use super::scan::see_through;
use crate::arguments::TrashAction;
use crate::failure::hinted;
use crate::output::{Output, confirm, note, one_line};

pub async fn run(engine: &Engine, action: TrashAction, output: &mut Output) -> Result<ExitCode> {
    // An earlier command may have been killed midway.
    engine.reconcile_trashes().await?;
    let job = match action {
        TrashAction::List => return list(engine, output).await.map(|()| ExitCode::SUCCESS),
        TrashAction::Add { files, matching: None, .. } => {
            engine.trash_all(&Selection::Images(listed(engine, &files).await?), false).await?
        }
        TrashAction::Add { matching: Some(query), yes, .. } => {
            let plan =
                engine.plan_trashing(&Selection::Matching { search: Search::new(query), except: vec![] }).await?;
            agree(&plan, "moves", "to the trash", yes)?;
            engine.trash_all(&Selection::Images(plan.images), false).await?
        }
        TrashAction::Restore { job: Some(job), .. } => engine.restore_all(&InTrash::Job(job)).await?,
        TrashAction::Restore { items, .. } => engine.restore_all(&part(engine, &items).await?).await?,
        TrashAction::Empty { items, yes } => {
            let which = part(engine, &items).await?;
            let plan = engine.plan_emptying(&which).await?;
            agree(&plan, "deletes", "from the trash for good; marks stay", yes)?;
            engine.empty_trash(&which, &plan.token).await?
        }
    };
    finish(engine, job, output).await
}

async fn list(engine: &Engine, output: &mut Output) -> Result<()> {
    let (sources, mut cursor) = (engine.library().sources().await?, None);
    loop {
        let page = engine.library().trash(PAGE_LIMIT, cursor.as_deref()).await?;
        for TrashItem { image, trashed_at, as_duplicate } in page.items {
            let root = sources.iter().find(|source| source.id == image.source).map(|source| source.path.clone());
            let path = root.unwrap_or_default().join(&image.path).to_string_lossy().into_owned();
            let (id, size) = (image.id, image.stamp.size);
            let record =
                json!({ "id": id, "path": path, "size": size, "trashed_at": trashed_at, "as_duplicate": as_duplicate });
            output.record(&record, || format!("{:>7}  {}  {}", id.0, local_time(trashed_at), one_line(&path)))?;
        }
        if page.total == 0 && !output.json {
            note("The trash is empty.");
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(());
        }
    }
}

async fn listed(engine: &Engine, files: &[PathBuf]) -> Result<Vec<ImageId>> {
    let mut images = Vec::new();
    for file in files {
        let unlisted = || {
            let message = format!("`{}` is not a file that the library lists, so nothing was trashed", shown(file));
            hinted(message, "leave it out, or scan its folder with `promptarium scan FOLDER`")
        };
        images.push(engine.image_at(file).await?.filter(|_| file.exists()).ok_or_else(unlisted)?);
    }
    Ok(images)
}

/// The images with these ids or old paths, or all if there are none.
async fn part(engine: &Engine, items: &[PathBuf]) -> Result<InTrash> {
    let mut images = Vec::new();
    for item in items {
        let found = match item.to_str().and_then(|text| text.parse().ok()) {
            Some(id) => engine.library().in_trash(&InTrash::Selection(Selection::Images(vec![ImageId(id)]))).await?,
            None => engine.trashed_from(item).await?,
        };
        if found.is_empty() {
            let message = format!("`{}` is not in the trash", shown(item));
            return Err(hinted(message, "`promptarium trash list` shows what is"));
        }
        images.extend(found);
    }
    Ok(if items.is_empty() { InTrash::All } else { InTrash::Selection(Selection::Images(images)) })
}

fn agree(plan: &TrashPlan, verb: &str, rest: &str, yes: bool) -> Result<()> {
    if plan.count > 0 {
        let noun = if plan.count == 1 { "file" } else { "files" };
        note(&format!("This {verb} {} {noun} ({}) {rest}.", plan.count, DecimalBytes(plan.bytes)));
        if plan.last_copies > 0 {
            let count = plan.last_copies;
            note(&format!("warning: for {count} of them, trashed as duplicates, no other copy is left"));
        }
        confirm(yes, "nothing was changed")?;
    }
    Ok(())
}

/// Unlike a scan, it fails if any file did.
pub async fn finish(engine: &Engine, job: JobSummary, output: &mut Output) -> Result<ExitCode> {
    let id = job.id;
    let status = see_through(engine, job, &mut Default::default(), output).await?;
    let counters = engine.jobs().summary(id).await?.counters;
    let any = |group: &str| counters.get(group).is_some_and(|&count| count > 0);
    if (any("trashed") || any("removed")) && !output.json {
        note(&format!("`promptarium trash restore --job {id}` undoes this."));
    }
    Ok(if any("errors") { ExitCode::FAILURE } else { status })
}

fn shown(path: &std::path::Path) -> String {
    one_line(&path.to_string_lossy())
}
