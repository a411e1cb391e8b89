//! What a person said of files: by their paths, or by their hashes.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::prompts::Tags;
use super::values::fit_name;
use super::{Fate, OldLibrary, OldRecords};
use crate::names::MOST_TAGS;
use crate::portable::{Membership, Place, PortableMarks, PortableTag};
use crate::{Result, Sha256};

/// The library lists every file of a source, so a file that was hidden gets a tag to be found and trashed by.
const HIDDEN_TAG: &str = "removed in Prompt Manager";

/// A mark on whatever file is at a path.
#[derive(Clone, Debug)]
pub struct PathMark {
    /// The table that it is a row of.
    pub table: &'static str,
    /// The source folder, as the old machine spelt it, if the row names one.
    pub root: Option<String>,
    /// The file's full path, likewise.
    pub path: String,
    /// The size that the file must still have.
    pub size: Option<u64>,
    /// The mark.
    pub mark: OldMark,
}

/// One mark.
#[derive(Clone, Debug)]
pub enum OldMark {
    /// A favourite.
    Favorite,
    /// A category's name.
    Category(String),
    /// A place in a collection.
    Member(Membership),
    /// Hidden from the old gallery, and still on disk.
    Hidden,
}

impl OldMark {
    /// Adds it to a content's marks.
    pub fn apply(self, marks: &mut PortableMarks) {
        match self {
            Self::Favorite => marks.favorite = true,
            Self::Category(name) => marks.category = Some(name),
            Self::Member(membership) => marks.collections.push(membership),
            Self::Hidden => marks.tags.push(PortableTag { name: HIDDEN_TAG.into(), ..PortableTag::default() }),
        }
    }
}

/// A person's choice among a file's prompts.
#[derive(Clone, Debug)]
pub struct OldDecision {
    /// The file, as the old machine spelt it.
    pub path: String,
    /// The hash that it had.
    pub sha256: Sha256,
    /// When the choice was made, in Unix milliseconds.
    pub decided_at: i64,
    /// The chosen positive, or none if the file was left unresolved.
    pub positive: Option<String>,
    /// The chosen negative, if that is known.
    pub negative: Option<String>,
}

pub(super) async fn read(old: &OldLibrary, tags: &Tags, records: &mut OldRecords) -> Result<()> {
    read_path_marks(old, records).await?;
    let mut contents = BTreeMap::new();
    for (number, row) in (1..).zip(old.rows("media_annotation_bytes", "id sha256 size").await?) {
        let hash = row.text("sha256").and_then(|hex| hex::decode(hex).ok()?.try_into().ok()).map(Sha256);
        match (row.text("id"), hash, row.size("size")) {
            (Some(id), Some(hash), Some(size)) => {
                let place = Place::Record("media_annotation_bytes", number);
                contents.insert(id, PortableMarks { place, ..PortableMarks::none(hash, size) });
            }
            _ => {
                records.accounts.name("media_annotation_bytes", number, Fate::LeftOut, "its hash or size is malformed")
            }
        }
    }
    read_decisions(old, &contents, records).await?;

    let OldRecords { portable, accounts, .. } = records;
    let mut rows = old.rows("media_image_tags", "byte_id tag_id position").await?;
    rows.sort_by_cached_key(|row| row.integer("position"));
    for row in rows {
        let id = row.text("byte_id").unwrap_or_default();
        match contents.get_mut(&id).zip(row.integer("tag_id").and_then(|tag| tags.get(&tag))) {
            Some((marks, name)) if marks.tags.len() < MOST_TAGS => {
                marks.tags.push(PortableTag { name: name.clone(), ..PortableTag::default() });
                accounts.imported("media_image_tags");
            }
            Some(_) => accounts.name("media_image_tags", id, Fate::LeftOut, "its file has 500 tags already"),
            None => accounts.name("media_image_tags", id, Fate::LeftOut, "its tag or its file's hash is not there"),
        }
    }
    portable.marks.extend(contents.into_values().filter(|marks| !marks.tags.is_empty()));
    accounts.count("media_annotation_bytes", Fate::Imported, "", portable.marks.len() as u64);
    accounts.rest("media_annotation_bytes", Fate::NotNeeded, "it has no tags");
    accounts.rest("media_annotation_files", Fate::NotNeeded, "marks find their files by content");
    Ok(())
}

