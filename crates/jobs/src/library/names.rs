//! Changing the lists of tags, categories and collections, at a time when no exclusive job has the library.

use promptarium_db_core::{Name, NameId, NameKind};

use super::{Engine, Result};

impl Engine {
    /// See [`Library::create_collection`](promptarium_db_core::Library::create_collection).
    pub async fn create_collection(&self, name: &str) -> Result<Name> {
        let _lease = self.jobs.lease()?;
        Ok(self.library.create_collection(name).await?)
    }

    /// See [`Library::rename`](promptarium_db_core::Library::rename).
    pub async fn rename(&self, kind: NameKind, id: NameId, new_name: &str, token: Option<&str>) -> Result<Name> {
        let _lease = self.jobs.lease()?;
        Ok(self.library.rename(kind, id, new_name, token).await?)
    }

    /// See [`Library::delete_name`](promptarium_db_core::Library::delete_name).
    pub async fn delete_name(&self, kind: NameKind, id: NameId, token: &str) -> Result<()> {
        let _lease = self.jobs.lease()?;
        Ok(self.library.delete_name(kind, id, token).await?)
    }
}
