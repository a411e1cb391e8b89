//! From a file to its size and its named strings. Nothing here knows what the strings mean.

mod gif;
mod jpeg;
mod png;
mod source;
mod webp;

use std::io;

pub use source::Source;

use super::Damage;
use crate::Format;

/// Finds the strings with these `names`, which are matched in any case.
pub fn read(source: &mut Source<'_>, names: &'static [&'static str]) -> io::Result<Contents> {
    let head = source.up_to(0, 64)?;
    let mut contents = Contents { format: Format::from_magic(head), names, ..Contents::default() };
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

/// What was found, up to any damage.
#[derive(Default)]
pub struct Contents {
    pub format: Option<Format>,
    /// Width and height.
    pub size: Option<(u32, u32)>,
    pub damage: Option<Damage>,
    pub warnings: Vec<String>,
    names: &'static [&'static str],
    /// The first string of each name; `None` if it was there but could not be read.
    strings: Vec<(&'static str, Option<Vec<u8>>)>,
    is_on_its_side: bool,
}

impl Contents {
    /// Removes and returns a string.
    pub fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        let index = self.strings.iter().position(|(found, _)| *found == name)?;
        self.strings.swap_remove(index).1
    }

    /// Whether the file has this string in a state that could not be read.
    pub fn is_unreadable(&self, name: &str) -> bool {
        self.strings.iter().any(|(found, text)| *found == name && text.is_none())
    }

    /// The name to keep a string under, if it is wanted and is the first of that name.
    fn wants(&self, key: &[u8]) -> Option<&'static str> {
        let name = *self.names.iter().find(|name| key.eq_ignore_ascii_case(name.as_bytes()))?;
        self.strings.iter().all(|(found, _)| *found != name).then_some(name)
    }

    fn has_every_string(&self) -> bool {
        self.strings.len() == self.names.len()
    }

    fn set_size(&mut self, width: u32, height: u32) -> Result<(), Stop> {
        if width == 0 || height == 0 {
            return Err(Damage::Malformed.into());
        }
        self.size.get_or_insert((width, height));
        Ok(())
    }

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
