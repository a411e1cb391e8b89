//! Hashing files ahead of the second pass, because marks and decisions belong to content.

use promptarium_db_core::{HashedImage, ImageFile, ImageId};
use rayon::prelude::*;

use super::workers::{Workers, blocking};
use super::{Engine, Error, Result, keeping, originals};

/// Which images are hashed now, oldest first, and why the others are not.
#[derive(Default)]
pub(super) struct Hashing {
    pub sound: Vec<ImageId>,
    pub failed: Vec<(ImageFile, Error)>,
}

impl Engine {
    /// Makes sure that an image is hashed and that no other bytes are at its path, for someone who is waiting.
    pub(super) async fn hash_one(&self, id: ImageId) -> Result<()> {
        let file = self.image_file(id).await?;
        let hashed = blocking(move || hash_if_need_be(&file)).await?;
        Ok(self.library.record_contents(hashed.as_slice()).await?)
    }

    /// The same for those of `ids` that exist, at low priority.
    pub(super) async fn hash_all(&self, ids: &[ImageId]) -> Result<Hashing> {
        let files = self.library.image_files(ids).await?;
        let hash = move || files.into_par_iter().rev().map(|file| (hash_if_need_be(&file), file)).collect::<Vec<_>>();
        let (mut hashing, mut hashed) = (Hashing::default(), Vec::new());
        for (outcome, file) in Workers::run(self.threads(), hash).await? {
            match outcome {
                Ok(new) => {
                    hashing.sound.push(file.id);
                    hashed.extend(new);
                }
                Err(error) => hashing.failed.push((file, error)),
            }
        }
        self.library.record_contents(&hashed).await?;
        Ok(hashing)
    }
}

/// A mark belongs to the bytes that were seen. Once those are hashed, their drive may be away or not answer.
fn hash_if_need_be(image: &ImageFile) -> Result<Option<HashedImage>> {
    let needs_pixels = keeping::lacks_pixel_digest(image);
    let file = match originals::open(image) {
        Ok(_) if image.content.is_some() && !needs_pixels => return Ok(None),
        Err(Error::FileMissing | Error::FileUnreadable(_)) if image.content.is_some() => return Ok(None),
        opened => opened?,
    };
    keeping::hash(&file, image, needs_pixels).map(Some)
}
