//! WebP: a walk over the RIFF chunks.

use std::ops::Range;

use super::{Contents, Damage, Source, Stop, exif};

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let end = riff_chunk(source, 0)?.1.end;
    let (mut at, mut frames, mut milliseconds) = (12, 0_u64, 0_u64);
    while at + 8 <= end {
        let (kind, body) = riff_chunk(source, at)?;
        let length = body.end - body.start;
        let mut bits = |offset, count: u32| {
            source.array(body.start + offset).map(|bytes| u32::from_le_bytes(bytes) & (u32::MAX >> (32 - count)))
        };
        match &kind {
            b"VP8X" => contents.set_size(bits(4, 24)? + 1, (bits(6, 32)? >> 8) + 1)?,
            b"VP8L" => contents.set_size(bits(1, 14)? + 1, (bits(1, 28)? >> 14) + 1)?,
            b"VP8 " => contents.set_size(bits(6, 14)?, bits(6, 30)? >> 16)?,
            b"ANMF" => (frames, milliseconds) = (frames + 1, milliseconds + u64::from(bits(12, 24)?)),
            b"EXIF" => exif::read_at(source, contents, body.start, length)?,
            b"XMP " => contents.offer_at(b"xmp", source, body.start, length)?,
            _ => {}
        }
        contents.has_exact_pixels |= matches!(&kind, b"VP8L" | b"ALPH");
        at = body.end.next_multiple_of(2);
    }
    if frames > 1 {
        contents.set_seconds(milliseconds as f64 / 1000.0);
    }
    match contents.size {
        _ if source.size() < end => Err(Damage::Truncated.into()),
        None => Err(Damage::Malformed.into()),
        Some(_) => Ok(()),
    }
}

/// The kind of the chunk at `at`, and where its body lies.
pub fn riff_chunk(source: &mut Source<'_>, at: u64) -> Result<([u8; 4], Range<u64>), Stop> {
    let kind = source.array(at)?;
    Ok((kind, at + 8..at + 8 + u64::from(u32::from_le_bytes(source.array(at + 4)?))))
}
