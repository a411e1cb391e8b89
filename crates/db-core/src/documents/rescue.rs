//! Saving what can be saved of the damaged documents in a backup.

use serde::Serialize;
use sqlx::SqliteConnection;
use zstd::zstd_safe::DCtx;

use super::{DOCUMENT_LIMIT, StoredDocument, collect, select};
use crate::error::DatabaseResult;
use crate::sql::{Columns, assembled, json_list};
use crate::{Error, Result, Sha256};

/// How many bytes of a damaged hash must still match for it to vouch for a text.
const VOUCHING_BYTES: usize = 16;

/// What became of a backup's damaged workflows and graphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DocumentRepair {
    /// Documents whose exact text was recovered.
    pub repaired: u64,
    /// Documents that were lost.
    pub cleared: u64,
    /// Images that lost one. The next scan reads their files again.
    pub images: u64,
}

/// Repairs each damaged document from its own body or from the `live` library's copy, or else drops it.
pub(crate) async fn rescue(
    stage: &mut SqliteConnection,
    mut live: Option<&mut SqliteConnection>,
) -> Result<DocumentRepair> {
    let (mut report, mut lost) = (DocumentRepair::default(), Vec::new());
    // Bases first, because repairing one heals the deltas on it.
    for kind in ["IS NULL", "NOT NULL"] {
        let mut after = i64::MIN;
        let next = format!("d.id > ? AND d.base_id {kind} ORDER BY d.id LIMIT 1");
        while let Some(row) = select(&next).bind(after).fetch_optional(&mut *stage).await.db()? {
            let document = StoredDocument::take(&mut Columns::of(&row))?;
            after = document.id;
            if document.read().is_ok() {
                continue;
            }
            let text = match (own_text(&document), live.as_deref_mut()) {
                (None, Some(live)) => copy_in(live, &document.sha256).await,
                (text, _) => text,
            };
            match text {
                Some(text) => {
                    rewrite(stage, document.id, &text).await?;
                    report.repaired += 1;
                }
                None => lost.push(document.id),
            }
        }
    }
    report.cleared = lost.len() as u64;
    report.images = clear(stage, &json_list(lost)).await?;
    collect(stage).await?;
    Ok(report)
}

/// The body's text, if only the length or only the hash is wrong. Frames have no checksum, so a damaged body can
/// still give text of the right length: a hash that has nothing in common with it proves nothing.
fn own_text(document: &StoredDocument) -> Option<Vec<u8>> {
    let dictionary = document.base.as_ref().map_or(Some(Vec::new()), |base| base.unpack(&[]))?;
    let mut text = Vec::with_capacity(DOCUMENT_LIMIT);
    DCtx::create().decompress_using_dict(&mut text, &document.frame.body, &dictionary).ok()?;
    let matching = Sha256::of(&text).0.iter().zip(&document.sha256).filter(|(one, other)| one == other).count();
    (matching >= VOUCHING_BYTES).then_some(text)
}

/// The live library may be damaged too, and then it has no copy.
async fn copy_in(live: &mut SqliteConnection, sha256: &[u8]) -> Option<Vec<u8>> {
    let same = select("substr(d.sha256, 1, 6) = substr(?1, 1, 6) AND d.sha256 = ?1").bind(sha256);
    StoredDocument::take(&mut Columns::of(&same.fetch_one(live).await.ok()?)).ok()?.read().ok()
}

/// Stores `text` whole under `id`, which takes the place of any equal document that was stored meanwhile.
async fn rewrite(stage: &mut SqliteConnection, id: i64, text: &[u8]) -> Result<()> {
    let body = zstd::bulk::compress(text, 3).map_err(|error| Error::Storage(error.to_string()))?;
    let sha256 = Sha256::of(text);
    let update = sqlx::query("UPDATE documents SET sha256 = ?, length = ?, body = ?, base_id = NULL WHERE id = ?");
    update.bind(&sha256.0[..]).bind(text.len() as i64).bind(body).bind(id).execute(&mut *stage).await.db()?;

    let twins =
        "DELETE FROM documents WHERE substr(sha256, 1, 6) = substr(?1, 1, 6) AND sha256 = ?1 AND id != ?2 RETURNING id";
    let twins: Vec<i64> = sqlx::query_scalar(twins).bind(&sha256.0[..]).bind(id).fetch_all(&mut *stage).await.db()?;
    if twins.is_empty() { Ok(()) } else { repoint(stage, &json_list(twins), Some(id)).await }
}

/// Drops the documents in the JSON list `ids`, and counts the images that had one.
async fn clear(stage: &mut SqliteConnection, ids: &str) -> Result<u64> {
    let reread = "UPDATE images SET reader_version = 0
                  WHERE graph_id IN (SELECT value FROM json_each(?1)) OR workflow_id IN (SELECT value FROM json_each(?1))";
    let images = sqlx::query(reread).bind(ids).execute(&mut *stage).await.db()?.rows_affected();
    repoint(stage, ids, None).await?;
    Ok(images)
}

async fn repoint(stage: &mut SqliteConnection, ids: &str, to: Option<i64>) -> Result<()> {
    let holders = ["images", "fills"].into_iter().flat_map(|table| [(table, "graph_id"), (table, "workflow_id")]);
    for (table, column) in holders.chain(to.map(|_| ("documents", "base_id"))) {
        let update = format!("UPDATE {table} SET {column} = ? WHERE {column} IN (SELECT value FROM json_each(?))");
        assembled(update).bind(to).bind(ids).execute(&mut *stage).await.db()?;
    }
    Ok(())
}
