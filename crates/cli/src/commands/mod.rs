mod inspect;
mod jobs;
mod scan;
mod search;
mod serve;
mod sources;
mod workflow;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use promptarium_db_core::DATABASE_FILE;
use promptarium_jobs::{Engine, Options};

use crate::arguments::{Arguments, Command, SourceAction};
use crate::failure::hinted;
use crate::location::library_folder;
use crate::output::Output;

pub async fn run(Arguments { command, library, json, .. }: Arguments) -> Result<ExitCode> {
    let mut output = Output::new(json);
    let status = match command {
        Command::Inspect { files } => inspect::run(&files, &mut output),
        command => {
            let engine = open(&library_folder(library)?, &command).await?;
            let status = run_in(&engine, command, &mut output).await;
            engine.close().await;
            status
        }
    };
    output.flush()?;
    status
}

async fn open(folder: &Path, command: &Command) -> Result<Engine> {
    // A mistyped `--library` must not turn into an empty result and a stray folder.
    let only_reads =
        matches!(command, Command::Search(_) | Command::Workflow { .. } | Command::Jobs { .. } | Command::Previews)
            || matches!(
                command,
                Command::Sources { action: None | Some(SourceAction::List | SourceAction::Remove { .. }) }
            );
    if only_reads && !folder.is_file() && !folder.join(DATABASE_FILE).exists() {
        let hint = "make one with `promptarium scan FOLDER`, or name another with --library";
        return Err(hinted(format!("there is no library in `{}`", folder.display()), hint));
    }
    Ok(Engine::open(folder, Options::default()).await?)
}

async fn run_in(engine: &Engine, command: Command, output: &mut Output) -> Result<ExitCode> {
    match command {
        Command::Scan { folders, quick } => return scan::scan(engine, &folders, quick, output).await,
        Command::Previews => return scan::previews(engine, output).await,
        Command::Inspect { files } => return inspect::run(&files, output),
        Command::Serve(arguments) => serve::run(engine, arguments, output).await,
        Command::Search(arguments) => search::run(engine, arguments, output).await,
        Command::Workflow { file, graph } => workflow::run(engine, &file, graph, output).await,
        Command::Sources { action } => sources::run(engine, action.unwrap_or(SourceAction::List), output).await,
        Command::Jobs { id } => jobs::run(engine, id, output).await,
    }?;
    Ok(ExitCode::SUCCESS)
}

/// A time in Unix milliseconds, as the user's clock showed it.
fn local_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}
