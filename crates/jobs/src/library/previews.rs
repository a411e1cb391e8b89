//! The second pass: reading each file once, in full, for its hash and its preview.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use promptarium_db_core::{Content, HashedImage, ImageFile, ImageId, PreviewState, Sha256};
use promptarium_media::preview::{Cache, ContentHash, Ensured, Outcome};

use super::scan::{Progress, counted};
use super::workers::{Workers, blocking};
use super::{Engine, Error, Result, originals};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary, OnConflict};

/// How many files are looked up, queued and written at a time.
const BATCH: usize = 512;

/// Which images a previews job looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreviewScope {
    /// Those that have no hash or preview on record.
    New,
    /// Also those whose preview has gone from the cache.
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

    /// The file of an image's preview, made now if need be, ahead of background work.
    pub async fn preview(&self, id: ImageId) -> Result<PathBuf> {
        let image = self.image_file(id).await?;
        match image.content {
            Some(Content { preview: PreviewState::Undecodable, .. }) => {
                return Err(Error::NoPreview("it cannot be decoded".into()));
            }
            Some(Content { preview: PreviewState::NotAPicture, .. }) => return Err(not_a_picture()),
            Some(Content { sha256: Sha256(hash), .. }) if self.previews.contains(&ContentHash(hash)) => {
                return Ok(self.previews.path(&ContentHash(hash)));
            }
            _ => {}
        }

        let turn = Arc::clone(&self.preview_turns).acquire_owned().await;
        let cache = Arc::clone(&self.previews);
        let (hashed, outcome) = blocking(move || {
            let _turn = turn;
            read_in_full(&cache, &image)
        })
        .await?;
        // The picture need not wait for the writer, which a scan may be keeping busy.
        let engine = self.clone();
        self.tasks.spawn(async move {
            if let Err(error) = engine.record_contents(&[hashed]).await {
                tracing::warn!(%error, "cannot record a file's hash");
            }
        });
        match outcome {
            Outcome::Made { .. } | Outcome::Existing => Ok(self.previews.path(&ContentHash(hashed.content.sha256.0))),
            Outcome::Undecodable(cause) => Err(Error::NoPreview(cause.0)),
            Outcome::NotAPicture => Err(not_a_picture()),
            Outcome::NotWritten(error) => Err(Error::PreviewNotSaved(error)),
        }
    }

    async fn run_previews(&self, scope: PreviewScope, job: JobContext) -> Result<String> {
        let images = self.library.images_to_preview(scope == PreviewScope::All).await?;
        job.set_total(images.len() as u64);
        job.status("Making previews");
        let Tally { made, failed } = self.preview_images(&images, &Progress::of(job.clone(), self)).await?;

        let mut line = match (made, job.is_cancelled()) {
            (0, false) => "There were no previews to make.".to_owned(),
            (_, false) => format!("Made {}.", counted(made, "preview")),
            (_, true) => format!("Cancelled after {}. The rest are made as they are viewed.", counted(made, "preview")),
        };
        if failed > 0 {
            line += &format!(" {} failed; see the errors.", counted(failed, "file"));
        }
        Ok(line)
    }

    /// Reads the images on background threads, and records their contents a batch at a time.
    pub(super) async fn preview_images(&self, images: &[ImageId], progress: &Progress) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut unqueued = images.chunks(BATCH);
        let mut workers = Workers::new(self.threads)?;
        while (workers.pending() > 0 || unqueued.len() > 0) && !progress.is_cancelled() {
            if workers.pending() < BATCH
                && let Some(ids) = unqueued.next()
            {
                self.queue(ids, &mut workers).await?;
            }

            let mut batch = Vec::new();
            workers.begin_batch();
            for _ in 0..BATCH {
                let Some((image, read)) = workers.next_in_batch().await? else { break };
                match read {
                    Ok(Some((hashed, outcome))) => {
                        batch.push(hashed);
                        tally.count(image, outcome, progress)?;
                    }
                    // The watcher or the next scan accounts for a file that changed.
                    Ok(None) | Err(Error::FileChanged | Error::FileMissing) => progress.done("skipped", 1),
                    Err(error) => tally.fail(image, &error, progress),
                }
            }
            self.record_contents(&batch).await?;
        }
        Ok(tally)
    }

    async fn queue(&self, ids: &[ImageId], workers: &mut Workers<Attempt>) -> Result<()> {
        for image in self.library.image_files(ids).await? {
            // Cancelled work leaves its last files running, and the token has `close` wait for them.
            let (cache, token) = (Arc::clone(&self.previews), self.tasks.token());
            workers.push_back(move || {
                let _in_hand = token;
                let is_done = image.content.is_some_and(|content| has_preview(&cache, content));
                let read = if is_done { Ok(None) } else { read_in_full(&cache, &image).map(Some) };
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

/// An image, and what reading it gave. There is nothing if it had its preview already.
type Attempt = (ImageFile, Result<Option<(HashedImage, Outcome)>>);

/// How many previews were made, and how many files failed.
#[derive(Default)]
pub(super) struct Tally {
    made: u64,
    failed: u64,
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
            Outcome::Undecodable(cause) => self.fail(image, &Error::NoPreview(cause.0), progress),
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

fn not_a_picture() -> Error {
    Error::NoPreview("it is not a picture".into())
}

fn has_preview(cache: &Cache, content: Content) -> bool {
    content.preview != PreviewState::Pending
        && (content.preview != PreviewState::Made || cache.contains(&ContentHash(content.sha256.0)))
}

fn read_in_full(cache: &Cache, image: &ImageFile) -> Result<(HashedImage, Outcome)> {
    let file = originals::open(image)?;
    let Ensured { hash, outcome } = cache.ensure(&file).map_err(Error::of_file)?;
    originals::confirm_unchanged(&file, image)?;
    let (preview, perceptual_hash) = match outcome {
        Outcome::Made { perceptual_hash } => (PreviewState::Made, Some(perceptual_hash)),
        // The process that made it may have died before it could record anything.
        Outcome::Existing => (PreviewState::Made, cache.perceptual_hash(&hash).ok()),
        Outcome::Undecodable(_) => (PreviewState::Undecodable, None),
        Outcome::NotAPicture => (PreviewState::NotAPicture, None),
        Outcome::NotWritten(_) => (PreviewState::Pending, None),
    };
    let content = Content { sha256: Sha256(hash.0), preview, perceptual_hash };
    Ok((HashedImage { id: image.id, stamp: image.stamp, content }, outcome))
}
