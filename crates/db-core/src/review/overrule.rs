//! Keeping image rows equal to their content's verdict.
//!
//! An image's row always holds what is shown and searched. While a verdict stands, what the file
//! itself said waits in `overruled`.

use sqlx::SqliteConnection;

use crate::error::DatabaseResult;
use crate::ingest::columns::NAMES;
use crate::sql::{assembled, json_list};
use crate::{DecisionId, Result};

/// Applies verdicts to images whose rows were just written from their files.
pub(crate) async fn apply_after_reading(connection: &mut SqliteConnection, images: Vec<i64>) -> Result<()> {
    if !images.is_empty() {
        let outdated = "DELETE FROM overruled WHERE image_id IN (SELECT value FROM json_each(?))";
        sqlx::query(outdated).bind(json_list(images.iter().copied())).execute(&mut *connection).await.db()?;
        apply(connection, "id", images).await?;
    }
    Ok(())
}

/// Applies verdicts to images that were just hashed.
pub(crate) async fn apply_after_hashing(connection: &mut SqliteConnection, images: Vec<i64>) -> Result<()> {
    apply(connection, "id", images).await
}

pub(crate) async fn apply_to_contents(connection: &mut SqliteConnection, contents: Vec<i64>) -> Result<()> {
    apply(connection, "content_id", contents).await
}

async fn apply(connection: &mut SqliteConnection, column: &str, ids: Vec<i64>) -> Result<()> {
    let set_aside = format!(
        "INSERT OR IGNORE INTO overruled (image_id, review_shape, {NAMES}) SELECT id, review_shape, {NAMES} FROM images
         WHERE {column} IN (SELECT value FROM json_each(?))
           AND EXISTS (SELECT 1 FROM verdicts WHERE content_id = images.content_id AND stands)
         RETURNING image_id"
    );
    let rows = assembled(set_aside).bind(json_list(ids)).fetch_all(&mut *connection).await.db()?;
    if rows.is_empty() {
        return Ok(());
    }
    let overrule = format!(
        "UPDATE images SET review_shape = NULL, ({NAMES}) = (SELECT {NAMES} FROM verdicts WHERE content_id = images.content_id AND stands)
         WHERE id IN (SELECT value FROM json_each(?))"
    );
    let images = json_list(crate::sql::map_rows(&rows, |row| row.take())?);
    assembled(overrule).bind(images).execute(connection).await.db()?;
    Ok(())
}

pub(super) async fn lift(connection: &mut SqliteConnection, decision: DecisionId) -> Result<()> {
    const ITS_IMAGES: &str = "SELECT i.id FROM verdicts v CROSS JOIN images i ON i.content_id = v.content_id
        CROSS JOIN overruled o ON o.image_id = i.id WHERE v.decision_id = ?1";
    let sql = format!(
        "UPDATE images SET (review_shape, {NAMES}) = (SELECT review_shape, {NAMES} FROM overruled WHERE image_id = images.id)
         WHERE id IN ({ITS_IMAGES});
         DELETE FROM overruled WHERE image_id IN ({ITS_IMAGES});
         UPDATE verdicts SET stands = 0 WHERE decision_id = ?1"
    );
    assembled(sql).bind(decision.0).execute(connection).await.db()?;
    Ok(())
}
