//! WebP: a walk over the RIFF chunks.

use super::{Contents, Damage, Source, Stop};

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let end = 8 + u64::from(u32::from_le_bytes(source.array(4)?));
    let mut at = 12;
    while at + 8 <= end {
        let kind: [u8; 4] = source.array(at)?;
        let length = u64::from(u32::from_le_bytes(source.array(at + 4)?));
        let body = at + 8;
        let mut bits = |offset, count: u32| {
            source.array(body + offset).map(|bytes| u32::from_le_bytes(bytes) & (u32::MAX >> (32 - count)))
        };
        match &kind {
            b"VP8X" => contents.set_size(bits(4, 24)? + 1, (bits(6, 32)? >> 8) + 1)?,
            b"VP8L" => contents.set_size(bits(1, 14)? + 1, (bits(1, 28)? >> 14) + 1)?,
            b"VP8 " => contents.set_size(bits(6, 14)?, bits(6, 30)? >> 16)?,
            b"EXIF" => contents.read_exif(source, body, length)?,
            _ => {}
        }
        at = body + length.next_multiple_of(2);
    }
    match contents.size {
        _ if source.size() < end => Err(Damage::Truncated.into()),
        None => Err(Damage::Malformed.into()),
        Some(_) => Ok(()),
    }
}
