//! From a file to its size and its named strings. Nothing here knows what the strings mean.

#![allow(dead_code)]

mod contents;
mod gif;
mod jpeg;
mod png;
mod source;
mod webp;

use std::io;

pub use contents::{Contents, Wanted};
pub use source::Source;

use super::Damage;
use crate::Format;

/// Finds the strings that are `wanted`.
pub fn read(source: &mut Source<'_>, wanted: Wanted) -> io::Result<Contents> {
    let head = source.up_to(0, 64)?;
    let mut contents = Contents::new(Format::from_magic(head), wanted);
    let outcome = match contents.format {
        None => Err(unrecognised(head).into()),
        Some(Format::Png) => png::read(source, &mut contents),
        Some(Format::Jpeg) => jpeg::read(source, &mut contents),
        Some(Format::WebP) => webp::read(source, &mut contents),
        Some(Format::Gif) => gif::read(source, &mut contents),
        Some(_) => Ok(()),
    };
    match outcome {
        Ok(()) => {}
        Err(Stop::Damaged(damage)) => contents.damage = Some(damage),
        Err(Stop::Io(error)) => return Err(error),
    }
    if contents.is_on_its_side {
        contents.size = contents.size.map(|(width, height)| (height, width));
    }
    Ok(contents)
}

/// The data that is hidden in the lowest bits of a picture's pixels, after inflating.
pub fn stealth(_source: &mut Source<'_>, _contents: &Contents) -> io::Result<Option<Vec<u8>>> {
    Ok(None)
}

impl Contents {
    /// Reads the EXIF block of `length` bytes at `offset`. A broken one is ignored, as by viewers.
    fn read_exif(&mut self, source: &mut Source<'_>, offset: u64, length: u64) -> Result<(), Stop> {
        // The orientation comes first, and the rest can be large.
        let block = source.exactly(offset, length.min(1 << 16) as usize)?;
        let tiff = block.strip_prefix(EXIF_LABEL).unwrap_or(block).to_vec();
        let exif = exif::Reader::new().continue_on_error(true).read_raw(tiff);
        let orientation = exif
            .or_else(|error| error.distill_partial_result(drop))
            .ok()
            .and_then(|exif| exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0));
        self.is_on_its_side |= matches!(orientation, Some(5..=8));
        Ok(())
    }
}

const EXIF_LABEL: &[u8] = b"Exif\0\0";

/// Why the walk through a container ended early.
enum Stop {
    Damaged(Damage),
    Io(io::Error),
}

impl From<Damage> for Stop {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn unrecognised(head: &[u8]) -> Damage {
    let signatures = [png::SIGNATURE, b"\xff\xd8", b"GIF87", b"GIF89", b"RIFF"];
    let is_a_start = signatures.iter().any(|signature| signature.starts_with(head))
        || (head.len() < 12 && head.starts_with(b"RIFF"));
    match head {
        [] => Damage::Empty,
        _ if is_a_start => Damage::Truncated,
        _ => Damage::NotMedia,
    }
}
