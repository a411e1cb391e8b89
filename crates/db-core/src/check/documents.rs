//! Reading every document back.

use sqlx::SqliteConnection;
use tokio::task::JoinHandle;

use crate::documents::{StoredDocument, select};
use crate::error::DatabaseResult;
use crate::sql::map_rows;
use crate::{Error, Result};

/// The ids of those that do not give the text of their hash. One page is verified while the next is fetched.
pub(super) async fn damaged(connection: &mut SqliteConnection) -> Result<Vec<i64>> {
    let (mut after, mut damaged) = (i64::MIN, Vec::new());
    let mut in_hand: Option<JoinHandle<Vec<i64>>> = None;
    loop {
        let rows = select("d.id > ? ORDER BY d.id LIMIT 256").bind(after).fetch_all(&mut *connection).await.db()?;
        let page = map_rows(&rows, StoredDocument::take)?;
        let last = page.last().map(|document| document.id).filter(|&last| last > after);
        if let Some(earlier) = in_hand.replace(tokio::task::spawn_blocking(move || verify(page))) {
            damaged.extend(earlier.await.map_err(|error| Error::Storage(error.to_string()))?);
        }
        let Some(last) = last else { return Ok(damaged) };
        after = last;
    }
}

fn verify(mut page: Vec<StoredDocument>) -> Vec<i64> {
    // So that each base is unpacked once.
    page.sort_by(|a, b| a.base.cmp(&b.base));
    let mut damaged = Vec::new();
    for siblings in page.chunk_by(|a, b| a.base == b.base) {
        let dictionary = siblings[0].dictionary();
        let is_damaged = |document: &&StoredDocument| document.read_with(dictionary.as_deref()).is_err();
        damaged.extend(siblings.iter().filter(is_damaged).map(|document| document.id));
    }
    damaged.sort_unstable();
    damaged
}
