use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::original::{self, Original};
use super::store::Store;
use super::{
    Clip, ContentHash, Ffmpeg, FrameExtractor, NoFrame, PictureRenderer, Renderer, Settings, Undecodable, render,
};

const REMEMBERED_FAILURES: usize = 4096;

/// A folder with one preview for each content.
///
/// Its methods block, and are meant to be called from many threads at once.
pub struct Cache {
    store: Store,
    settings: Settings,
    renderer: Arc<dyn Renderer>,
    extractor: Arc<dyn FrameExtractor>,
    is_stopped: AtomicBool,
    attempts: Mutex<Attempts>,
}

/// What [`Cache::ensure`] learnt about a file.
#[derive(Clone, Debug)]
pub struct Ensured {
    /// The hash of the bytes that were read.
    pub hash: ContentHash,
    /// Whether those bytes have a preview now.
    pub outcome: Outcome,
}

/// Whether a content has a preview, and if not, why.
#[derive(Debug)]
pub enum Outcome {
    /// The preview was written by this call, or by one that it waited for.
    Made {
        /// See [`Rendered::perceptual_hash`](super::Rendered::perceptual_hash).
        perceptual_hash: u64,
        /// See [`Rendered::pixel_digest`](super::Rendered::pixel_digest).
        pixel_digest: u64,
    },
    /// The preview was there already.
    Existing,
    /// The content is damaged, too large or in no supported format. It is not decoded again.
    Undecodable(Undecodable),
    /// The content needs a frame: see [`Cache::ensure_frame`]. From there, it means that there is no extractor.
    NotAPicture,
    /// Extracting a frame was cut short, for the reason given. The next call tries again.
    Interrupted(String),
    /// The preview could not be saved. The next call tries again.
    NotWritten(io::Error),
}

/// Attempts that are running, and the latest that found their content undecodable.
#[derive(Default)]
struct Attempts {
    by_content: HashMap<ContentHash, Arc<OnceLock<Outcome>>>,
    failed_oldest_first: VecDeque<ContentHash>,
}

impl Cache {
    /// A cache in `folder`, which is created with the first preview.
    pub fn new(folder: PathBuf, settings: Settings) -> Self {
        Self {
            store: Store { folder },
            settings,
            renderer: Arc::new(PictureRenderer),
            extractor: Arc::new(Ffmpeg::default()),
            is_stopped: AtomicBool::new(false),
            attempts: Mutex::default(),
        }
    }

    /// Replaces the [`PictureRenderer`]. A renderer is given only files that start like a picture.
    #[must_use]
    pub fn with_renderer(self, renderer: Arc<dyn Renderer>) -> Self {
        Self { renderer, ..self }
    }

    /// Replaces [`Ffmpeg`].
    #[must_use]
    pub fn with_extractor(self, extractor: Arc<dyn FrameExtractor>) -> Self {
        Self { extractor, ..self }
    }

    /// Where a content's preview is, or will be: `<folder>/<first two digits>/<hash>.webp`.
    pub fn path(&self, hash: &ContentHash) -> PathBuf {
        self.store.path(hash)
    }

    /// Whether a content has a preview that can be served.
    pub fn contains(&self, hash: &ContentHash) -> bool {
        self.store.contains(hash)
    }

    /// Reads `file` once from its start, hashes it, and makes its preview unless that exists or
    /// the content is known to be undecodable. Simultaneous calls for one content share the work.
    ///
    /// # Errors
    ///
    /// Only if `file` cannot be read.
    pub fn ensure(&self, file: &File) -> io::Result<Ensured> {
        let (hash, original) = original::read(file)?;
        let outcome = match &original {
            Original::Picture { bytes, .. } => self.make_once(hash, || self.make(&hash, bytes)),
            Original::Clip => Outcome::NotAPicture,
            Original::Refused(cause) => Outcome::Undecodable(cause.clone()),
        };
        Ok(Ensured { hash, outcome })
    }

