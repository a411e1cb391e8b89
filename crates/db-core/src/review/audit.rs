//! The record of every decision, undone ones too.

use crate::{DecisionId, ImageId, Library, Result};

/// A choice that a person made for one or many files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// Its id. Later decisions have larger ones.
    pub id: DecisionId,
    /// The reader's name for what was chosen, or none if the files were left unresolved.
    pub choice: Option<String>,
    /// The version of the reader that offered the choice.
    pub reader_version: u32,
    /// When it was made, in milliseconds since 1970.
    pub decided_at: i64,
    /// When it was taken back.
    pub undone_at: Option<i64>,
    /// How many distinct files it covers.
    pub files: u64,
    /// The positive that it gave the first of them.
    pub positive: Option<String>,
    /// An image of that file, if the library still has one.
    pub image: Option<ImageId>,
}

impl Library {
    /// Up to `limit` decisions, newest first, from before `before` if that is given.
    pub async fn decisions(&self, before: Option<DecisionId>, limit: u32) -> Result<Vec<Decision>> {
        let sql = "SELECT d.id, choice, reader_version, decided_at, undone_at, (SELECT count(*) FROM verdicts WHERE decision_id = d.id),
                (SELECT text FROM texts WHERE id = v.positive_id AND prompt_id NOT NULL AND choice NOT NULL),
                (SELECT id FROM images WHERE content_id = v.content_id ORDER BY state, id LIMIT 1)
            FROM decisions d CROSS JOIN verdicts v ON v.id = (SELECT min(id) FROM verdicts WHERE decision_id = d.id)
            WHERE d.id < ? ORDER BY d.id DESC LIMIT ?";
        self.select(sqlx::query(sql).bind(before.map_or(i64::MAX, |id| id.0)).bind(limit), |row| {
            Ok(Decision {
                id: DecisionId(row.take()?),
                choice: row.take()?,
                reader_version: row.take()?,
                decided_at: row.take()?,
                undone_at: row.take()?,
                files: row.take()?,
                positive: row.take()?,
                image: row.take::<Option<i64>>()?.map(ImageId),
            })
        })
        .await
    }

    /// One decision.
    pub async fn decision(&self, id: DecisionId) -> Result<Option<Decision>> {
        Ok(self.decisions(Some(DecisionId(id.0.saturating_add(1))), 1).await?.pop().filter(|found| found.id == id))
    }

    /// How many decisions there have been.
    pub async fn count_decisions(&self) -> Result<u64> {
        Ok(self.select(sqlx::query("SELECT count(*) FROM decisions"), |row| row.take()).await?[0])
    }
}
