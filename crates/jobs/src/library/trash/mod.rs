//! Moving files to their source's trash, putting them back, and emptying it.

mod batch;
mod bulk;
mod disk;
mod note;
mod reconcile;

use std::io;
use std::path::Path;
use std::sync::Arc;

use promptarium_db_core::{ImageId, ImageState, Place};
use serde::Serialize;

use self::batch::Action;
pub use self::bulk::TrashPlan;
pub use self::disk::TrashFault;
pub(super) use self::reconcile::holds_trash;
use super::scan::display;
use super::sources::as_recorded;
use super::{Engine, Error, Result};

/// An image that was trashed or put back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Moved {
    /// Its id, which it keeps.
    pub id: ImageId,
    /// Where it is within its source, or was.
    pub path: String,
    /// Its name was taken, so it came back under another.
    pub renamed: bool,
}

/// A moment between two steps of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrashStep {
    /// The notes are written, and the files have not moved.
    Noted,
    /// The files have been renamed or deleted, and that is not yet recorded.
    Moved,
}

impl TrashStep {
    /// Its name among the [`steps`](promptarium_db_core::steps).
    fn name(self) -> &'static str {
        match self {
            Self::Noted => "trash.noted",
            Self::Moved => "trash.moved",
        }
    }
}

/// Is called at each [`TrashStep`], on a thread that it may block. An error stands for one of the drive.
pub type TrashObserver = Arc<dyn Fn(TrashStep) -> io::Result<()> + Send + Sync>;

/// Is asked under the write lock, before a batch moves in and before that is committed. An error takes the batch back.
pub(super) type MoveGuard = Arc<dyn Fn(TrashStep) -> Result<()> + Send + Sync>;

impl Engine {
    /// Moves an image's file to the trash, unless it has changed since it was read. It works during a scan.
    pub async fn trash(&self, id: ImageId) -> Result<Moved> {
        self.act_on_one(Action::Trash { as_duplicate: false }, id).await
    }

    /// Puts an image's file back in its folder, under a free name if its own is taken.
    pub async fn restore(&self, id: ImageId) -> Result<Moved> {
        self.act_on_one(Action::Restore, id).await
    }

    /// The images in the trash that had `file` as their path.
    pub async fn trashed_from(&self, file: &Path) -> Result<Vec<ImageId>> {
        let (file, mut found) = (as_recorded(file)?, Vec::new());
        for source in self.library.sources().await? {
            if let Ok(path) = file.strip_prefix(&source.path) {
                found.extend(self.library.files_ever_at(source.id, path).await?);
            }
        }
        Ok(found.into_iter().filter(|file| file.state == ImageState::Trashed).map(|file| file.id).collect())
    }

    async fn act_on_one(&self, action: Action, id: ImageId) -> Result<Moved> {
        let (engine, lease) = (self.clone(), self.jobs.lease()?);
        // In a task of its own, so that a caller who leaves cannot stop it between two steps.
        let task = self.tasks.spawn(async move {
            let _lease = lease;
            engine.act(action, &[id], None).await
        });
        let (_, outcome) = task.await.map_err(|_| Error::Worker)??.pop().ok_or(Error::ImageNotFound(id))?;
        outcome
    }
}

impl Moved {
    fn to(file: &Place, path: &Path) -> Self {
        Self { id: file.id, path: display(path), renamed: path != file.path }
    }
}
