//! The records of the trash. Moving the files is the caller's part.

mod change;

use std::path::Path;

pub use self::change::{TrashChange, Trashing};
use crate::error::DatabaseResult;
use crate::place::{PLACE_COLUMNS, PLACE_JOINS, Place};
use crate::sql::{assembled, json_list};
use crate::{Error, ImageId, ImageSummary, Library, PAGE_LIMIT, Result, Selection, SourceId, paths};

/// The folder, directly in a source, that holds its trashed files.
pub const TRASH_FOLDER: &str = ".promptarium-trash";

/// Which of the images in the trash a command is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InTrash {
    /// All of them.
    All,
    /// Those of one source.
    Source(SourceId),
    /// Those that the job with this id moved there.
    Job(i64),
    /// Those of a selection.
    Selection(Selection),
}

/// An image in the trash.
#[derive(Clone, Debug, PartialEq)]
pub struct TrashItem {
    /// The image, with the path that it had.
    pub image: ImageSummary,
    /// When it was trashed.
    pub trashed_at: i64,
    /// It went as a copy of a file that stays, which says nothing against the picture.
    pub as_duplicate: bool,
}

/// One page of the trash.
#[derive(Clone, Debug, PartialEq)]
pub struct TrashPage {
    /// The images, the latest to be trashed first.
    pub items: Vec<TrashItem>,
    /// How many the trash holds.
    pub total: u64,
    /// Continues the list, if there is more.
    pub next_cursor: Option<String>,
}

impl Library {
    /// Up to `limit` images in the trash, after `cursor` if one is given.
    pub async fn trash(&self, limit: u32, cursor: Option<&str>) -> Result<TrashPage> {
        let parse = |cursor: &str| cursor.split_once('_').and_then(|(at, id)| at.parse().ok().zip(id.parse().ok()));
        let (before, below): (i64, i64) = cursor.map_or(Some((i64::MAX, 0)), parse).ok_or(Error::InvalidCursor)?;
        let limit = limit.clamp(1, PAGE_LIMIT);

        let mut snapshot = self.readers().begin().await.db()?;
        let count = sqlx::query_scalar("SELECT count(*) FROM trash WHERE emptied_at IS NULL");
        let total = count.fetch_one(&mut *snapshot).await.db()?;
        let sql = "SELECT image_id, trashed_at, as_duplicate FROM trash
            WHERE emptied_at IS NULL AND (trashed_at, image_id) < (?, ?) ORDER BY trashed_at DESC, image_id DESC LIMIT ?";
        let page = sqlx::query_as(sql).bind(before).bind(below).bind(limit + 1);
        let mut rows: Vec<(i64, i64, bool)> = page.fetch_all(&mut *snapshot).await.db()?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);

        let ids = Vec::from_iter(rows.iter().map(|row| ImageId(row.0)));
        let images = crate::search::summaries(&mut snapshot, &ids).await?;
        let next_cursor = rows.last().filter(|_| has_more).map(|(id, at, _)| format!("{at}_{id}"));
        let items = images.into_iter().zip(rows);
        let items = items.map(|(image, (_, trashed_at, as_duplicate))| TrashItem { image, trashed_at, as_duplicate });
        Ok(TrashPage { items: items.collect(), total, next_cursor })
    }

    /// The ids of images that are in the trash, the latest to be trashed first.
    pub async fn in_trash(&self, which: &InTrash) -> Result<Vec<ImageId>> {
        let select = |condition: &str| {
            let sql = format!("SELECT image_id FROM trash WHERE emptied_at IS NULL AND {condition}");
            assembled(sql + " ORDER BY trashed_at DESC, image_id DESC")
        };
        let statement = match which {
            InTrash::All => select("true"),
            InTrash::Job(job) => select("job_id = ?").bind(job),
            InTrash::Source(source) => select(
                "(SELECT source_id FROM images i CROSS JOIN folders f ON f.id = folder_id WHERE i.id = image_id) = ?",
            )
            .bind(source.0),
            InTrash::Selection(selection) => select("image_id IN (SELECT value FROM json_each(?))")
                .bind(json_list(self.selected(selection).await?.iter().map(|id| id.0))),
        };
        self.select(statement, |row| Ok(ImageId(row.take()?))).await
    }

    /// The files of those `ids` that exist, in the same order.
    pub async fn places(&self, ids: &[ImageId]) -> Result<Vec<Place>> {
        let sql = format!(
            "SELECT {PLACE_COLUMNS} FROM json_each(?) wanted CROSS JOIN images i ON i.id = wanted.value {PLACE_JOINS}"
        );
        self.select(assembled(sql).bind(json_list(ids.iter().map(|id| id.0))), Place::take).await
    }

    /// The files that a source's trash should hold.
    pub async fn trash_of(&self, source: SourceId) -> Result<Vec<Place>> {
        let sql = format!(
            "SELECT {PLACE_COLUMNS} FROM trash t CROSS JOIN images i ON i.id = t.image_id {PLACE_JOINS} WHERE t.emptied_at IS NULL AND s.id = ?"
        );
        self.select(assembled(sql).bind(source.0), Place::take).await
    }

    /// Every image that has had this path within a source, newest record first.
    pub async fn files_ever_at(&self, source: SourceId, path: &Path) -> Result<Vec<Place>> {
        let (folder, name) = paths::StoredPath::split(path);
        let sql = format!(
            "SELECT {PLACE_COLUMNS} FROM images i INDEXED BY images_by_name {PLACE_JOINS}
             WHERE i.name = ?4 COLLATE NOCASE AND i.name = ?4 AND i.raw_name = ?5
               AND i.folder_id = (SELECT id FROM folders WHERE source_id = ?1 AND path = ?2 AND raw_path = ?3)
             ORDER BY i.id DESC"
        );
        let statement = assembled(sql).bind(source.0).bind(folder.text).bind(folder.raw).bind(name.text).bind(name.raw);
        self.select(statement, Place::take).await
    }
}
