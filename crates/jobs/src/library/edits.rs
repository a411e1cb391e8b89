//! Changing the marks of any number of images, as a job.

use std::collections::{HashMap, HashSet};

use promptarium_db_core::{EditId, ImageId, MarksChange, Selection, Undone};

use super::scan::counted;
use super::{Engine, Result};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary, OnConflict, OutcomeRow};

const EDIT_KIND: &str = "mark";
/// How many files are hashed between two looks at whether to stop.
const HASHED_AT_A_TIME: usize = 32;

/// What an edit has done so far, in images.
#[derive(Default)]
struct Outcome {
    changed: u64,
    unchanged: u64,
    failed: u64,
}

impl Engine {
    /// Starts or queues the job that changes the marks of a selection, and returns it with the id that undoes it.
    ///
    /// It runs beside scans, and after earlier edits. Files that cannot be marked are named in its report.
    pub async fn edit_marks(&self, selection: &Selection, change: MarksChange) -> Result<(EditId, JobSummary)> {
        change.check()?;
        let _lease = self.jobs.lease()?;
        let images = self.library.selected(selection).await?;
        let edit = self.library.begin_edit().await?;
        let spec = JobSpec::new(EDIT_KIND, change.title(), Admission::Background)
            .cancellable()
            .groups(&["changed", "unchanged", "failed"])
            .scope(scope(edit))
            .on_conflict(OnConflict::Queue);
        let engine = self.clone();
        let work = move |job| async move { Ok(engine.run_edit(edit, &images, &change, &job).await?) };
        Ok((edit, self.jobs.start(spec, work).await?))
    }

    /// Undoes an edit, once its job has stopped: see [`Library::undo_edit`](promptarium_db_core::Library::undo_edit).
    pub async fn undo_edit(&self, edit: EditId) -> Result<Undone> {
        let is_its = |job: &JobSummary| job.kind == EDIT_KIND && job.scope == Some(scope(edit));
        if let Some(job) = self.jobs.list().await?.into_iter().find(is_its) {
            self.jobs.cancel(job.id);
            self.jobs.wait(job.id).await?;
        }
        let _lease = self.jobs.lease()?;
        Ok(self.library.undo_edit(edit).await?)
    }

    async fn run_edit(
        &self,
        edit: EditId,
        images: &[ImageId],
        change: &MarksChange,
        job: &JobContext,
    ) -> Result<String> {
        job.set_total(images.len() as u64);
        let mut outcome = Outcome::default();
        for batch in images.chunks(change.batch_size()) {
            let unhashed = self.library.images_to_hash(batch).await?;
            let Some(unreadable) = self.hash_for_edit(&unhashed, job).await? else { break };
            let Some(_pass) = self.jobs.pass_gate().await.filter(|_| !job.is_cancelled()) else { break };

            job.status("Marking");
            let ready = Vec::from_iter(batch.iter().copied().filter(|image| !unreadable.contains(image)));
            let marked = self.library.continue_edit(edit, &ready, change).await?;
            let refused = marked.refused.len();
            self.report_refused(marked.refused, job).await?;

            let unchanged = (ready.len() - refused) as u64 - marked.images;
            job.count("changed", marked.images);
            job.count("unchanged", unchanged);
            job.advance((batch.len() - unhashed.len()) as u64);
            outcome.changed += marked.images;
            outcome.unchanged += unchanged;
            outcome.failed += (unreadable.len() + refused) as u64;
        }
        Ok(outcome.last_line(job.is_cancelled()))
    }

    /// Reports and returns the images that cannot be hashed, or nothing if the job is to stop.
    async fn hash_for_edit(&self, images: &[ImageId], job: &JobContext) -> Result<Option<HashSet<ImageId>>> {
        let mut unreadable = HashSet::new();
        for images in images.chunks(HASHED_AT_A_TIME) {
            let Some(_pass) = self.jobs.pass_gate().await.filter(|_| !job.is_cancelled()) else { return Ok(None) };
            job.status("Hashing files");
            for (file, error) in self.hash_all(images).await?.failed {
                unreadable.insert(file.id);
                job.record(
                    "failed",
                    OutcomeRow { source_id: Some(file.source.0), path: file.path, detail: error.to_string() },
                );
            }
            job.advance(images.len() as u64);
        }
        Ok(Some(unreadable))
    }

    async fn report_refused(
        &self,
        refused: Vec<(ImageId, promptarium_db_core::Error)>,
        job: &JobContext,
    ) -> Result<()> {
        if refused.is_empty() {
            return Ok(());
        }
        let files = self.library.image_files(&Vec::from_iter(refused.iter().map(|(image, _)| *image))).await?;
        let mut files =
            HashMap::<_, _>::from_iter(files.into_iter().map(|file| (file.id, (Some(file.source.0), file.path))));
        for (image, error) in refused {
            let (source_id, path) = files.remove(&image).unwrap_or((None, format!("image {image}")));
            job.record("failed", OutcomeRow { source_id, path, detail: error.to_string() });
        }
        Ok(())
    }
}

impl Outcome {
    fn last_line(&self, is_cancelled: bool) -> String {
        let start = if is_cancelled { "Cancelled after changing" } else { "Changed" };
        let mut sentences = vec![format!("{start} {}.", counted(self.changed, "image"))];
        for (count, what) in [(self.unchanged, "needed no change"), (self.failed, "could not be marked")] {
            sentences.extend((count > 0).then(|| format!("{} {what}.", counted(count, "image"))));
        }
        sentences.join(" ")
    }
}

/// Tells the jobs of edits apart, so that a queued one never stands for another.
fn scope(edit: EditId) -> String {
    format!("edit {edit}")
}
