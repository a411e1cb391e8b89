//! The building blocks of containers.

use super::super::fixtures::{jpeg, webp};
use super::{WORKFLOW, graph};

pub const ASCII: u16 = 2;
pub const UNDEFINED: u16 = 7;

/// A tag, its type and its value, which is longer than four bytes.
pub type Entry = (u16, u16, Vec<u8>);

/// An EXIF block with these entries in its first directory and in its Exif directory.
pub fn tiff(is_big_endian: bool, first: &[Entry], exif: &[Entry]) -> Vec<u8> {
    let short = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    let long =
        |number: usize| if is_big_endian { (number as u32).to_be_bytes() } else { (number as u32).to_le_bytes() };
    let entry = |tag, kind, count, value| [&short(tag)[..], &short(kind), &long(count), &long(value)].concat();
    let exif_start = 8 + 6 + 12 * (first.len() + 1);
    let values_start = exif_start + 6 + 12 * exif.len();
    let mut block = [&if is_big_endian { *b"MM\0*" } else { *b"II*\0" }[..], &long(8)].concat();
    let mut values = Vec::<u8>::new();
    for (entries, pointer) in [(first, entry(0x8769, 4, 1, exif_start)), (exif, Vec::new())] {
        block.extend(short((entries.len() + pointer.len() / 12) as u16));
        for (tag, kind, value) in entries {
            block.extend(entry(*tag, *kind, value.len(), values_start + values.len()));
            values.extend(value);
        }
        block.extend([pointer, vec![0; 4]].concat());
    }
    [block, values].concat()
}

/// EXIF as ComfyUI writes it.
pub fn comfy_tiff(workflow: &[u8]) -> Vec<u8> {
    let make = (0x010f, ASCII, [b"workflow:", workflow, b"\0"].concat());
    tiff(true, &[make, (0x0110, ASCII, [b"prompt:", &graph()[..], b"\0"].concat())], &[])
}

pub fn utf16(text: &[u8], is_big_endian: bool) -> Vec<u8> {
    let units = str::from_utf8(text).unwrap().encode_utf16();
    units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
}

/// A JPEG with a labelled field, in as many segments as it needs.
pub fn jpeg_with(marker: u8, label: &[u8], field: &[u8]) -> Vec<u8> {
    let segments = field.chunks(65_533 - label.len()).flat_map(|part| {
        [&[0xff, marker][..], &((2 + label.len() + part.len()) as u16).to_be_bytes(), label, part].concat()
    });
    let mut file = jpeg(false);
    file.splice(2..2, segments);
    file
}

pub fn riff(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [kind, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// A WebP of 300 by 200 with two frames of 250 ms, and then this chunk.
pub fn animated_webp(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let frame = riff(b"ANMF", &[&[0; 12][..], &[250, 0, 0, 0, 9]].concat());
    webp(&[riff(b"VP8X", b"\x0a\0\0\0\x2b\x01\0\xc7\0\0"), frame.repeat(2), riff(kind, body)].concat())
}

pub fn atom(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 8).to_be_bytes()[..], kind, &body].concat()
}

pub fn item(kind: &[u8; 4], text: &[u8]) -> Vec<u8> {
    atom(kind, &[&atom(b"data", &[b"\0\0\0\x01\0\0\0\0", text])])
}

/// The children of a `meta` box that has both documents under keys.
pub fn keyed_items() -> Vec<u8> {
    let keys = atom(b"keys", &[b"\0\0\0\0\0\0\0\x02", &atom(b"mdta", &[b"workflow"]), &atom(b"mdta", &[b"prompt"])]);
    let items = atom(b"ilst", &[&item(b"\0\0\0\x02", &graph()), &item(b"\0\0\0\x01", WORKFLOW)]);
    [atom(b"hdlr", &[&[0; 8], b"mdta"]), keys, items].concat()
}

/// A track of 300 by 200, before any turn.
pub fn track(handler: &[u8; 4], is_turned: bool) -> Vec<u8> {
    let matrix: &[u8] = if is_turned { b"\0\0\0\0\0\x01\0\0" } else { b"\0\x01\0\0\0\0\0\0" };
    let header = atom(b"tkhd", &[&[0; 40], matrix, &[0; 28], b"\x01\x2c\0\0\0\xc8\0\0"]);
    atom(b"trak", &[&header, &atom(b"mdia", &[&atom(b"hdlr", &[&[0; 8], handler])])])
}

/// An MP4 of 1.5 s whose header, with these boxes in it, follows a data box of 64-bit size.
pub fn mp4(boxes: &[&[u8]]) -> Vec<u8> {
    let header = atom(b"mvhd", &[&[0; 12], &600_u32.to_be_bytes(), &900_u32.to_be_bytes()]);
    let data = [&b"\0\0\0\x01mdat"[..], &22_u64.to_be_bytes(), b"frames"].concat();
    [atom(b"ftyp", &[b"isom"]), data, atom(b"moov", &[&header, &boxes.concat()])].concat()
}

/// An AVIF of 300 by 200 that asks for a quarter turn.
pub fn avif(exif: &[u8]) -> Vec<u8> {
    let (head, exif) = (atom(b"ftyp", &[b"avif"]), [&[0; 4], exif].concat());
    let place = [head.len() + 8, exif.len()].map(|number| (number as u32).to_be_bytes()).concat();
    let places = atom(b"iloc", &[b"\0\0\0\0\x44\0\0\x01\0\x07\0\0\0\x01", &place]);
    let items = atom(b"iinf", &[b"\0\0\0\0\0\x01", &atom(b"infe", &[b"\x02\0\0\0\0\x07\0\0Exif\0"])]);
    let properties = atom(b"ipco", &[&atom(b"ispe", &[b"\0\0\0\0\0\0\x01\x2c\0\0\0\xc8"]), &atom(b"irot", &[&[3]])]);
    let meta = atom(b"meta", &[&[0; 4], &places, &items, &atom(b"iprp", &[&properties])]);
    [head, atom(b"mdat", &[&exif]), meta].concat()
}

