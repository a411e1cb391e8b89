//! The second pass: reading each file once, in full, for its hash and its preview.

mod census;
mod read;
mod upkeep;
mod view;

use std::io::ErrorKind;
use std::sync::Arc;

use promptarium_db_core::{HashedImage, ImageFile, ImageId};
use promptarium_media::preview::{Outcome, Redo, Undecodable};

pub(super) use self::census::Measured;
pub use self::census::{PreviewAmount, PreviewStatus};
pub(super) use self::read::clip_format;
use self::read::{TIMED_OUT, Urgency, is_settled, read_in_full};
pub use self::upkeep::Upkeep;
pub use self::view::Preview;
pub(super) use self::view::TURN_SHARES;
use self::view::no_extractor;
use super::scan::{Progress, counted};
use super::workers::{Throttle, Workers};
use super::{Engine, Error, Result};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary, OnConflict};

/// How many files are looked up, queued and written at a time.
const BATCH: usize = 512;

/// Which images a previews job looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreviewScope {
    /// Those that have no hash or preview on record.
    New,
    /// Also those whose preview has gone from the cache, as far as its cap allows, and clips that timed out.
    All,
}

impl Engine {
    /// Starts or queues the job that hashes files and makes their previews, newest first.
    pub async fn make_previews(&self, scope: PreviewScope) -> Result<JobSummary> {
        let spec = JobSpec::new("previews", "Make previews", Admission::Background)
            .cancellable()
            .groups(&["generated", "skipped", "errors"])
            .scope(if scope == PreviewScope::All { "all" } else { "new" })
            .on_conflict(OnConflict::Queue);
        let engine = self.clone();
        Ok(self.jobs.start(spec, move |job| async move { Ok(engine.run_previews(scope, job).await?) }).await?)
    }

    /// The images that a previews job has work for. Those that only wait for a frame come last, if it can be had.
    pub(super) async fn images_to_preview(&self, scope: PreviewScope) -> Result<Vec<ImageId>> {
        let mut images = self.library.images_to_preview(scope == PreviewScope::All).await?;
        let waiting = self.library.images_awaiting_frames().await?;
        if !waiting.is_empty() && self.can_extract_frames().await? {
            images.extend(waiting);
        }
        Ok(images)
    }

    async fn can_extract_frames(&self) -> Result<bool> {
        self.in_cache(|cache| Ok(cache.can_extract_frames())).await
    }

    async fn run_previews(&self, scope: PreviewScope, job: JobContext) -> Result<String> {
        let images = self.images_to_preview(scope).await?;
        job.set_total(images.len() as u64);
        job.status("Making previews");
        let Tally { made, failed, .. } = self.preview_images(&images, &Progress::of(job.clone(), self)).await?;

        let mut line = match (made, job.is_cancelled()) {
            (0, false) => "There were no previews to make.".to_owned(),
            (_, false) => format!("Made {}.", counted(made, "preview")),
            (_, true) => format!("Cancelled after {}. The rest are made as they are viewed.", counted(made, "preview")),
        };
        if failed > 0 {
            line += &format!(" {} failed; see the errors.", counted(failed, "file"));
        }
        if !job.is_cancelled() {
            let waiting = self.library.images_awaiting_frames().await?.len() as u64;
            if waiting > 0 && !self.can_extract_frames().await? {
                line += &format!(" Install ffmpeg to preview {} of video or sound.", counted(waiting, "file"));
            }
        }
        Ok(line)
    }

    /// Reads the images on background threads, and records their contents a batch at a time.
    pub(super) async fn preview_images(&self, images: &[ImageId], progress: &Progress) -> Result<Tally> {
        self.preview_images_anew(images, Redo::Nothing, progress).await
    }

