//! Vorbis comments, the `key=value` tags of FLAC and Opus.

use super::Contents;
use super::text::split_at_first;

pub fn read(mut block: &[u8], contents: &mut Contents) {
    let Some((count, mut block)) = take_string(&mut block).and_then(|_vendor| block.split_first_chunk()) else {
        return;
    };
    for comment in (0..u32::from_le_bytes(*count)).map_while(|_| take_string(&mut block)) {
        match split_at_first(comment, b'=') {
            // FFmpeg keeps a file's comment under this name.
            Some((key, text)) if key.eq_ignore_ascii_case(b"description") => contents.offer(b"comment", text),
            Some((key, text)) if !key.eq_ignore_ascii_case(b"metadata_block_picture") => contents.offer(key, text),
            _ => {}
        }
    }
}

fn take_string<'a>(block: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = block.split_first_chunk()?;
    let (string, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *block = rest;
    Some(string)
}
