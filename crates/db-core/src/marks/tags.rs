//! The library's one list of tags.

use foldhash::HashSet;
use serde::Serialize;
use serde_json::json;
use sqlx::SqliteConnection;
use unicode_normalization::UnicodeNormalization;

use crate::error::DatabaseResult;
use crate::{Library, Result, TagId};

/// A tag, and how much it is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tag {
    /// Its id.
    pub id: TagId,
    /// As it was first spelt.
    pub name: String,
    /// How many listed images have it.
    pub images: u64,
}

/// Some of the tags that match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagPage {
    /// The tags, in order.
    pub items: Vec<Tag>,
    /// How many match in all.
    pub total: u64,
}

impl Library {
    /// Up to `limit` tags that hold `text`, after the first `skip`: those that start with it first, then by use.
    pub async fn tags(&self, text: &str, skip: u32, limit: u32) -> Result<TagPage> {
        let key = name_key(text);
        let sql = "SELECT id, name,
                (SELECT count(*) FROM content_tags CROSS JOIN images USING (content_id)
                 WHERE tag_id = tags.id AND state = 0) AS uses
            FROM tags WHERE instr(key, ?1) ORDER BY instr(key, ?1) > 1, uses DESC, key LIMIT ?2 OFFSET ?3";
        let page = sqlx::query(sql).bind(&key).bind(limit).bind(skip);
        let items =
            self.select(page, |row| Ok(Tag { id: TagId(row.take()?), name: row.take()?, images: row.take()? })).await?;
        let count = sqlx::query("SELECT count(*) FROM tags WHERE instr(key, ?)").bind(&key);
        Ok(TagPage { items, total: self.select(count, |row| row.take()).await?[0] })
    }
}

/// What all spellings of a tag's, category's or collection's name have in common.
pub(crate) fn name_key(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// The first spelling of each tag among `names`, with its key.
pub(super) fn distinct(names: &[String]) -> Vec<(&str, String)> {
    let mut seen = HashSet::default();
    names.iter().map(|name| (name.trim(), name_key(name))).filter(|(_, key)| seen.insert(key.clone())).collect()
}

/// The ids of those `names` that are tags, in the same order.
pub(super) async fn find(connection: &mut SqliteConnection, names: &[String]) -> Result<Vec<i64>> {
    let sql =
        "SELECT t.id FROM json_each(?) wanted CROSS JOIN tags t ON t.key = wanted.value ->> 1 ORDER BY wanted.key";
    sqlx::query_scalar(sql).bind(json!(distinct(names)).to_string()).fetch_all(connection).await.db()
}

/// As `find`, once each of `names` is a tag.
pub(super) async fn register(connection: &mut SqliteConnection, names: &[String]) -> Result<Vec<i64>> {
    let sql = "INSERT INTO tags (name, key) SELECT value ->> 0, value ->> 1 FROM json_each(?)
               WHERE value ->> 1 NOT IN (SELECT key FROM tags)";
    sqlx::query(sql).bind(json!(distinct(names)).to_string()).execute(&mut *connection).await.db()?;
    find(connection, names).await
}

/// Forgets those of a list of tags that nothing has, so that a slip is neither suggested nor kept as the spelling.
pub(super) async fn forget_unused(connection: &mut SqliteConnection, tags: &str) -> Result<()> {
    let sql = "DELETE FROM tags WHERE id IN (SELECT value FROM json_each(?))
        AND NOT EXISTS (SELECT 1 FROM content_tags WHERE tag_id = id)
        AND NOT EXISTS (SELECT 1 FROM prompt_tags WHERE tag_id = id)
        AND NOT EXISTS (SELECT 1 FROM pair_tags WHERE tag_id = id)";
    sqlx::query(sql).bind(tags).execute(connection).await.db().map(drop)
}
