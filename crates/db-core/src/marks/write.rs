//! Changing marks, in the same few statements for any number of images. Lists go to SQLite as JSON.

use sqlx::SqliteConnection;

use super::change::{MOST_TAGS, TOO_MANY_TAGS};
use super::{MarksChange, tags};
use crate::error::DatabaseResult;
use crate::sql::{Columns, json_list};
use crate::{Error, ImageId, Result};

/// Returns how many contents it altered. Unless there are some, the transaction must be rolled back.
pub(super) async fn apply(connection: &mut SqliteConnection, images: &[ImageId], change: &MarksChange) -> Result<u64> {
    let contents = contents_of(connection, images).await?;
    let added = tags::register(connection, &change.add_tags).await?;
    let removed = tags::find(connection, &change.remove_tags).await?;
    let removed = json_list(removed.into_iter().filter(|tag| !added.contains(tag)));
    let added = json_list(added);

    let with_change = |sql: &'static str, contents: &str| {
        let statement = sqlx::query(sql).bind(contents).bind(change.favorite);
        let statement = statement.bind(change.rating.is_some()).bind(change.rating.flatten());
        statement.bind(change.note.is_some()).bind(change.new_note())
    };
    // Contents of which the change is already true keep their revision.
    let differing = "SELECT json_group_array(c.value), count(*) FROM json_each(?1) c LEFT JOIN marks m ON m.content_id = c.value
        WHERE coalesce(favorite, 0) != ?2 OR (?3 AND rating IS NOT ?4) OR (?5 AND note IS NOT ?6)
           OR (?7 != '[]' AND json_array_length(?7) > (
               SELECT count(*) FROM content_tags WHERE content_id = c.value AND tag_id IN (SELECT value FROM json_each(?7))))
           OR (?8 != '[]' AND EXISTS (
               SELECT 1 FROM content_tags WHERE content_id = c.value AND tag_id IN (SELECT value FROM json_each(?8))))";
    let row = with_change(differing, &contents).bind(&added).bind(&removed).fetch_one(&mut *connection).await.db()?;
    let mut columns = Columns::of(&row);
    let (contents, altered): (&str, u64) = (columns.take()?, columns.take()?);

    let upsert = "INSERT INTO marks (content_id, favorite, rating, note, revision)
        SELECT value, coalesce(?2, 0), ?4, ?6, 1 FROM json_each(?1) WHERE true
        ON CONFLICT (content_id) DO UPDATE SET favorite = coalesce(?2, favorite), rating = iif(?3, ?4, rating),
            note = iif(?5, ?6, note), revision = revision + 1";
    with_change(upsert, contents).execute(&mut *connection).await.db()?;
    if !change.remove_tags.is_empty() {
        remove_tags(connection, contents, &removed).await?;
    }
    if !change.add_tags.is_empty() {
        add_tags(connection, contents, &added).await?;
    }
    Ok(altered)
}

/// The list of these images' contents, or the reason why one of them cannot be marked.
async fn contents_of(connection: &mut SqliteConnection, images: &[ImageId]) -> Result<String> {
    let sql = "SELECT min(value) FILTER (WHERE i.id IS NULL), min(i.id) FILTER (WHERE state = 2),
            min(i.id) FILTER (WHERE content_id IS NULL), json_group_array(DISTINCT content_id ORDER BY content_id)
        FROM json_each(?) LEFT JOIN images i ON i.id = value";
    let row = sqlx::query(sql).bind(json_list(images.iter().map(|id| id.0))).fetch_one(connection).await.db()?;
    let mut columns = Columns::of(&row);
    for fault in [Error::ImageNotFound, Error::ImageReplaced, Error::NotHashed] {
        if let Some(image) = columns.take()? {
            return Err(fault(ImageId(image)));
        }
    }
    columns.take()
}

async fn remove_tags(connection: &mut SqliteConnection, contents: &str, removed: &str) -> Result<()> {
    let sql = "DELETE FROM content_tags
        WHERE content_id IN (SELECT value FROM json_each(?)) AND tag_id IN (SELECT value FROM json_each(?))";
    sqlx::query(sql).bind(contents).bind(removed).execute(&mut *connection).await.db()?;
    tags::forget_unused(connection, removed).await
}

async fn add_tags(connection: &mut SqliteConnection, contents: &str, added: &str) -> Result<()> {
    let sql = "WITH ends AS MATERIALIZED (
            SELECT value AS content, (SELECT coalesce(max(position) + 1, 0) FROM content_tags WHERE content_id = value) AS free
            FROM json_each(?)),
        added AS MATERIALIZED (SELECT value AS tag, key AS place FROM json_each(?))
        INSERT OR IGNORE INTO content_tags (content_id, tag_id, position)
        SELECT content, tag, free + place FROM ends CROSS JOIN added";
    sqlx::query(sql).bind(contents).bind(added).execute(&mut *connection).await.db()?;

    let sql =
        "SELECT 1 FROM json_each(?) WHERE (SELECT count(*) FROM content_tags WHERE content_id = value) > ? LIMIT 1";
    let overfull = sqlx::query(sql).bind(contents).bind(MOST_TAGS as i64).fetch_optional(connection).await.db()?;
    overfull.map_or(Ok(()), |_| Err(TOO_MANY_TAGS))
}