    async fn preview_images_anew(&self, images: &[ImageId], redo: Redo, progress: &Progress) -> Result<Tally> {
        let pass =
            Arc::new(Pass { redo, throttle: Throttle::default(), refill_until: self.refill_limit(progress).await? });
        let mut tally = Tally::default();
        let mut unqueued = images.chunks(BATCH);
        let mut workers = Workers::new(self.cores)?;
        while (workers.pending() > 0 || unqueued.len() > 0) && !progress.is_cancelled() {
            if workers.pending() < BATCH
                && let Some(ids) = unqueued.next()
            {
                self.queue(ids, &pass, &mut workers).await?;
            }

            let mut batch = Vec::new();
            workers.begin_batch();
            for _ in 0..BATCH {
                let Some((image, read)) = workers.next_in_batch().await? else { break };
                match read {
                    Ok(Some((_, Outcome::NotAPicture))) if redo != Redo::Nothing => {
                        tally.fail(image, &no_extractor(), progress);
                    }
                    Ok(Some((hashed, outcome))) => {
                        batch.push(hashed);
                        tally.count(image, outcome, progress)?;
                    }
                    // The watcher or the next scan accounts for a file that changed.
                    Err(Error::FileChanged | Error::FileMissing) => {
                        tally.absent += 1;
                        progress.done("skipped", 1);
                    }
                    Ok(None) => progress.done("skipped", 1),
                    Err(error) => tally.fail(image, &error, progress),
                }
            }
            self.record_contents(&batch).await?;
            self.keep_previews_under_cap().await?;
        }
        Ok(tally)
    }

    /// The count of bytes written at which a pass stops making evicted previews, which would only evict others.
    async fn refill_limit(&self, progress: &Progress) -> Result<u64> {
        // The watcher's files are new, and it must not walk the cache for each.
        let room = if progress.is_job() { self.room_for_previews().await? } else { None };
        Ok(room.map_or(u64::MAX, |room| self.previews.store().written() + room))
    }

    async fn queue(&self, ids: &[ImageId], pass: &Arc<Pass>, workers: &mut Workers<Attempt>) -> Result<()> {
        let shared = Arc::new(self.clone());
        for image in self.library.image_files(ids).await? {
            // Cancelled work leaves its last files running, and the token has `close` wait for them.
            let (engine, pass, token) = (Arc::clone(&shared), Arc::clone(pass), self.tasks.token());
            workers.push_back(move || {
                let (_in_hand, _turn) = (token, pass.throttle.turn(|| engine.threads()));
                let cache = &engine.previews;
                let refills = cache.store().written() < pass.refill_until;
                let is_done = pass.redo == Redo::Nothing
                    && image.content.is_some_and(|content| is_settled(cache, content, refills));
                let read = (!is_done).then(|| read_in_full(cache, &image, Urgency::Background, pass.redo)).transpose();
                (image, read)
            });
        }
        Ok(())
    }

    async fn record_contents(&self, hashed: &[HashedImage]) -> Result<()> {
        // No pass means a shutdown, when exclusive work cannot start, so what was done can still be kept.
        let _pass = self.jobs.pass_gate().await;
        Ok(self.library.record_contents(hashed).await?)
    }
}

/// What the threads of one pass share.
struct Pass {
    redo: Redo,
    throttle: Throttle,
    refill_until: u64,
}

/// An image, and what reading it gave. There is nothing if it had its preview already.
type Attempt = (ImageFile, Result<Option<(HashedImage, Outcome)>>);

/// How many previews were made, and how many files failed.
#[derive(Default)]
pub(super) struct Tally {
    made: u64,
    failed: u64,
    /// Files that were gone or changed.
    absent: u64,
}

impl Tally {
    /// A full disk is an error of the whole pass, since every other file would fail too.
    fn count(&mut self, image: ImageFile, outcome: Outcome, progress: &Progress) -> Result<()> {
        match outcome {
            Outcome::Made { .. } => {
                self.made += 1;
                progress.done("generated", 1);
            }
            Outcome::Existing | Outcome::NotAPicture => progress.done("skipped", 1),
            Outcome::Undecodable(Undecodable(cause)) | Outcome::Interrupted(cause) => {
                self.fail(image, &Error::NoPreview(cause), progress);
            }
            Outcome::TimedOut => self.fail(image, &Error::NoPreview(TIMED_OUT.into()), progress),
            Outcome::NotWritten(error) if error.kind() == ErrorKind::StorageFull => {
                return Err(Error::PreviewNotSaved(error));
            }
            Outcome::NotWritten(error) => self.fail(image, &Error::PreviewNotSaved(error), progress),
        }
        Ok(())
    }

    fn fail(&mut self, image: ImageFile, error: &Error, progress: &Progress) {
        self.failed += 1;
        progress.advance(1);
        progress.row("errors", image.source, image.path, error.to_string());
    }
}
