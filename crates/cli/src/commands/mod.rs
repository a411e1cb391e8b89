pub mod comfyui;
pub mod history;
pub mod hosts;
mod inspect;
mod jobs;
pub mod legacy;
mod marks;
pub mod names;
mod portable;
mod prompts;
mod scan;
mod search;
mod serve;
mod sources;
mod trash;
mod views;
mod workflow;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use promptarium_db_core::DATABASE_FILE;
use promptarium_jobs::{Engine, Options, check_source};

use crate::arguments::{Arguments, Command, LibraryCommand, Serve, SourceAction, TrashAction, ViewAction};
use crate::failure::hinted;
use crate::location::library_folder;
use crate::output::Output;

pub async fn run(Arguments { command, library, json, .. }: Arguments) -> Result<ExitCode> {
    let mut output = Output::new(json);
    let status = match command {
        Command::Inspect(options) => inspect::run(&options, &mut output),
        Command::Import(options) => portable::import(&library_folder(library)?, options, &mut output).await,
        Command::Comfyui { action } => comfyui::run(action, &mut output),
        Command::InLibrary(command) => {
            let engine = open(&library_folder(library)?, &command).await?;
            let status = run_in(&engine, command, &mut output).await;
            engine.close().await;
            status
        }
    };
    output.flush()?;
    status
}

async fn open(folder: &Path, command: &LibraryCommand) -> Result<Engine> {
    // A mistyped `--library` or folder must not turn into an empty result and a stray library.
    if !folder.is_file() && !folder.join(DATABASE_FILE).exists() {
        let sources: &[_] = match command {
            LibraryCommand::Serve(Serve { folders, .. })
            | LibraryCommand::Sources { action: Some(SourceAction::Add { folders }) } => folders,
            LibraryCommand::Scan { folders, .. } if !folders.is_empty() => folders,
            LibraryCommand::Hosts { action: Some(hosts::HostAction::Add { output, .. }) } => output.as_slice(),
            _ => {
                let hint = "make one with `promptarium scan FOLDER`, or name another with --library";
                return Err(hinted(format!("there is no library in `{}`", folder.display()), hint));
            }
        };
        for source in sources {
            check_source(source, folder)?;
        }
    }
    Ok(Engine::open(folder, Options::default()).await?)
}

async fn run_in(engine: &Engine, command: LibraryCommand, output: &mut Output) -> Result<ExitCode> {
    match command {
        LibraryCommand::Scan { folders, quick } => return scan::scan(engine, &folders, quick, output).await,
        LibraryCommand::Previews => return scan::previews(engine, output).await,
        LibraryCommand::Serve(arguments) => serve::run(engine, arguments, output).await,
        LibraryCommand::Search(arguments) => search::run(engine, arguments, output).await,
        LibraryCommand::Workflow { file, graph } => workflow::run(engine, &file, graph, output).await,
        LibraryCommand::Sources { action } => {
            return sources::run(engine, action.unwrap_or(SourceAction::List), output).await;
        }
        LibraryCommand::Mark(command) => return marks::run(engine, command, output).await,
        LibraryCommand::Undo { id, list } => marks::undo(engine, id, list, output).await,
        LibraryCommand::Names(command) => names::run(engine, command, output).await,
        LibraryCommand::Views { action } => {
            views::run(engine.library(), action.unwrap_or(ViewAction::List), output).await
        }
        LibraryCommand::Trash { action } => {
            return trash::run(engine, action.unwrap_or(TrashAction::List), output).await;
        }
        LibraryCommand::Prompts(arguments) => prompts::list(engine.library(), arguments, output).await,
        LibraryCommand::Prompt { action } => prompts::run(engine.library(), action, output).await,
        LibraryCommand::Export { file } => portable::export(engine, file.as_deref(), output).await,
        LibraryCommand::Hosts { action } => hosts::run(engine, action.unwrap_or(hosts::HostAction::List), output).await,
        LibraryCommand::History(arguments) => history::run(engine.library(), arguments, output).await,
        LibraryCommand::Jobs { id } => jobs::run(engine, id, output).await,
    }?;
    Ok(ExitCode::SUCCESS)
}

/// A time in Unix milliseconds, as the user's clock showed it.
fn local_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}
