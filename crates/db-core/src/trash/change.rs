//! Recording that files went into the trash, came out of it, or were deleted from it.

use std::ffi::OsString;

use sqlx::{Sqlite, Transaction};

use crate::error::DatabaseResult;
use crate::ingest::record_new;
use crate::library::Durability;
use crate::paths::StoredPath;
use crate::sql::{assembled, json_list, with_values};
use crate::{FileReading, ImageId, ImageState, Library, Result, SourceId};

/// A change of the trash. It holds the library's write lock until it is committed or dropped.
///
/// Move the files while it is open. No scan, in any process, can then record what it saw midway, and what the
/// library's other methods read is current.
#[derive(Debug)]
pub struct TrashChange {
    library: Library,
    transaction: Transaction<'static, Sqlite>,
}

/// How a file came to be in the trash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trashing {
    /// Its name in the trash folder.
    pub entry: String,
    /// When it was trashed.
    pub trashed_at: i64,
    /// It went as a copy of a file that stays.
    pub as_duplicate: bool,
    /// The job that moved it, which can be undone as a whole.
    pub job: Option<i64>,
}

const LISTED: &str = "IN (SELECT value FROM json_each(?))";

impl Library {
    /// Waits for the write lock, and begins a change of the trash.
    pub async fn change_trash(&self) -> Result<TrashChange> {
        Ok(TrashChange { library: self.clone(), transaction: self.begin(Durability::Synced).await? })
    }
}

impl TrashChange {
    /// Says that these images' files are in the trash.
    pub async fn trashed(&mut self, images: &[(ImageId, Trashing)]) -> Result<()> {
        let head = "INSERT OR REPLACE INTO trash (image_id, entry, trashed_at, as_duplicate, job_id)";
        with_values(&mut self.transaction, [head, "(?,?,?,?,?)", ""], images, |statement, (id, how)| {
            statement.bind(id.0).bind(&how.entry).bind(how.trashed_at).bind(how.as_duplicate).bind(how.job)
        })
        .await?;
        let ids = json_list(images.iter().map(|(id, _)| id.0));
        self.note_moves(&ids).await?;
        self.set_state(&ids, ImageState::Trashed).await
    }

    /// Says that these images' files are back in their folders, under these names.
    ///
    /// An image that was recorded under such a name meanwhile has lost its file, and counts as replaced.
    pub async fn restored(&mut self, images: &[(ImageId, OsString)]) -> Result<()> {
        let ids = json_list(images.iter().map(|(id, _)| id.0));
        self.note_moves(&ids).await?;
        self.rename(images).await?;
        let displace = format!(
            "UPDATE images SET state = 2 WHERE id IN (
                 SELECT other.id FROM images i CROSS JOIN images other INDEXED BY images_by_name
                     ON other.name = i.name COLLATE NOCASE AND other.folder_id = i.folder_id
                 WHERE i.id {LISTED} AND (other.name, other.raw_name) = (i.name, i.raw_name) AND other.state <= 1)"
        );
        self.execute(displace, &ids).await?;
        self.leave_trash(&ids, ImageState::Listed).await
    }

    /// Says that these images' files are back, and were recorded as other images meanwhile.
    pub async fn superseded(&mut self, images: &[ImageId]) -> Result<()> {
        self.leave_trash(&json_list(images.iter().map(|id| id.0)), ImageState::Replaced).await
    }

    /// Says that these images' files are gone from the trash for good. Their records and marks stay.
    pub async fn emptied(&mut self, images: &[ImageId]) -> Result<()> {
        let ids = json_list(images.iter().map(|id| id.0));
        self.execute(format!("UPDATE trash SET emptied_at = unixepoch() * 1000 WHERE image_id {LISTED}"), &ids).await?;
        self.set_state(&ids, ImageState::Emptied).await
    }

    /// Records files that were found in a source's trash. Each reading has the folder and the name that its file had.
    pub async fn adopt(&mut self, source: SourceId, found: Vec<(FileReading, Trashing)>) -> Result<()> {
        let (mut readings, trashings): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        // Under its entry's name at first, since another image may have the old one.
        let names = readings.iter_mut().zip(&trashings);
        let names = Vec::from_iter(names.map(|(file, how)| std::mem::replace(&mut file.name, (&how.entry).into())));
        let ids = record_new(&mut self.transaction, source, &readings).await?;
        self.trashed(&Vec::from_iter(ids.iter().copied().zip(trashings))).await?;
        self.rename(&Vec::from_iter(ids.into_iter().zip(names))).await
    }

    /// Makes the change durable, and shows it.
    pub async fn commit(self) -> Result<()> {
        self.library.publish(self.transaction).await
    }

    async fn note_moves(&mut self, ids: &str) -> Result<()> {
        let sql = format!(
            "INSERT OR REPLACE INTO moves (image_id, old_folder_id, old_name, moved_at, newest_id)
             SELECT id, folder_id, name, (SELECT revision + 1 FROM library), (SELECT max(id) FROM images)
             FROM images WHERE id {LISTED}"
        );
        self.execute(sql, ids).await
    }

    async fn rename(&mut self, images: &[(ImageId, OsString)]) -> Result<()> {
        let update = ["UPDATE images SET name = column2, raw_name = column3 FROM (", "(?,?,?)", ") WHERE id = column1"];
        with_values(&mut self.transaction, update, images, |statement, (id, name)| {
            let name = StoredPath::new(name);
            statement.bind(id.0).bind(name.text).bind(name.raw)
        })
        .await
        .map(drop)
    }

    async fn leave_trash(&mut self, ids: &str, state: ImageState) -> Result<()> {
        self.execute(format!("DELETE FROM trash WHERE image_id {LISTED}"), ids).await?;
        self.set_state(ids, state).await
    }

    async fn set_state(&mut self, ids: &str, state: ImageState) -> Result<()> {
        self.execute(format!("UPDATE images SET state = {} WHERE id {LISTED}", state as i64), ids).await
    }

    async fn execute(&mut self, sql: String, ids: &str) -> Result<()> {
        assembled(sql).bind(ids).execute(&mut *self.transaction).await.db().map(drop)
    }
}
