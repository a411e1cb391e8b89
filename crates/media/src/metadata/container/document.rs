//! Files that are not media and may still hold a workflow: bare JSON, SVG and safetensors.
//!
//! They have no [`Format`](crate::Format), so a scan never looks for them and nothing serves them inline.

use std::collections::BTreeMap;

use memchr::memmem;
use serde::Deserialize;

use super::text::{opens_an_object, split_at_first};
use super::{Contents, Damage, Source, Stop, flac, png};
use crate::metadata::MAX_DOCUMENT_BYTES;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let size = source.size();
    let head = source.up_to(0, 4 << 10)?;
    let unmarked = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let (start, text) = ((head.len() - unmarked.len()) as u64, unmarked.trim_ascii_start());
    if let Some(length) = safetensors_header_length(head) {
        read_safetensors(source.exactly(8, length)?, contents)
    } else if opens_an_object(text) {
        contents.offer_at(b"comment", source, start, size - start)
    } else if text.starts_with(b"<") && root_is_svg(text) {
        // Writers put the metadata first, so a drawing of any size may follow.
        read_svg(source.up_to(0, MAX_DOCUMENT_BYTES)?, contents);
        Ok(())
    } else {
        Err(unrecognised(head).into())
    }
}

fn safetensors_header_length(head: &[u8]) -> Option<usize> {
    let (length, header) = head.split_first_chunk()?;
    let length = u64::from_le_bytes(*length);
    (length <= MAX_DOCUMENT_BYTES as u64 && opens_an_object(header)).then_some(length as usize)
}

fn read_safetensors(header: &[u8], contents: &mut Contents) -> Result<(), Stop> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(rename = "__metadata__")]
        strings: Option<BTreeMap<String, String>>,
    }
    let header: Header = serde_json::from_slice(header).map_err(|_| Damage::Malformed)?;
    for (key, text) in header.strings.unwrap_or_default() {
        contents.offer(key.as_bytes(), text.as_bytes());
    }
    Ok(())
}

fn root_is_svg(text: &[u8]) -> bool {
    let mut tags = text.split(|&byte| byte == b'<');
    tags.find(|tag| tag.first().is_some_and(u8::is_ascii_alphabetic)).is_some_and(|tag| tag.starts_with(b"svg"))
}

fn read_svg(svg: &[u8], contents: &mut Contents) -> Option<()> {
    const CLOSING: &[u8] = b"</metadata";
    let (_attributes, body) = split_at_first(&svg[memmem::find(svg, b"<metadata")?..], b'>')?;
    if let Some(data) = body.trim_ascii_start().strip_prefix(b"<![CDATA[") {
        // ComfyUI does not escape a prompt that holds the section's end mark.
        let end = memmem::find_iter(data, b"]]>").find(|&at| data[at + 3..].trim_ascii_start().starts_with(CLOSING))?;
        contents.offer(b"comment", data[..end].trim_ascii());
    } else {
        contents.offer(b"metadata", body[..memmem::find(body, CLOSING)?].trim_ascii());
    }
    Some(())
}

/// Tells junk from a file that has too few bytes to show its format.
fn unrecognised(head: &[u8]) -> Damage {
    let signatures = [png::SIGNATURE, flac::SIGNATURE, b"\xff\xd8", b"GIF87", b"GIF89", b"ID3", b"\x1a\x45\xdf"];
    let openings: [(&[u8], usize); 3] = [(b"RIFF", 12), (b"OggS", 36), (b"\0\0\0", 8)];
    let is_a_start = signatures.iter().any(|signature| signature.starts_with(head))
        || openings
            .iter()
            .any(|&(opening, needed)| head.len() < needed && head.iter().zip(opening).all(|(a, b)| a == b));
    match head {
        [] => Damage::Empty,
        _ if is_a_start => Damage::Truncated,
        _ => Damage::NotMedia,
    }
}
