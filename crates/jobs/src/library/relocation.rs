//! Giving a source another folder.

use std::fs;
use std::path::Path;

use promptarium_db_core::{KnownFile, Sha256, Source, SourceId, Stamp};
use promptarium_media::preview::ContentHash;

use super::workers::blocking;
use super::{Engine, Error, FolderFault, Result};

impl Engine {
    /// Says that a source's files are in `folder` now, and returns the source. Its images keep their ids, marks and
    /// previews. It does not scan, and is refused during a scan.
    pub async fn relocate_source(&self, source: &Source, folder: &Path) -> Result<Source> {
        let refusal = |fault| Error::InvalidSource { path: folder.to_owned(), fault };
        let mut others = self.library.sources().await?;
        others.retain(|other| other.id != source.id);
        let (path, covering) = self.place_among(others, folder).await?;
        if covering.is_some() {
            return Err(refusal(FolderFault::InOtherSource));
        }
        if !self.may_be_at(source.id, &path).await? {
            return Err(refusal(FolderFault::NoKnownFile));
        }

        let hold = self.hold_sources("Relocate a source").await?;
        if !self.library.relocate_source(source.id, &path).await? {
            // Another process has just removed the source, or added the folder.
            self.find_source(source.id).await?;
            return Err(refusal(FolderFault::InOtherSource));
        }
        let relocated = self.find_source(source.id).await?;
        hold.finish(format!("Relocated {}. Its images keep their marks and previews.", relocated.name())).await?;
        Ok(relocated)
    }

    /// Whether any of a source's listed or missing files is in its place below `root`, or it has none.
    async fn may_be_at(&self, source: SourceId, root: &Path) -> Result<bool> {
        let mut has_files = false;
        for folder in self.library.folders().await?.into_iter().filter(|folder| folder.source == source) {
            let known = self.library.known_files(folder.id).await?;
            has_files |= !known.is_empty();
            let folder = root.join(folder.path);
            let alike = blocking(move || {
                let of_equal_size = |known: KnownFile| {
                    let path = folder.join(&known.name);
                    let stamp = Stamp::of(&fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?);
                    (stamp.size == known.stamp.size).then_some((known, path, stamp))
                };
                Ok(Vec::from_iter(known.into_iter().filter_map(of_equal_size)))
            });
            // Every output folder has the same names, and a copy may have a new time, so then the bytes decide.
            for (known, path, stamp) in alike.await? {
                if stamp == known.stamp || !known.hashed {
                    return Ok(true);
                }
                let found = blocking(move || Ok(ContentHash::of_file(&path).ok().map(|hash| Sha256(hash.0)))).await?;
                if self.library.image(known.id).await?.is_some_and(|image| image.sha256 == found) {
                    return Ok(true);
                }
            }
        }
        Ok(!has_files)
    }
}