async fn read_path_marks(
    old: &OldLibrary,
    OldRecords { portable, marks, accounts, .. }: &mut OldRecords,
) -> Result<()> {
    let mut collections = HashMap::default();
    for row in old.rows("image_collections", "id name").await? {
        let id = row.count("id");
        let name = row.text("name").and_then(|name| fit_name(&name, &format!("image_collections {id}"), accounts));
        let name = name.unwrap_or_else(|| format!("Collection {id}"));
        portable.collections.push(name.clone());
        collections.insert(id, name);
        accounts.imported("image_collections");
    }
    for table in ["image_favorites", "image_categories", "image_collection_items", "image_removals"] {
        for row in old.rows(table, "root_key relative_path locator size category collection_id added_at").await? {
            let root = row.text("root_key");
            let within = root.as_ref().zip(row.text("relative_path")).map(|(root, path)| format!("{root}/{path}"));
            let mark = match table {
                "image_favorites" => Some(OldMark::Favorite),
                "image_removals" => Some(OldMark::Hidden),
                "image_categories" => {
                    row.text("category").and_then(|name| fit_name(&name, table, accounts)).map(OldMark::Category)
                }
                _ => collections.get(&row.count("collection_id")).map(|name| {
                    OldMark::Member(Membership { name: name.clone(), added_at: row.time("added_at").unwrap_or(0) })
                }),
            };
            match within.or(row.text("locator")).zip(mark) {
                Some((path, mark)) => marks.push(PathMark { table, root, path, size: row.size("size"), mark }),
                None => accounts.count(table, Fate::LeftOut, "its path, category or collection is not there", 1),
            }
        }
    }
    Ok(())
}

async fn read_decisions(
    old: &OldLibrary,
    contents: &BTreeMap<String, PortableMarks>,
    OldRecords { decisions, accounts, .. }: &mut OldRecords,
) -> Result<()> {
    const TABLE: &str = "media_review_decisions";
    let items = old.rows("media_review_items", "id byte_id spelled_path").await?;
    let items = HashMap::from_iter(items.iter().filter_map(|row| {
        Some((row.text("id")?, (contents.get(&row.text("byte_id")?)?.sha256, row.text("spelled_path")?)))
    }));
    let mut rows = old.rows(TABLE, "id item_id decision_revision created_at outcome evidence").await?;
    rows.sort_by_cached_key(|row| (row.time("created_at"), row.integer("decision_revision")));
    let mut latest = BTreeMap::new();
    for row in rows {
        let candidate = row.json("evidence")["candidate"].take();
        let text = |side: &Value| side["text"].as_str().or(side.as_str()).map(str::to_owned);
        let is_selected = row.text("outcome").as_deref() == Some("selected");
        let positive = text(&candidate["positive"]).filter(|_| is_selected);
        let item = row.text("item_id").and_then(|id| items.get(&id)).filter(|_| positive.is_some() == is_selected);
        let Some((sha256, path)) = item.cloned() else {
            accounts.name(
                TABLE,
                row.text("id").unwrap_or_default(),
                Fate::LeftOut,
                "its file or its choice is not recorded",
            );
            continue;
        };
        let (decided_at, negative) = (row.time("created_at").unwrap_or(0), text(&candidate["negative"]));
        if latest.insert(sha256.0, OldDecision { path, sha256, decided_at, positive, negative }).is_some() {
            accounts.count(TABLE, Fate::NotNeeded, "a later decision took its place", 1);
        }
    }
    decisions.extend(latest.into_values());
    accounts.rest("media_review_items", Fate::NotNeeded, "a scan finds what needs review");
    Ok(())
}
