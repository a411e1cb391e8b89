//! GIF: the screen size, and the trailer that ends the file.

use super::{Contents, Damage, Source, Stop};

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let width = u16::from_le_bytes(source.array(6)?);
    let height = u16::from_le_bytes(source.array(8)?);
    contents.set_size(width.into(), height.into())?;
    let mut at = 13 + palette_length(source.array(10)?);
    // Walking the blocks means reading the whole file, so the usual ending is taken on trust.
    if source.size() > at && source.ends_with(b"\0;")? {
        return Ok(());
    }
    loop {
        at += match source.array(at)? {
            [b';'] => return Ok(()),
            [b'!'] => 2,
            [b','] => 11 + palette_length(source.array(at + 9)?),
            _ => return Err(Damage::Malformed.into()),
        };
        while let [length @ 1..=255] = source.array(at)? {
            at += 1 + u64::from(length);
        }
        at += 1;
    }
}

fn palette_length([flags]: [u8; 1]) -> u64 {
    if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) }
}
