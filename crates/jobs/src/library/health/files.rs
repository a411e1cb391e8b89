//! Comparing records with what is on the disk now.

use std::fs;
use std::sync::Arc;

use promptarium_db_core::{Check, ImageId, Place, Search, Source};
use promptarium_media::preview::ContentHash;

use crate::library::error::is_gone;
use crate::library::scan::Progress;
use crate::library::workers::blocking;
use crate::{Engine, Result};

/// How many records are looked up at a time.
const BATCH: usize = 4096;

/// Which of a source's files are gone. The health check and maintenance both go by this, so their counts agree.
#[derive(Clone, Debug, Default)]
pub struct SourceFiles {
    /// False if its drive seems to be away. Then nothing is known of its files.
    pub available: bool,
    /// The records, listed or missing, whose files are surely gone.
    pub missing: Vec<Place>,
    /// How many files and folders could not be looked at.
    pub unreadable: u64,
}

impl Engine {
    /// Looks for a source's files as a scan does, but opens none and records nothing.
    pub async fn source_files(&self, source: &Source) -> Result<SourceFiles> {
        let survey = self.survey(source, vec!["".into()], &Progress::quiet(self)).await?;
        let mut files = SourceFiles { available: survey.is_online, missing: Vec::new(), unreadable: survey.failed };
        if !files.available {
            return Ok(files);
        }
        for gone in survey.gone.chunks(BATCH) {
            files.missing.extend(self.library.places(gone).await?);
        }
        if source.missing > 0 {
            for ids in self.library.matching_ids(&Search::new("is:missing"), None).await?.chunks(BATCH) {
                let (mut places, source) = (self.library.places(ids).await?, source.id);
                let still_gone = blocking(move || {
                    let gone =
                        |place: &Place| fs::symlink_metadata(place.full_path()).is_err_and(|error| is_gone(&error));
                    places.retain(|place| place.source == source && gone(place));
                    Ok(places)
                });
                files.missing.extend(still_gone.await?);
            }
        }
        // A scan may have marked some missing between the two looks.
        files.missing.sort_unstable_by_key(|place| place.id);
        files.missing.dedup_by_key(|place| place.id);
        Ok(files)
    }

    pub(super) async fn check_files(&self, check: &mut Check) -> Result<()> {
        let mut advice = Vec::new();
        for source in self.library.sources().await? {
            let (name, files) = (source.name(), self.source_files(&source).await?);
            let paths = files.missing.iter().map(|place| format!("{name}/{}", place.shown_path));
            check.add_all(&format!("files missing from {name}"), paths);
            if !files.available {
                check.miss();
                advice.push(format!(
                    "The source {name} is offline, so it was not checked: connect its drive, or relocate it."
                ));
            } else if files.unreadable > 0 {
                check.miss();
                advice.push(format!("Part of the source {name} cannot be read: a scan's report names it."));
            }
        }
        if !check.findings.is_empty() {
            advice.push("Put the files back, or remove their records under Maintenance; their marks stay.".into());
        }
        check.advice = (!advice.is_empty()).then(|| advice.join(" "));
        Ok(())
    }

    pub(super) async fn check_previews(&self, check: &mut Check) -> Result<()> {
        let lost = self.lost_previews().await?;
        let examples = self.library.places(&lost[..lost.len().min(promptarium_db_core::EXAMPLES_KEPT)]).await?;
        check.add("previews that are gone", lost.len() as u64, examples.into_iter().map(|place| place.shown_path));
        Ok(())
    }

    /// An image for each preview that is on record as made, and is not there.
    pub(super) async fn lost_previews(&self) -> Result<Vec<ImageId>> {
        // Under a cap, previews are meant to go.
        if self.settings().previews.cap_mb > 0 {
            return Ok(Vec::new());
        }
        let (mut lost, mut after) = (Vec::new(), ImageId(0));
        loop {
            let (mut page, cache) = (self.library.made_previews(after).await?, Arc::clone(&self.previews));
            let Some(&(last, _)) = page.last() else { return Ok(lost) };
            after = last;
            let gone = blocking(move || {
                page.retain(|(_, hash)| !cache.contains(&ContentHash(hash.0)));
                Ok(page)
            });
            lost.extend(gone.await?.into_iter().map(|(id, _)| id));
        }
    }
}
