//! Marking one image, or named files.

use std::fs;
use std::path::PathBuf;

use promptarium_db_core::{ImageId, Marks, MarksChange};

use super::scan::Progress;
use super::sources::as_recorded;
use super::workers::blocking;
use super::{Engine, Error, Result};

impl Engine {
    /// Changes the marks of an image and of every copy of it, hashing its file first if need be.
    ///
    /// If they are no longer at `revision`, the change is refused, unless it is already true.
    pub async fn mark(&self, id: ImageId, change: &MarksChange, revision: Option<i64>) -> Result<Marks> {
        change.check()?;
        let _lease = self.jobs.lease()?;
        self.hash_one(id).await?;
        Ok(self.library.mark_one(id, change, revision).await?)
    }

    /// Changes the marks of all these files, or of none, and returns their images in the same order.
    ///
    /// A file in a source that is new or has changed is read first, as a scan would read it.
    pub async fn mark_files(&self, files: &[PathBuf], change: &MarksChange) -> Result<Vec<ImageId>> {
        change.check()?;
        self.bring_up_to_date(files.to_vec()).await?;

        let _lease = self.jobs.lease()?;
        let (mut images, mut refused) = (Vec::new(), Vec::new());
        for file in files {
            match self.image_at(file).await? {
                Some(id) => images.push(id),
                None if file.exists() => refused.push((file.clone(), Error::NotListed)),
                None => refused.push((file.clone(), Error::FileMissing)),
            }
        }
        refused.extend(self.hash_all(&images).await?.failed.into_iter().map(|(file, error)| (file.full_path, error)));
        if !refused.is_empty() {
            return Err(Error::NotMarked(refused));
        }
        self.library.mark(&images, change).await?;
        Ok(images)
    }

    /// Reads those of `files` that are new or have changed, and says whether any has to rest first.
    pub(super) async fn bring_up_to_date(&self, mut files: Vec<PathBuf>) -> Result<bool> {
        // A survey would walk a folder, and could take an absent file for a sign that its drive is away.
        let files: Vec<PathBuf> = blocking(move || {
            files.retain(|file| fs::symlink_metadata(file).is_ok_and(|found| found.is_file()));
            files.iter().map(|file| as_recorded(file)).collect()
        })
        .await?;
        let (progress, mut is_unsettled) = (Progress::quiet(self), false);
        for source in self.library.sources().await? {
            let paths =
                Vec::from_iter(files.iter().filter_map(|file| Some(file.strip_prefix(&source.path).ok()?.into())));
            if paths.is_empty() {
                continue;
            }
            let survey = self.survey(&source, paths, &progress).await?.without_retries();
            if survey.has_changes() {
                is_unsettled |= !self.apply(&source, survey, &progress).await?.unsettled.is_empty();
            }
        }
        Ok(is_unsettled)
    }
}