pub fn element(id: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [id, &(1 << 56 | body.len() as u64).to_be_bytes(), &body].concat()
}

pub const SEGMENT: &[u8] = b"\x18\x53\x80\x67";
pub const CLUSTER: &[u8] = b"\x1f\x43\xb6\x75";
pub const TAGS: &[u8] = b"\x12\x54\xc3\x67";

pub fn matroska_tags(tags: &[(&str, &[u8])]) -> Vec<u8> {
    let tags = tags.iter().map(|(name, text)| {
        element(b"\x67\xc8", &[&element(b"\x45\xa3", &[name.as_bytes()]), &element(b"\x44\x87", &[text])])
    });
    element(TAGS, &[&element(b"\x73\x73", &[&tags.collect::<Vec<_>>().concat()])])
}

/// The elements that make a segment 300 by 200 and 1.5 s long.
pub fn matroska_headers() -> Vec<u8> {
    let info = element(b"\x15\x49\xa9\x66", &[&element(b"\x44\x89", &[&1500_f32.to_be_bytes()])]);
    let video = element(b"\xe0", &[b"\xb0\x82\x01\x2c\xba\x81\xc8"]);
    [info, element(b"\x16\x54\xae\x6b", &[&element(b"\xae", &[&video])])].concat()
}

pub fn webm(segment: &[u8]) -> Vec<u8> {
    [b"\x1a\x45\xdf\xa3\x87\x42\x82\x84webm", segment].concat()
}

fn vorbis_comments(workflow: &[u8]) -> Vec<u8> {
    let string = |text: &[u8]| [&(text.len() as u32).to_le_bytes(), text].concat();
    let comments = [[b"prompt=", &graph()[..]].concat(), [b"WORKFLOW=", workflow].concat()];
    [string(b"vendor"), vec![2, 0, 0, 0], string(&comments[0]), string(&comments[1])].concat()
}

/// A FLAC of 1.5 s, in three frames.
pub fn flac(workflow: &[u8]) -> Vec<u8> {
    let info = [&b"\x0f\xa0\x0f\xa0\0\0\0\0\0\0"[..], &(8000_u64 << 44 | 12_000).to_be_bytes(), &[0; 16]].concat();
    let block = |kind: u8, body: &[u8]| [&[kind][..], &(body.len() as u32).to_be_bytes()[1..], body].concat();
    let frames = (0..3).flat_map(|place| {
        let frame = [&[0xff, 0xf8, 0x70, 0x08, place][..], b"sound"].concat();
        [&frame[..], &crc::Crc::<u16>::new(&crc::CRC_16_UMTS).checksum(&frame).to_be_bytes()].concat()
    });
    [b"fLaC".to_vec(), block(0, &info), block(0x84, &vorbis_comments(workflow)), frames.collect()].concat()
}

/// An Opus of 1.5 s.
pub fn opus(workflow: &[u8]) -> Vec<u8> {
    let packet = |flags: u8, samples: u64, packet: &[u8]| {
        let mut parts: Vec<&[u8]> = packet.chunks(255).collect();
        parts.extend(packet.len().is_multiple_of(255).then_some(&[][..]));
        let pages = parts.chunks(255).flat_map(|parts| {
            let lengths: Vec<u8> = [parts.len()]
                .into_iter()
                .chain(parts.iter().map(|part| part.len()))
                .map(|length| length as u8)
                .collect();
            [&b"OggS\0"[..], &[flags], &samples.to_le_bytes(), &[1; 12], &lengths, &parts.concat()].concat()
        });
        pages.collect::<Vec<u8>>()
    };
    let head = packet(2, 0, b"OpusHead\x01\x01\x38\x01\x80\xbb\0\0\0\0\0");
    let tags = packet(0, 0, &[b"OpusTags", &vorbis_comments(workflow)[..]].concat());
    [head, tags, packet(0, 960, b"sound"), packet(4, 72_312, b"sound")].concat()
}

fn seven_bits(number: usize) -> [u8; 4] {
    [21, 14, 7, 0].map(|shift| (number >> shift & 0x7f) as u8)
}

pub fn id3_frame(version: u8, id: &[u8; 4], flags: u8, body: &[u8]) -> Vec<u8> {
    let length = if version == 3 { (body.len() as u32).to_be_bytes() } else { seven_bits(body.len()) };
    [id, &length, &[0, flags][..], body].concat()
}

pub fn id3(version: u8, flags: u8, frames: &[u8]) -> Vec<u8> {
    [&b"ID3"[..], &[version, 0, flags], &seven_bits(frames.len() + 20), frames, &[0; 20]].concat()
}

/// Ten frames of MP3, which last 240 ms, perhaps after one that sums them up.
pub fn mp3_frames(has_summary: bool) -> Vec<u8> {
    let frame = |data: &[u8]| [&b"\xff\xfb\x14\xc0"[..], &[0; 17], data, &vec![0; 75 - data.len()]].concat();
    let summary = if has_summary { frame(b"Info\0\0\0\x03\0\0\0\x0a\0\0\x04\x20") } else { Vec::new() };
    [summary, frame(b"sound").repeat(10)].concat()
}
