//! Links between prompts and files, and the workflows that were stored with them.

use std::io::Read;
use std::sync::Arc;

use flate2::read::ZlibDecoder;
use foldhash::{HashMap, HashSet};

use super::prompts::Texts;
use super::values::Row;
use super::{Fate, OldLibrary, OldRecords};
use crate::{DOCUMENT_LIMIT, Result, Sha256};

/// A row that says which prompt a file came from. It may be wrong.
#[derive(Clone, Debug)]
pub struct OldLink {
    /// The row's id.
    pub id: i64,
    /// The file, as the old machine spelt it.
    pub path: String,
    /// The prompt, unless that has gone.
    pub positive: Option<Arc<str>>,
    /// The negative, if the link has a pair.
    pub negative: Option<Arc<str>>,
    /// When the row was made, or else its prompt, in Unix milliseconds.
    pub time: Option<i64>,
    /// The file's size in bytes.
    pub size: Option<u64>,
    /// Its width in pixels.
    pub width: Option<u32>,
    /// Its height in pixels.
    pub height: Option<u32>,
}

/// What was stored with a link, byte for byte.
#[derive(Debug, Default)]
pub struct OldDocuments {
    /// The editor's workflow.
    pub workflow: Option<Vec<u8>>,
    /// The API graph.
    pub graph: Option<Vec<u8>>,
    /// The rows of `workflow_documents` that were read, each with whether it is sound.
    pub rows: Vec<(i64, bool)>,
    /// Whether one was damaged or over the limit, and so is not here.
    pub is_incomplete: bool,
}

pub(super) async fn read(old: &OldLibrary, texts: &Texts, records: &mut OldRecords) -> Result<()> {
    let OldRecords { links, accounts, .. } = records;
    let rows = old.rows("generated_images", "id prompt_id image_path file_path generation_time file_size width height");
    for row in rows.await? {
        let Some((id, path)) = row.integer("id").zip(row.filled("image_path").or(row.filled("file_path"))) else {
            accounts.name("generated_images", row.count("id"), Fate::LeftOut, "it names no file");
            continue;
        };
        let pixels = |column| row.size(column).and_then(|size| u32::try_from(size).ok());
        let positive = row.integer("prompt_id").and_then(|id| texts.prompts.get(&id).cloned());
        let time = row.time("generation_time").or_else(|| texts.times.get(&row.integer("prompt_id")?).copied());
        let size = row.size("file_size");
        let (width, height) = (pixels("width"), pixels("height"));
        links.push(OldLink { id, path, positive, negative: None, time, size, width, height });
    }

    let ids = HashSet::from_iter(links.iter().map(|link| link.id));
    let mut negatives = HashMap::default();
    for row in old.rows("image_prompt_pairs", "id image_id pair_id").await? {
        let negative = row.integer("pair_id").and_then(|id| texts.negatives.get(&id));
        match row.integer("image_id").filter(|id| ids.contains(id)).zip(negative) {
            Some((image, negative)) => {
                negatives.insert(image, Arc::clone(negative));
                accounts.count("image_prompt_pairs", Fate::Imported, "with the image's link", 1);
            }
            None => {
                accounts.name("image_prompt_pairs", row.count("id"), Fate::LeftOut, "its image or pair is not there")
            }
        }
    }
    links.iter_mut().for_each(|link| link.negative = negatives.remove(&link.id));
    Ok(())
}

impl OldLibrary {
    /// The documents of one link. They are read one link at a time, since together they can fill the memory.
    pub async fn documents(&self, link: i64) -> Result<OldDocuments> {
        let columns = "workflow_data prompt_metadata workflow_document_id prompt_document_id";
        let mut found = OldDocuments::default();
        let Some(row) = self.rows_where("generated_images", columns, format!("WHERE id = {link}")).await?.pop() else {
            return Ok(found);
        };
        found.workflow = self.document(&row, ["workflow_data", "workflow_document_id"], &mut found).await?;
        found.graph = self.document(&row, ["prompt_metadata", "prompt_document_id"], &mut found).await?;
        Ok(found)
    }

    async fn document(&self, row: &Row, [inline, id]: [&str; 2], found: &mut OldDocuments) -> Result<Option<Vec<u8>>> {
        let text = match (row.bytes(inline), row.integer(id)) {
            (Some(text), _) => Some(text).filter(|text| text.len() <= DOCUMENT_LIMIT).map(<[u8]>::to_vec),
            (None, Some(id)) => {
                let stored =
                    self.rows_where("workflow_documents", "sha256 byte_length data", format!("WHERE id = {id}"));
                let stored = stored.await?.pop();
                let text = stored.as_ref().and_then(inflate);
                found.rows.extend(stored.map(|_| (id, text.is_some())));
                text
            }
            (None, None) => return Ok(None),
        };
        found.is_incomplete |= text.is_none();
        Ok(text.filter(|text| !matches!(text.trim_ascii(), b"" | b"{}" | b"null")))
    }
}

fn inflate(row: &Row) -> Option<Vec<u8>> {
    let length = row.size("byte_length").filter(|length| *length <= DOCUMENT_LIMIT as u64)?;
    let mut text = Vec::new();
    ZlibDecoder::new(row.bytes("data")?).take(length + 1).read_to_end(&mut text).ok()?;
    let is_sound = text.len() as u64 == length && Sha256::of(&text).0 == row.bytes("sha256")?;
    (is_sound && str::from_utf8(&text).is_ok()).then_some(text)
}
