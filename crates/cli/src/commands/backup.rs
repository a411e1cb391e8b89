use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use promptarium_db_core::disk::megabytes;
use promptarium_jobs::Engine;
use promptarium_jobs::registry::JobState;

use super::local_time;
use crate::output::{Output, note};
use crate::progress::follow;

#[derive(Debug, Args)]
pub struct BackUp {
    /// The file to write, which must not exist [default: a new one in the backup folder]
    file: Option<PathBuf>,
    /// List the backups instead, newest first
    #[arg(long, conflicts_with = "file")]
    list: bool,
}

pub async fn run(engine: &Engine, BackUp { file, list }: BackUp, output: &mut Output) -> Result<ExitCode> {
    if list {
        return show(engine, output).await;
    }
    let in_pool = file.is_none();
    let ended = follow(engine, engine.back_up(file).await?).await?;
    if ended.state != JobState::Finished {
        anyhow::bail!(ended.status_line);
    }
    output.record(&ended, || &ended.status_line)?;
    if in_pool && !output.json {
        output.flush()?;
        note(&format!("It is in {}", engine.backups().await?.folder));
    }
    Ok(ExitCode::SUCCESS)
}

async fn show(engine: &Engine, output: &mut Output) -> Result<ExitCode> {
    let status = engine.backups().await?;
    for backup in &status.backups {
        let mut record = serde_json::to_value(backup)?;
        record["path"] = backup.path.to_string_lossy().into();
        output.record(&record, || {
            let (time, size) = (local_time(backup.made_at), megabytes(backup.bytes));
            let verified = if backup.verified { "verified" } else { "unverified" };
            format!("{time}\t{}\t{verified}\t{size}\t{}", backup.reason.word(), backup.path.display())
        })?;
    }
    if let Some(failure) = &status.last_failure {
        note(&format!("warning: {}: {}", local_time(failure.at), failure.message));
    }
    match status.folder_fault {
        Some(fault) => anyhow::bail!(fault),
        None => Ok(ExitCode::SUCCESS),
    }
}
