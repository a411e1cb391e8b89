//! JPEG: the segments before the first scan, and the marker that ends the picture.

use super::text::trim_zeros;
use super::{Contents, Damage, Source, Stop, exif};
use crate::metadata::MAX_DOCUMENT_BYTES;

const END_OF_IMAGE: &[u8] = b"\xff\xd9";
const XMP_LABEL: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const EXTENDED_XMP_LABEL: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
/// A digest, the full length and this part's offset follow the label of extended XMP.
const EXTENDED_XMP_HEADER: usize = 40;
/// A segment holds 65,533 bytes at most. Writers cut a longer comment at or just below that.
const FULL_SEGMENT: usize = 65_000;

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let mut pending = Pending::default();
    let outcome = walk(source, contents, &mut pending);
    pending.finish(contents);
    outcome
}

fn walk(source: &mut Source<'_>, contents: &mut Contents, pending: &mut Pending) -> Result<(), Stop> {
    let mut at = 2;
    loop {
        let [lead, marker, high, low] = source.array(at)?;
        // Decoders skip fill bytes and stray ones between segments.
        if lead != 0xff || matches!(marker, 0x00 | 0x01 | 0xd0..=0xd8 | 0xff) {
            at += 1;
            continue;
        }
        let body = at + 4;
        let length = u16::from_be_bytes([high, low]).saturating_sub(2);
        at = body + u64::from(length);
        match marker {
            0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => {
                let height = u16::from_be_bytes(source.array(body + 1)?);
                let width = u16::from_be_bytes(source.array(body + 3)?);
                contents.set_size(width.into(), height.into())?;
            }
            0xe1 => read_application_data(source.exactly(body, length.into())?, contents, pending),
            0xfe => {
                let part = source.exactly(body, length.into())?;
                pending.add(Field::Comment, part, pending.last_part >= FULL_SEGMENT, contents);
            }
            0xda if contents.size.is_some() => return find_end(source, at),
            0xd9 | 0xda => return Err(Damage::Malformed.into()),
            _ => {}
        }
    }
}

fn read_application_data(segment: &[u8], contents: &mut Contents, pending: &mut Pending) {
    if let Some(part) = segment.strip_prefix(exif::LABEL) {
        pending.add(Field::Exif, part, !exif::starts_a_block(part), contents);
    } else if let Some(part) = segment.strip_prefix(XMP_LABEL) {
        pending.finish(contents);
        contents.offer(b"xmp", part);
    } else if let Some(part) = segment.strip_prefix(EXTENDED_XMP_LABEL) {
        pending.add(Field::Xmp, part.get(EXTENDED_XMP_HEADER..).unwrap_or_default(), true, contents);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Exif,
    Xmp,
    Comment,
}

/// A field that the next segment may continue.
#[derive(Default)]
struct Pending {
    field: Option<Field>,
    bytes: Vec<u8>,
    last_part: usize,
}

impl Pending {
    fn add(&mut self, field: Field, part: &[u8], continues: bool, contents: &mut Contents) {
        if !continues || self.field != Some(field) {
            self.finish(contents);
        }
        (self.field, self.last_part) = (Some(field), part.len());
        // One byte over the limit is enough to have it refused.
        self.bytes.extend(part.iter().take(MAX_DOCUMENT_BYTES + 1 - self.bytes.len()));
    }

    fn finish(&mut self, contents: &mut Contents) {
        match self.field.take() {
            Some(Field::Exif) => exif::read(&self.bytes, contents),
            Some(Field::Xmp) => contents.offer(b"xmp", &self.bytes),
            Some(Field::Comment) => contents.offer(b"comment", trim_zeros(&self.bytes)),
            None => {}
        }
        self.bytes.clear();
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
        if memchr::memmem::find(block, END_OF_IMAGE).is_some() {
            return Ok(());
        }
        at += block.len() as u64 - 1;
    }
}
