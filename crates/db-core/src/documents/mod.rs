//! Workflows and graphs: stored once, byte for byte, as deltas, and checked on every read.

mod codec;
mod hasher;
mod packer;
mod rescue;
mod store;

use sqlx::SqliteConnection;

use self::codec::STORED_COLUMNS;
pub(crate) use self::codec::StoredDocument;
pub use self::packer::{DocumentPacker, PackedDocument};
pub use self::rescue::DocumentRepair;
pub(crate) use self::rescue::rescue;
pub(crate) use self::store::store;
use crate::error::DatabaseResult;
use crate::sql::assembled;
use crate::{ImageId, Library, Result};

/// The largest document that the library takes, in bytes.
pub const DOCUMENT_LIMIT: usize = 64 << 20;

/// Which of an image's two documents is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentRole {
    /// The editor's workflow, which opens on the canvas.
    Workflow,
    /// The API graph, which is what ran.
    Graph,
}

impl Library {
    /// An image's document, exactly as its file held it. Damage is an error, never other text.
    pub async fn document(&self, image: ImageId, role: DocumentRole) -> Result<Option<Vec<u8>>> {
        let column = match role {
            DocumentRole::Workflow => "workflow_id",
            DocumentRole::Graph => "graph_id",
        };
        let statement = select(&format!("d.id = (SELECT {column} FROM images WHERE id = ?)")).bind(image.0);
        self.select(statement, StoredDocument::take).await?.pop().map(|stored| stored.read()).transpose()
    }

    /// A packer that starts from the bases that were stored last, so that small scans write deltas too.
    pub async fn document_packer(&self) -> Result<DocumentPacker> {
        let recent_bases = "d.id > (SELECT max(id) - 2000 FROM documents) AND d.shape IS NOT NULL AND d.length < 500000
                            ORDER BY d.id DESC LIMIT 16";
        let bases = self.select(select(recent_bases), StoredDocument::take).await?;
        Ok(DocumentPacker::with_bases(bases.into_iter().rev()))
    }
}

/// Selects the rows that `StoredDocument::take` reads.
pub(crate) fn select<'q>(condition: &str) -> crate::sql::Statement<'q> {
    assembled(format!("SELECT {STORED_COLUMNS} WHERE {condition}"))
}

/// Deletes the documents that no image or fill uses, directly or as a base. It reads every image, so a write
/// calls it only when it has dropped a reference.
pub(crate) async fn collect(connection: &mut SqliteConnection) -> Result<()> {
    assembled(format!("DELETE FROM documents WHERE {STRAY}")).execute(connection).await.db().map(drop)
}

/// The condition that a document is used by no image or fill, directly or as a base.
pub(crate) const STRAY: &str = "id NOT IN (
    WITH used (id) AS MATERIALIZED (
        SELECT graph_id FROM images WHERE graph_id NOT NULL
        UNION SELECT workflow_id FROM images WHERE workflow_id NOT NULL
        UNION SELECT graph_id FROM fills WHERE graph_id NOT NULL
        UNION SELECT workflow_id FROM fills WHERE workflow_id NOT NULL)
    SELECT id FROM used UNION ALL SELECT base_id FROM documents WHERE base_id NOT NULL AND id IN used)";
