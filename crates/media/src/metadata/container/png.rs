//! PNG and APNG: a walk over the chunks that seeks past the pixels.

use flate2::bufread::ZlibDecoder;

use super::contents::Unreadable;
use super::text::{inflate, split_at_first};
use super::{Contents, Damage, Source, Stop, exif};
use crate::metadata::MAX_DOCUMENT_BYTES;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
/// A keyword has at most 79 bytes, and a zero after it.
const MAX_KEYWORD: usize = 80;

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let mut at = SIGNATURE.len() as u64;
    let (mut has_pixels, mut has_exif) = (false, false);
    let (mut is_animated, mut frames, mut seconds) = (false, 0_u64, 0.0);
    loop {
        let length = u32::from_be_bytes(source.array(at)?);
        let kind: [u8; 4] = source.array(at + 4)?;
        let body = at + 8;
        match &kind {
            b"IHDR" if contents.size.is_none() => {
                let width = u32::from_be_bytes(source.array(body)?);
                contents.set_size(width, u32::from_be_bytes(source.array(body + 4)?))?;
                // RGB or RGBA with 8 bits a sample, not interlaced.
                contents.has_exact_pixels = matches!(source.array(body + 8)?, [8, 2 | 6, _, _, 0]);
            }
            // Some programs reserve a file's space first, which leaves zeros until it is written.
            [0, 0, 0, 0] => return Err(Damage::Truncated.into()),
            _ if contents.size.is_none() || !kind.iter().all(u8::is_ascii_alphabetic) => {
                return Err(Damage::Malformed.into());
            }
            b"tEXt" | b"zTXt" | b"iTXt" | b"comf" => read_text(source, contents, kind, body, length as usize)?,
            b"eXIf" if !has_exif => {
                has_exif = true;
                exif::read_at(source, contents, body, length.into())?;
            }
            b"acTL" => is_animated = true,
            b"fcTL" => {
                let (delay, parts) = (source.number(body + 20, 2)?, source.number(body + 22, 2)?);
                frames += 1;
                seconds += delay as f64 / if parts == 0 { 100.0 } else { parts as f64 };
            }
            b"IDAT" if !has_pixels => {
                has_pixels = true;
                // The first string of a name wins, so no later chunk could change the result.
                if !is_animated && contents.has_enough() && source.ends_with(END_CHUNK)? {
                    return Ok(());
                }
            }
            b"IEND" if has_pixels => {
                if is_animated && frames > 1 {
                    contents.set_seconds(seconds);
                }
                return source.exactly(body, 4).map(drop);
            }
            b"IEND" => return Err(Damage::Malformed.into()),
            _ => {}
        }
        at = body + u64::from(length) + 4;
    }
}

fn read_text(
    source: &mut Source<'_>,
    contents: &mut Contents,
    kind: [u8; 4],
    body: u64,
    length: usize,
) -> Result<(), Stop> {
    let start = source.exactly(body, length.min(MAX_KEYWORD))?;
    let Some((keyword, _)) = split_at_first(start, 0) else { return Ok(()) };
    let is_profile = matches!(keyword, b"Raw profile type exif" | b"Raw profile type APP1");
    if is_profile && length <= MAX_DOCUMENT_BYTES {
        let fields = keyword.len() + 1;
        if contents.has_room()
            && let Ok(text) = decode(kind, &source.exactly(body, length)?[fields..], &mut contents.inflated_bytes)
        {
            exif::read(&profile(&text).unwrap_or_default(), contents);
        }
        return Ok(());
    }
    let Some(name) = contents.wants(if keyword == b"XML:com.adobe.xmp" { b"xmp" } else { keyword }) else {
        return Ok(());
    };
    let fields = keyword.len() + 1;
    // The slack is for the keyword and the other fields before the text.
    let text = if length > MAX_DOCUMENT_BYTES + 1024 {
        Err(Unreadable::TooLarge)
    } else {
        let (data, checksum) = source.exactly(body, length + 4)?.split_at(length);
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&kind);
        hasher.update(data);
        if checksum != hasher.finalize().to_be_bytes() {
            contents.warn(format!("the `{name}` chunk has a wrong checksum"));
        }
        decode(kind, &data[fields..], &mut contents.inflated_bytes)
    };
    contents.keep(name, text);
    Ok(())
}

/// The bytes of ImageMagick's profile: its name, its length, and then lines of hex digits.
fn profile(text: &[u8]) -> Option<Vec<u8>> {
    hex::decode(str::from_utf8(text).ok()?.split_ascii_whitespace().skip(2).collect::<String>()).ok()
}

/// The text of a chunk, given what follows its keyword.
fn decode(kind: [u8; 4], fields: &[u8], inflated_bytes: &mut usize) -> Result<Vec<u8>, Unreadable> {
    let (is_compressed, data) = match (&kind, fields) {
        (b"zTXt", [_method, data @ ..]) => (true, data),
        (b"iTXt", [flag, _method, rest @ ..]) => {
            let (_language, rest) = split_at_first(rest, 0).ok_or(Unreadable::Damaged)?;
            let (_translated_keyword, data) = split_at_first(rest, 0).ok_or(Unreadable::Damaged)?;
            (*flag != 0, data)
        }
        (b"zTXt" | b"iTXt", _) => return Err(Unreadable::Damaged),
        _ => (false, fields),
    };
    match data.len() {
        _ if is_compressed => inflate(ZlibDecoder::new(data), inflated_bytes),
        ..=MAX_DOCUMENT_BYTES => Ok(data.to_vec()),
        _ => Err(Unreadable::TooLarge),
    }
}