    /// Makes the preview of a video or a sound whose hash is known, unless that exists or the
    /// content is known to be undecodable. Simultaneous calls for one content share the work.
    ///
    /// The extractor opens the file by its path, so the frame is kept only if `is_unchanged`
    /// then confirms that the path still holds the bytes that were hashed.
    pub fn ensure_frame(&self, hash: ContentHash, clip: &Clip<'_>, is_unchanged: impl FnOnce() -> bool) -> Outcome {
        self.make_once(hash, || {
            if !self.can_extract_frames() {
                return Outcome::NotAPicture;
            }
            match self.extractor.extract(clip, self.settings.edge, &self.is_stopped) {
                _ if !is_unchanged() => Outcome::Interrupted("the file changed while it was read".into()),
                Ok(frame) => self.make(&hash, &frame),
                Err(NoFrame::Unavailable) => Outcome::NotAPicture,
                Err(NoFrame::Interrupted(cause)) => Outcome::Interrupted(cause),
                Err(NoFrame::Undecodable(cause)) => Outcome::Undecodable(cause),
            }
        })
    }

    /// Whether [`Cache::ensure_frame`] has an extractor to use.
    pub fn can_extract_frames(&self) -> bool {
        !self.is_stopped.load(Ordering::Relaxed) && self.extractor.is_available(&self.is_stopped)
    }

    /// Ends the extractions in progress, and lets no other start. It does not wait for them.
    pub fn stop_extracting(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// The perceptual hash of a stored preview. It is within a few bits of the one reported when
    /// the preview was made.
    pub fn perceptual_hash(&self, hash: &ContentHash) -> io::Result<u64> {
        render::perceptual_hash_of(&fs::read(self.path(hash))?)
            .map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
    }

    /// Removes the temporary files that killed writers left two minutes ago or more, and returns
    /// how many there were.
    pub fn sweep_temporary_files(&self) -> io::Result<usize> {
        self.store.sweep()
    }

    fn make_once(&self, hash: ContentHash, make: impl FnOnce() -> Outcome) -> Outcome {
        let attempt = Arc::clone(self.attempts().by_content.entry(hash).or_default());
        let outcome = attempt.get_or_init(|| {
            let outcome = if self.contains(&hash) { Outcome::Existing } else { make() };
            self.attempts().finish(hash, &outcome);
            outcome
        });
        outcome.clone()
    }

    fn make(&self, hash: &ContentHash, bytes: &[u8]) -> Outcome {
        let rendered = panic::catch_unwind(AssertUnwindSafe(|| self.renderer.render(bytes, &self.settings)))
            .unwrap_or_else(|_| Err(Undecodable("the decoder crashed on this picture".into())));
        match rendered {
            Ok(rendered) => match self.store.write(hash, &rendered.webp) {
                Ok(()) => {
                    Outcome::Made { perceptual_hash: rendered.perceptual_hash, pixel_digest: rendered.pixel_digest }
                }
                Err(error) => Outcome::NotWritten(error),
            },
            Err(cause) => Outcome::Undecodable(cause),
        }
    }

    fn attempts(&self) -> MutexGuard<'_, Attempts> {
        self.attempts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Attempts {
    fn finish(&mut self, hash: ContentHash, outcome: &Outcome) {
        let forgotten = if let Outcome::Undecodable(_) = outcome {
            self.failed_oldest_first.push_back(hash);
            let is_full = self.failed_oldest_first.len() > REMEMBERED_FAILURES;
            self.failed_oldest_first.pop_front_if(|_| is_full)
        } else {
            Some(hash)
        };
        if let Some(hash) = forgotten {
            self.by_content.remove(&hash);
        }
    }
}

impl Clone for Outcome {
    fn clone(&self) -> Self {
        match self {
            &Self::Made { perceptual_hash, pixel_digest } => Self::Made { perceptual_hash, pixel_digest },
            Self::Existing => Self::Existing,
            Self::Undecodable(cause) => Self::Undecodable(cause.clone()),
            Self::NotAPicture => Self::NotAPicture,
            Self::Interrupted(cause) => Self::Interrupted(cause.clone()),
            Self::NotWritten(error) => Self::NotWritten(io::Error::new(error.kind(), error.to_string())),
        }
    }
}
