//! Previews that someone is waiting to see.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use promptarium_db_core::{self as db, ImageFile, ImageId, PreviewState};
use promptarium_media::Kind;
use promptarium_media::preview::{ContentHash, Outcome, Undecodable, placeholder};

use super::read::{Urgency, clip_format, read_in_full};
use crate::library::workers::blocking;
use crate::library::{Engine, Error, Result};

/// A WebP file to show for an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preview {
    /// Its own preview.
    Made(Vec<u8>),
    /// What stands in for a video or a sound that has none. It must not be kept, since one may yet be made.
    Placeholder(&'static [u8]),
}

impl Engine {
    /// The file of an image's preview, made now if need be, ahead of background work.
    pub async fn preview(&self, id: ImageId) -> Result<PathBuf> {
        self.preview_of(self.image_file(id).await?).await
    }

    /// The bytes of [`Engine::preview`], or a placeholder if a video or a sound has none.
    pub async fn preview_or_placeholder(&self, id: ImageId) -> Result<Preview> {
        let image = self.image_file(id).await?;
        let kind = match image.kind {
            db::Kind::Picture => Kind::Picture,
            db::Kind::Video => Kind::Video,
            db::Kind::Audio => Kind::Audio,
        };
        let preview = self.preview_of(image).await;
        blocking(move || match preview {
            Ok(path) => fs::read(path).map(Preview::Made).map_err(Error::FileUnreadable),
            Err(error @ Error::NoPreview(_)) => placeholder(kind).map(Preview::Placeholder).ok_or(error),
            Err(error) => Err(error),
        })
        .await
    }

    async fn preview_of(&self, image: ImageFile) -> Result<PathBuf> {
        let known = image.content;
        if let Some(hash) = known.map(|content| ContentHash(content.sha256.0))
            && self.previews.contains(&hash)
        {
            return Ok(self.previews.path(&hash));
        }
        // A clip that failed is tried once more by each process, whose ffmpeg may know more codecs.
        if clip_format(&image).is_some() {
            if !self.can_extract_frames().await? {
                return Err(no_extractor());
            }
        } else if known.is_some_and(|content| content.preview == PreviewState::Undecodable) {
            return Err(Error::NoPreview("it cannot be decoded".into()));
        }

        let turn = Arc::clone(&self.preview_turns).acquire_owned().await;
        let (cache, in_hand) = (Arc::clone(&self.previews), self.tasks.token());
        let (hashed, outcome) = blocking(move || {
            let _held = (turn, in_hand);
            read_in_full(&cache, &image, Urgency::OnView)
        })
        .await?;
        if known != Some(hashed.content) {
            // The picture need not wait for the writer, which a scan may be keeping busy.
            let engine = self.clone();
            self.tasks.spawn(async move {
                if let Err(error) = engine.record_contents(&[hashed]).await {
                    tracing::warn!(%error, "cannot record a file's hash");
                }
            });
        }
        match outcome {
            Outcome::Made { .. } | Outcome::Existing => Ok(self.previews.path(&ContentHash(hashed.content.sha256.0))),
            Outcome::Undecodable(Undecodable(cause)) | Outcome::Interrupted(cause) => Err(Error::NoPreview(cause)),
            Outcome::NotAPicture => Err(no_extractor()),
            Outcome::NotWritten(error) => Err(Error::PreviewNotSaved(error)),
        }
    }
}

fn no_extractor() -> Error {
    Error::NoPreview("its format needs ffmpeg".into())
}
