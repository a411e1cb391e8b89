//! Changes of many images' marks, which can be undone.

use serde::Serialize;
use sqlx::SqliteConnection;

use super::change::MARKS_AT_A_TIME;
use super::steps::Step;
use super::{Marked, MarksChange, write};
use crate::error::DatabaseResult;
use crate::images::json;
use crate::library::Durability;
use crate::sql::json_list;
use crate::{EditId, Error, ImageId, Library, Result};

/// How many of the latest edits can be undone.
pub const EDITS_KEPT: u32 = 20;

/// An edit that can be undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Edit {
    /// Its id. Later edits have larger ones.
    pub id: EditId,
    /// What it did, such as `Rate 4`.
    pub title: String,
    /// When it began to alter marks.
    pub made_at: i64,
    /// How many images it altered.
    pub images: u64,
}

/// What undoing an edit came to. A mark is one value, tag or collection of one content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Undone {
    /// The edit's id.
    pub id: EditId,
    /// What the edit did.
    pub title: String,
    /// How many marks have their earlier value again.
    pub restored: u64,
    /// How many were changed since the edit, and stay as they are.
    pub kept: u64,
}

impl Library {
    /// Takes an id for an edit that [`Library::continue_edit`] will make. Nothing is listed until it alters a mark.
    pub async fn begin_edit(&self) -> Result<EditId> {
        let mut transaction = self.begin(Durability::Derived).await?;
        let edit = reserve(&mut transaction).await?;
        transaction.commit().await.db()?;
        Ok(edit)
    }

    /// Applies an edit's change to those of `images` that can take it, in one transaction.
    ///
    /// Other writers wait meanwhile, so give it [`MarksChange::batch_size`] images at a time.
    pub async fn continue_edit(&self, edit: EditId, images: &[ImageId], change: &MarksChange) -> Result<Marked> {
        change.check()?;
        let mut transaction = self.begin(Durability::Synced).await?;
        let marked = apply(&mut transaction, edit, images, change).await?;
        if marked.contents > 0 {
            self.publish(transaction).await?;
        }
        Ok(marked)
    }

    /// Those of `images` whose files should be read before they are marked: for their hash, or for the digest of
    /// their pixels that carries marks over a rewrite.
    pub async fn images_to_hash(&self, images: &[ImageId]) -> Result<Vec<ImageId>> {
        let sql = "SELECT json_group_array(i.id) FROM json_each(?) wanted CROSS JOIN images i ON i.id = wanted.value
            LEFT JOIN contents c ON c.id = i.content_id
            WHERE c.id IS NULL OR (kind = 0 AND duration_ms IS NULL AND pixel_digest IS NULL AND preview != 2)";
        let statement = sqlx::query(sql).bind(json_list(images.iter().map(|id| id.0)));
        Ok(self.select(statement, json).await?.pop().unwrap_or_default())
    }

    /// The edits that can be undone, newest first.
    pub async fn edits(&self) -> Result<Vec<Edit>> {
        let edits = sqlx::query("SELECT id, title, made_at, images FROM edits ORDER BY id DESC");
        self.select(edits, |row| {
            Ok(Edit { id: EditId(row.take()?), title: row.take()?, made_at: row.take()?, images: row.take()? })
        })
        .await
    }

    /// Gives back its earlier value to each mark that the edit altered and that still has the edit's value.
    ///
    /// A large edit is undone in several transactions. If that is interrupted, calling again undoes the rest.
    pub async fn undo_edit(&self, id: EditId) -> Result<Undone> {
        let edit = self.edits().await?.into_iter().find(|edit| edit.id == id).ok_or(Error::NotFound("edit", id.0))?;
        let mut undone = Undone { id, title: edit.title, restored: 0, kept: 0 };
        let (mut transaction, mut marks) = (self.begin(Durability::Synced).await?, 0);
        while let Some(step) = Step::last(&mut transaction, id).await? {
            let restored = step.undo(&mut transaction).await?;
            undone.restored += restored;
            undone.kept += step.size - restored;
            marks += step.size;
            if marks >= MARKS_AT_A_TIME as u64 {
                self.publish(transaction).await?;
                (transaction, marks) = (self.begin(Durability::Synced).await?, 0);
            }
        }
        sqlx::query("DELETE FROM edits WHERE id = ?").bind(id.0).execute(&mut *transaction).await.db()?;
        self.publish(transaction).await?;
        Ok(undone)
    }
}

/// An id that AUTOINCREMENT will not give again.
pub(super) async fn reserve(connection: &mut SqliteConnection) -> Result<EditId> {
    let sql = "INSERT INTO edits (title, made_at) VALUES ('', 0); DELETE FROM edits WHERE id = last_insert_rowid()";
    Ok(EditId(sqlx::query(sql).execute(connection).await.db()?.last_insert_rowid()))
}

/// As `write::apply`, as a part of `edit`.
pub(super) async fn apply(
    connection: &mut SqliteConnection,
    edit: EditId,
    images: &[ImageId],
    change: &MarksChange,
) -> Result<Marked> {
    let sql =
        "INSERT OR IGNORE INTO edits (id, title, made_at) VALUES (?, ?, CAST(unixepoch('subsec') * 1000 AS INTEGER))";
    sqlx::query(sql).bind(edit.0).bind(change.title()).execute(&mut *connection).await.db()?;
    let marked = write::apply(connection, images, change, Some(edit)).await?;
    let sql = "UPDATE edits SET images = images + ?2 WHERE id = ?1;
        DELETE FROM edits WHERE id != ?1 AND id <= (SELECT id FROM edits ORDER BY id DESC LIMIT 1 OFFSET ?3)";
    sqlx::query(sql).bind(edit.0).bind(marked.images.cast_signed()).bind(EDITS_KEPT).execute(connection).await.db()?;
    Ok(marked)
}
