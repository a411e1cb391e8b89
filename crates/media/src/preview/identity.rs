//! What tells one file, and one picture, from all others.

use std::fs::File;
use std::io;
use std::panic::catch_unwind;

use xxhash_rust::xxh3::Xxh3;

use super::original::{self, Original};
use super::picture::{Layout, Picture};
use super::{ContentHash, render};

/// Reads a file once for its hash and, if it decodes, the [`pixel_digest`](super::Rendered::pixel_digest)
/// that its preview would report. No preview is made.
pub fn identify(file: &File) -> io::Result<(ContentHash, Option<u64>)> {
    let (hash, original) = original::read(file)?;
    let Original::Picture { bytes, .. } = &original else { return Ok((hash, None)) };
    Ok((hash, catch_unwind(|| render::pixel_digest_of(bytes).ok()).ok().flatten()))
}

pub(super) fn pixel_digest(picture: &Picture) -> u64 {
    let mut hasher = Xxh3::with_seed(u64::from(picture.size.width) << 32 | u64::from(picture.size.height));
    if picture.layout == Layout::Rgb || picture.has_transparency() {
        hasher.update(&picture.samples);
    } else {
        // An optimiser drops an alpha channel that hides nothing, and the pixels are the same.
        let mut colours = vec![[0; 3]; picture.size.width as usize];
        for row in picture.samples.chunks(picture.row_bytes()) {
            for (colour, &[red, green, blue, _]) in colours.iter_mut().zip(row.as_chunks().0) {
                *colour = [red, green, blue];
            }
            hasher.update(colours.as_flattened());
        }
    }
    hasher.digest()
}
