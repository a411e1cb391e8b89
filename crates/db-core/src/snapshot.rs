//! A copy of the database while it is in use.

use std::fs::File;

use crate::error::DatabaseResult;
use crate::{Error, Library, Result};

impl Library {
    /// The whole database at one moment, with what is still in its log, in a file that has no name.
    pub async fn snapshot(&self) -> Result<File> {
        let staged =
            tempfile::Builder::new().prefix(".snapshot").tempfile_in(self.folder()).map_err(Error::NotWritten)?;
        let copy = sqlx::query("VACUUM INTO ?").bind(staged.path().to_string_lossy().into_owned());
        copy.execute(self.readers()).await.db()?;
        Ok(staged.into_file())
    }
}
