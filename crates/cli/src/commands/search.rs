use anyhow::Result;
use promptarium_db_core::{Image, ImageId, Search};
use promptarium_jobs::{Engine, FileRecord};
use serde::Serialize;

use super::inspect::prompt;
use crate::arguments;
use crate::output::{Output, note, one_line};

/// How many records are in memory at a time.
const CHUNK: usize = 500;
const EXCERPT_CHARACTERS: usize = 100;

#[derive(Serialize)]
struct Found<'a> {
    id: ImageId,
    #[serde(flatten)]
    file: &'a FileRecord,
    tags: &'a [String],
    rating: Option<u8>,
    favorite: bool,
}

pub async fn run(engine: &Engine, arguments: arguments::Search, output: &mut Output) -> Result<()> {
    let (library, search) = (engine.library(), Search::new(arguments.query.join(" ")));
    if arguments.count {
        let count = library.count(&search).await?;
        return Ok(output.record(&count, || count)?);
    }

    let ids = library.matching_ids(&search, (!arguments.all).then_some(arguments.limit)).await?;
    for ids in ids.chunks(CHUNK) {
        library.images(ids).await?.iter().try_for_each(|image| print(image, output))?;
    }

    if !output.json {
        output.flush()?;
        match (ids.len() as u64, library.count(&search).await?) {
            (_, 0) => note("No image matches."),
            (shown, total) if shown < total => note(&format!("Showing {shown} of {total}; --all shows the rest.")),
            _ => {}
        }
    }
    Ok(())
}

fn print(image: &Image, output: &mut Output) -> std::io::Result<()> {
    let file = FileRecord::from(image);
    let found = Found { id: image.id, file: &file, tags: &image.tags, rating: image.rating, favorite: image.favorite };
    output.record(&found, || {
        let mut line = prompt(&file.generation.positive).split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((cut, _)) = line.char_indices().nth(EXCERPT_CHARACTERS) {
            line.replace_range(cut.., "…");
        }
        format!("{}\t{line}", one_line(&file.path))
    })
}
