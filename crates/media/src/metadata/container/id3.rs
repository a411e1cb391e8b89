//! ID3 tags: the text frames of version 2.3 and 2.4, and where the sound lies between the tags.

use std::borrow::Cow;
use std::io;

use flate2::bufread::ZlibDecoder;

use super::text::{from_utf16, inflate, number, split_at_first, trim_zeros};
use super::{Contents, Source, Stop};

const HEADER: u64 = 10;
const UNSYNCHRONISED: u8 = 0x80;
const HAS_EXTENDED_HEADER: u8 = 0x40;
const HAS_FOOTER: u8 = 0x10;

/// Reads the tags at the start of a file, and returns where they end.
pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<u64, Stop> {
    let mut at = 0;
    while source.up_to(at, 3)? == b"ID3" {
        let [version, _revision, flags, length @ ..] = source.array::<7>(at + 3)?;
        let length = seven_bit_number(&length);
        match source.document(at + HEADER, length)? {
            Ok(tag) if matches!(version, 3 | 4) => drop(read_frames(tag, version, flags, contents)),
            Ok(_) => {}
            Err(reason) => contents.warn(format!("the ID3 tag {reason}")),
        }
        at += HEADER + length + if flags & HAS_FOOTER == 0 { 0 } else { HEADER };
    }
    Ok(at)
}

/// The file's size without a version 1 tag at its end.
pub fn end_of_sound(source: &mut Source<'_>) -> io::Result<u64> {
    let tag = source.size().saturating_sub(128);
    Ok(if source.up_to(tag, 3)? == b"TAG" { tag } else { source.size() })
}

/// Reads frames until the padding, the end, or one that does not fit.
fn read_frames(tag: &[u8], version: u8, tag_flags: u8, contents: &mut Contents) -> Option<()> {
    let is_unsynchronised = tag_flags & UNSYNCHRONISED != 0;
    let tag = resynchronise(tag, is_unsynchronised && version == 3);
    let mut rest = &*tag;
    if tag_flags & HAS_EXTENDED_HEADER != 0 {
        let length = rest.get(..4)?;
        rest = rest.get(if version == 3 { 4 + number(length) } else { seven_bit_number(length) } as usize..)?;
    }
    loop {
        let (header, after) = rest.split_first_chunk::<10>().filter(|(header, _)| header[0] != 0)?;
        let (id, length, flags) = (&header[..4], &header[4..8], header[9]);
        // Some writers of version 4 keep to the plain lengths of version 3.
        let length = if version == 4 && length.is_ascii() { seven_bit_number(length) } else { number(length) };
        let (body, after) = after.split_at_checked(length as usize)?;
        rest = after;

        let masks = if version == 3 { [0x20, 0x80, 0x40, 0, 0x80] } else { [0x40, 0x08, 0x04, 0x02, 0x01] };
        let [has_group, is_compressed, is_encrypted, is_escaped, has_length] = masks.map(|mask| flags & mask != 0);
        if is_encrypted || !(id == b"COMM" || id.starts_with(b"T")) {
            continue;
        }
        let body = resynchronise(body, is_escaped || (is_unsynchronised && version == 4));
        let body = body.get(usize::from(has_group) + 4 * usize::from(has_length)..)?;
        if !is_compressed {
            read_text(id, body, contents);
        } else if contents.has_room() {
            read_text(id, &inflate(ZlibDecoder::new(body), &mut contents.inflated_bytes).unwrap_or_default(), contents);
        }
    }
}

fn read_text(id: &[u8], body: &[u8], contents: &mut Contents) -> Option<()> {
    let (&encoding, fields) = body.split_first()?;
    let is_utf16 = matches!(encoding, 1 | 2);
    // The text of a pair may lack the byte order mark that its description has.
    let decode = |text: &[u8], first: &[u8]| {
        if is_utf16 { from_utf16(text, !first.starts_with(b"\xff\xfe")) } else { trim_zeros(text).to_vec() }
    };
    let split = |fields| if is_utf16 { split_at_wide_zero(fields) } else { split_at_first(fields, 0) };
    match id {
        b"TXXX" => {
            let (key, text) = split(fields)?;
            contents.offer(&decode(key, key), &decode(text, key));
        }
        b"COMM" => {
            let (description, text) = split(fields.get(3..)?)?;
            contents.offer(b"comment", &decode(text, description));
        }
        _ => contents.offer(id, &decode(fields, fields)),
    }
    Some(())
}

fn split_at_wide_zero(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = 2 * bytes.chunks_exact(2).position(|unit| unit == [0, 0])?;
    Some((&bytes[..at], &bytes[at + 2..]))
}

/// Removes the zeros that keep a tag's bytes from looking like the start of a frame of sound.
fn resynchronise(bytes: &[u8], is_needed: bool) -> Cow<'_, [u8]> {
    if !is_needed {
        return bytes.into();
    }
    let with_previous = bytes.iter().zip([0].iter().chain(bytes));
    with_previous.filter(|&(&byte, &previous)| (previous, byte) != (0xff, 0)).map(|(&byte, _)| byte).collect()
}

fn seven_bit_number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}
