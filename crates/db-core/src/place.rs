//! Where an image's file is: the columns that every record of a file starts with.

use std::path::PathBuf;

use crate::sql::Columns;
use crate::{ImageId, ImageState, Result, SourceId, Stamp, TRASH_FOLDER, paths};

/// Of the image `i`, after [`PLACE_JOINS`].
pub(crate) const PLACE_COLUMNS: &str = "i.id, i.state, f.source_id, s.path, s.raw_path, f.path, f.raw_path,
    i.name, i.raw_name, f.path, i.name, i.size, i.modified,
    CASE WHEN i.state > 2 THEN (SELECT entry FROM trash WHERE image_id = i.id) END";
pub(crate) const PLACE_JOINS: &str =
    "CROSS JOIN folders f ON f.id = i.folder_id CROSS JOIN sources s ON s.id = f.source_id";

/// An image's file, in its place or in the trash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The image's id.
    pub id: ImageId,
    /// Whether the file is in its place, in the trash, or neither.
    pub state: ImageState,
    /// The source that it is in.
    pub source: SourceId,
    /// That source's full path.
    pub root: PathBuf,
    /// Its path within the source, while it is not in the trash.
    pub path: PathBuf,
    /// The same as text, with `/`.
    pub shown_path: String,
    /// Its size and time.
    pub stamp: Stamp,
    /// Its name in the trash folder, if it is there or was emptied from there.
    pub entry: Option<String>,
}

impl Place {
    /// The file's full path, which is in the trash folder while it is trashed.
    pub fn full_path(&self) -> PathBuf {
        match &self.entry {
            Some(entry) => self.root.join(TRASH_FOLDER).join(entry),
            None => self.root.join(&self.path),
        }
    }

    pub(crate) fn take(row: &mut Columns<'_>) -> Result<Self> {
        Ok(Self {
            id: ImageId(row.take()?),
            state: ImageState::from_column(row.take()?),
            source: SourceId(row.take()?),
            root: paths::restore(row.take()?, row.take()?),
            // Part by part, so that the separators are the system's own.
            path: PathBuf::from_iter(&paths::restore(row.take()?, row.take()?))
                .join(paths::restore(row.take()?, row.take()?)),
            shown_path: paths::display(row.take()?, row.take()?),
            stamp: Stamp::take(row)?,
            entry: row.take()?,
        })
    }
}
