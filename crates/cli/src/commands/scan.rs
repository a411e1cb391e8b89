use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use promptarium_jobs::registry::{JobState, JobSummary};
use promptarium_jobs::{AfterScan, Engine, PreviewScope};

use super::sources;
use crate::failure::hinted;
use crate::output::{Output, note, one_line};
use crate::progress::follow;

/// How many rows of a group are shown before `jobs` is pointed to.
const ROWS_SHOWN: usize = 10;

/// The files that have been named, by source and path. A damaged one fails both passes.
type Warned = HashSet<(Option<i64>, String)>;

pub async fn scan(engine: &Engine, folders: &[PathBuf], quick: bool, output: &mut Output) -> Result<ExitCode> {
    sources::add(engine, folders).await?;
    if engine.library().sources().await?.is_empty() {
        return Err(hinted("the library has no source to scan", "name a folder: `promptarium scan ~/ComfyUI/output`"));
    }
    let mut warned = Warned::new();
    let status = see_through(engine, engine.scan(AfterScan::Stop).await?, &mut warned, output).await?;
    if quick || status != ExitCode::SUCCESS {
        return Ok(status);
    }
    see_through(engine, engine.make_previews(PreviewScope::New).await?, &mut warned, output).await
}

/// Single files that fail are named on stderr, and do not fail the command.
pub async fn see_through(
    engine: &Engine,
    job: JobSummary,
    warned: &mut Warned,
    output: &mut Output,
) -> Result<ExitCode> {
    let ended = follow(engine, job).await?;
    let report = engine.jobs().report(ended.id).await?;
    for (name, group) in &report.groups {
        for row in group.rows.iter().take(ROWS_SHOWN).filter(|row| warned.insert((row.source_id, row.path.clone()))) {
            note(&format!("warning: {}: {}", one_line(&row.path), row.detail));
        }
        if group.rows.len() > ROWS_SHOWN {
            let (count, name) = (group.count, name.replace('_', " "));
            note(&format!("warning: {count} {name} in all; `promptarium jobs {}` lists them", ended.id));
        }
    }
    output.record(&ended, || &ended.status_line)?;
    output.flush()?;
    Ok(if ended.state == JobState::Finished { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
