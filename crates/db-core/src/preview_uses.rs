//! What the library knows of the contents that have previews.

use crate::sql::assembled;
use crate::{ImageId, Library, Result, Sha256};

/// The images that a content's preview stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PreviewUse {
    /// When the newest of them was modified, as its [`Stamp`](crate::Stamp) has it.
    pub modified: i64,
    /// One that is listed in an online source, from which the preview can be made again.
    pub readable: Option<ImageId>,
    /// Whether it is among [`PreviewCounts::made`].
    pub is_counted: bool,
}

/// How the previews of listed images stand on record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PreviewCounts {
    /// Contents whose preview was made, though it may since have gone.
    pub made: u64,
    /// Contents that await their first, and images that are not hashed yet.
    pub pending: u64,
    /// Contents that could not be decoded, or not in time.
    pub failed: u64,
}

impl Library {
    /// For each hash, in order, its use by images in any state, or None if no image has it.
    pub async fn preview_uses(&self, hashes: &[Sha256]) -> Result<Vec<Option<PreviewUse>>> {
        let sql = format!(
            "SELECT max(i.modified), min(iif(i.state = 0 AND s.online, i.id, NULL)), max(i.state = 0 AND c.preview = 1)
             FROM (SELECT key, unhex(value) AS column1 FROM json_each(?)) wanted
             LEFT JOIN contents c ON {} LEFT JOIN images i ON i.content_id = c.id
             LEFT JOIN folders f ON f.id = i.folder_id LEFT JOIN sources s ON s.id = f.source_id
             GROUP BY wanted.key ORDER BY wanted.key",
            crate::contents::SAME_HASH
        );
        let list = serde_json::Value::from_iter(hashes.iter().map(ToString::to_string)).to_string();
        self.select(assembled(sql).bind(list), |row| {
            let (modified, readable, counted): (Option<i64>, Option<i64>, Option<bool>) =
                (row.take()?, row.take()?, row.take()?);
            let is_counted = counted == Some(true);
            Ok(modified.map(|modified| PreviewUse { modified, readable: readable.map(ImageId), is_counted }))
        })
        .await
    }

    /// Counts listed images by the state of their previews. Copies count once.
    pub async fn preview_counts(&self) -> Result<PreviewCounts> {
        let sql = "SELECT count(*) FILTER (WHERE preview = 1),
                count(*) FILTER (WHERE preview IN (0, 3)) + (SELECT count(*) FROM images WHERE state = 0 AND content_id IS NULL),
                count(*) FILTER (WHERE preview IN (2, 4))
            FROM contents WHERE id IN (SELECT content_id FROM images WHERE state = 0)";
        let counts = self.select(sqlx::query(sql), |row| {
            let mut count = || row.take().map(i64::cast_unsigned);
            Ok(PreviewCounts { made: count()?, pending: count()?, failed: count()? })
        });
        Ok(counts.await?.pop().unwrap_or_default())
    }
}
