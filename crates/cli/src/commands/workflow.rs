use std::path::Path;

use anyhow::Result;
use promptarium_db_core::DocumentRole;
use promptarium_jobs::Engine;

use crate::failure::hinted;
use crate::output::Output;

pub async fn run(engine: &Engine, file: &Path, graph: bool, output: &mut Output) -> Result<()> {
    let Some(image) = engine.image_at(file).await? else {
        let message = format!("`{}` is not in the library", file.display());
        return Err(hinted(message, "add its folder with `promptarium scan FOLDER`"));
    };
    let (role, noun) = if graph { (DocumentRole::Graph, "API graph") } else { (DocumentRole::Workflow, "workflow") };
    match engine.library().document(image, role).await? {
        Some(text) => Ok(output.document(&text)?),
        None => {
            let other =
                if graph { "its workflow, if any, needs no --graph" } else { "--graph prints its API graph, if any" };
            Err(hinted(format!("`{}` has no {noun}", file.display()), other))
        }
    }
}
