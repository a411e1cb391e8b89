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
        let (made, failed) = self.preview_images(&images, &Progress::of(job.clone(), self)).await?;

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

    /// Returns how many previews were made, and how many files failed.
    pub(super) async fn preview_images(&self, images: &[ImageId], progress: &Progress) -> Result<(u64, u64)> {
        let (mut made, mut failed) = (0, 0);
        let mut unqueued = images.chunks(BATCH);
        let mut workers = Workers::new(self.threads)?;
        while !progress.is_cancelled() {
            if workers.pending() < BATCH {
                let Some(ids) = unqueued.next().or((workers.pending() > 0).then_some(&[])) else { break };
                for image in self.library.image_files(ids).await? {
                    let cache = Arc::clone(&self.previews);
                    workers.push_back(move || {
                        let is_done = image.content.is_some_and(|content| has_preview(&cache, content));
                        ((!is_done).then(|| read_in_full(&cache, &image)), image)
                    });
                }
            }

            let mut batch = Vec::new();
            workers.begin_batch();
            for _ in 0..BATCH {
                let Some((result, image)) = workers.next_in_batch().await? else { break };
                let outcome =
                    result.transpose().map(|read| read.map(|(hashed, outcome)| (batch.push(hashed), outcome).1));
                let fault = match outcome {
                    Ok(Some(Outcome::Made { .. })) => {
                        made += 1;
                        progress.done("generated", 1);
                        continue;
                    }
                    // The watcher or the next scan accounts for a file that changed.
                    Ok(None | Some(Outcome::Existing | Outcome::NotAPicture))
                    | Err(Error::FileChanged | Error::FileMissing) => {
                        progress.done("skipped", 1);
                        continue;
                    }
                    Ok(Some(Outcome::NotWritten(error))) if error.kind() == ErrorKind::StorageFull => {
                        return Err(Error::PreviewNotSaved(error));
                    }
                    Ok(Some(Outcome::NotWritten(error))) => Error::PreviewNotSaved(error),
                    Ok(Some(Outcome::Undecodable(cause))) => Error::NoPreview(cause.0),
                    Err(error) => error,
                };
                failed += 1;
                progress.advance(1);
                progress.row("errors", image.source, image.path, fault.to_string());
            }
            self.record_contents(&batch).await?;
        }
        Ok((made, failed))
    }

    async fn record_contents(&self, hashed: &[HashedImage]) -> Result<()> {
        // No pass means a shutdown, when exclusive work cannot start, so what was done can still be kept.
        let _pass = self.jobs.pass_gate().await;
        Ok(self.library.record_contents(hashed).await?)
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
