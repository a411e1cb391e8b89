use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use promptarium_db_core::Source;
use promptarium_jobs::Engine;
use serde_json::json;

use crate::arguments::SourceAction;
use crate::failure::hinted;
use crate::output::{Output, note, one_line};

pub async fn run(engine: &Engine, action: SourceAction, output: &mut Output) -> Result<()> {
    let (sources, next_step) = match action {
        SourceAction::List => {
            let sources = engine.library().sources().await?;
            let next_step = sources.is_empty().then_some("There is no source. Add one with `promptarium scan FOLDER`.");
            (sources, next_step)
        }
        SourceAction::Add { folders } => {
            (add(engine, &folders).await?, Some("`promptarium scan` reads their files, as does a running server."))
        }
        SourceAction::Remove { id, yes } => return remove(engine, id, yes).await,
    };
    for source @ Source { id, path, online, images } in &sources {
        let record = json!({"id": id, "name": source.name(), "path": path.to_string_lossy(), "online": online, "images": images});
        let state = if *online { "online" } else { "offline" };
        let noun = if *images == 1 { "image" } else { "images" };
        let path = one_line(&path.to_string_lossy());
        output.record(&record, || format!("{id:>3}  {state:<7}  {images:>7} {noun:<6}  {path}"))?;
    }
    output.flush()?;
    next_step.filter(|_| !output.json).into_iter().for_each(note);
    Ok(())
}

pub async fn add(engine: &Engine, folders: &[PathBuf]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for folder in folders {
        sources.push(engine.add_source(folder).await?);
    }
    Ok(sources)
}

async fn remove(engine: &Engine, id: i64, yes: bool) -> Result<()> {
    let source = engine.library().sources().await?.into_iter().find(|source| source.id.0 == id);
    let source =
        source.ok_or_else(|| hinted(format!("there is no source {id}"), "`promptarium sources` lists them"))?;
    note(&format!(
        "This forgets `{}` and the records and stored workflows of its images ({} listed). Its files and all prompts stay.",
        one_line(&source.path.to_string_lossy()),
        source.images
    ));
    if !yes && !confirmed()? {
        return Err(hinted("nothing was removed", "pass --yes to go ahead"));
    }
    engine.remove_source(&source).await?;
    note(&format!("Removed source {id}."));
    Ok(())
}

fn confirmed() -> io::Result<bool> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        eprint!("Go ahead? [y/N] ");
        io::stdin().read_line(&mut answer)?;
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
