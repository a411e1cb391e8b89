use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use promptarium_db_core::Source;
use promptarium_jobs::Engine;
use serde_json::json;

use crate::arguments::SourceAction;
use crate::failure::hinted;
use crate::output::{Output, plain};

pub async fn run(engine: &Engine, action: SourceAction, output: &mut Output) -> Result<()> {
    let sources = match action {
        SourceAction::List => engine.library().sources().await?,
        SourceAction::Add { folders } => add(engine, &folders).await?,
        SourceAction::Remove { id, yes } => return remove(engine, id, yes).await,
    };
    for source @ Source { id, path, online, images } in &sources {
        let record = json!({"id": id, "name": source.name(), "path": path.to_string_lossy(), "online": online, "images": images});
        let state = if *online { "online" } else { "offline" };
        output.record(&record, || format!("{id:>3}  {state:<7}  {images:>7} images  {}", path.display()))?;
    }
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
    eprintln!(
        "This forgets `{}` and the records and stored workflows of its images ({} listed). Its files and all prompts stay.",
        plain(&source.path.to_string_lossy()),
        source.images
    );
    if !yes && !confirmed()? {
        return Err(hinted("nothing was removed", "pass --yes to go ahead"));
    }
    Ok(engine.remove_source(&source).await?)
}

fn confirmed() -> io::Result<bool> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        eprint!("Go ahead? [y/N] ");
        io::stdin().read_line(&mut answer)?;
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
