//! JPEG: the segments before the first scan, and the marker that ends the picture.

use super::{Contents, Damage, EXIF_LABEL, Source, Stop};

const END_OF_IMAGE: &[u8] = b"\xff\xd9";

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let mut at = 2;
    loop {
        let [lead, marker, high, low] = source.array(at)?;
        // Decoders skip fill bytes and stray ones between segments.
        if lead != 0xff || matches!(marker, 0x00 | 0x01 | 0xd0..=0xd8 | 0xff) {
            at += 1;
            continue;
        }
        let body = at + 4;
        let length = u64::from(u16::from_be_bytes([high, low])).saturating_sub(2);
        match marker {
            0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => {
                let height = u16::from_be_bytes(source.array(body + 1)?);
                let width = u16::from_be_bytes(source.array(body + 3)?);
                contents.set_size(width.into(), height.into())?;
            }
            0xe1 if source.up_to(body, EXIF_LABEL.len())? == EXIF_LABEL => {
                contents.read_exif(source, body, length)?;
            }
            0xda if contents.size.is_some() => return find_end(source, body + length),
            0xd9 | 0xda => return Err(Damage::Malformed.into()),
            _ => {}
        }
        at = body + length;
    }
}

/// Looks for the end marker, which cannot occur in coded pixels. Cameras append data after it.
fn find_end(source: &mut Source<'_>, mut at: u64) -> Result<(), Stop> {
    if source.ends_with(END_OF_IMAGE)? {
        return Ok(());
    }
    loop {
        let block = source.up_to(at, 64 << 10)?;
        if block.len() < END_OF_IMAGE.len() {
            return Err(Damage::Truncated.into());
        }
        if block.windows(2).any(|pair| pair == END_OF_IMAGE) {
            return Ok(());
        }
        at += block.len() as u64 - 1;
    }
}
