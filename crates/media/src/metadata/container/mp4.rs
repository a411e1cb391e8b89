//! MP4 and QuickTime: the movie's header, its first picture track, and its tags in three layouts.

use super::boxes::{Atom, walk_file};
use super::contents::MAX_NAME;
use super::fragments::{Clock, time_in};
use super::text::from_utf16;
use super::{Contents, Source, Stop};
use crate::Format;

const XMP_UUID: &[u8] = b"\xbe\x7a\xcf\xcb\x97\xa9\x42\xe8\x9c\x71\x99\x94\x91\xe3\xaf\xac";
const MAX_KEYS: usize = 1024;

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let mut clock = None;
    walk_file(source, b"moov", |source, atom| match &atom.kind {
        b"moov" => {
            read_duration(source, contents, atom, &[b"mvhd"])?;
            read_movie(source, contents, atom)?;
            clock = Clock::new(source, atom)?;
            Ok(())
        }
        b"moof" => {
            if let Some(clock) = &mut clock {
                contents.set_seconds(clock.advance(source, atom)?);
            }
            Ok(())
        }
        b"uuid" if source.up_to(atom.start, XMP_UUID.len())? == XMP_UUID => {
            offer(source, contents, b"xmp", atom.skip(XMP_UUID.len() as u64))
        }
        _ => Ok(()),
    })
}

fn read_movie(source: &mut Source<'_>, contents: &mut Contents, mut movie: Atom) -> Result<(), Stop> {
    let (mut has_pictures, mut has_sound) = (false, false);
    while let Some(atom) = movie.next(source)? {
        match &atom.kind {
            b"trak" => {
                let Some(handler) = atom.find(source, &[b"mdia", b"hdlr"])? else { continue };
                match &source.array(handler.start + 8)? {
                    b"vide" if !has_pictures => {
                        has_pictures = true;
                        read_size(source, contents, atom)?;
                    }
                    kind => has_sound |= kind == b"soun",
                }
            }
            b"udta" => read_user_data(source, contents, atom)?,
            b"meta" => read_items(source, contents, atom)?,
            _ => {}
        }
    }
    if has_sound && !has_pictures {
        contents.format = Some(Format::M4a);
    }
    Ok(())
}

/// Takes the time from the header at `path`.
pub fn read_duration(
    source: &mut Source<'_>,
    contents: &mut Contents,
    movie: Atom,
    path: &[&[u8; 4]],
) -> Result<(), Stop> {
    if let Some(header) = movie.find(source, path)? {
        let (ticks, ticks_a_second) = time_in(source, header)?;
        contents.set_seconds(ticks as f64 / ticks_a_second as f64);
    }
    Ok(())
}

fn read_size(source: &mut Source<'_>, contents: &mut Contents, track: Atom) -> Result<(), Stop> {
    let Some(mut header) = track.find(source, &[b"tkhd"])? else { return Ok(()) };
    let before_matrix = if header.take_version(source)? == 1 { 48 } else { 36 };
    let mut matrix = header.skip(before_matrix);
    let mut size = matrix.skip(36);
    // A quarter turn maps the x axis onto the y axis.
    contents.is_on_its_side = matrix.take(source, 4)? == 0 && matrix.take(source, 4)? != 0;
    let mut side = || size.take(source, 4).map(|fixed_point| ((fixed_point + 0x8000) >> 16) as u32);
    // Players do without a stated size, so its absence is no damage.
    contents.set_size(side()?, side()?).ok();
    Ok(())
}

fn read_user_data(source: &mut Source<'_>, contents: &mut Contents, mut user_data: Atom) -> Result<(), Stop> {
    while let Some(mut atom) = user_data.next(source)? {
        match &atom.kind {
            b"meta" => read_items(source, contents, atom)?,
            b"XMP_" => offer(source, contents, b"xmp", atom)?,
            [0xa9, ..] if source.up_to(atom.start + 4, 4)? == b"data" => {
                read_item(source, contents, name(atom.kind), atom)?;
            }
            // QuickTime's own layout: a length, a language and the text.
            [0xa9, ..] if atom.length() >= 4 => {
                let stated = atom.take(source, 4)? >> 16;
                // FFmpeg lets the length of a long text wrap round.
                if atom.length() % 0x1_0000 != stated {
                    atom.end = atom.end.min(atom.start + stated);
                }
                offer(source, contents, &name(atom.kind), atom)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Reads a list of items, which are named by a code or by their place in a list of keys.
fn read_items(source: &mut Source<'_>, contents: &mut Contents, meta: Atom) -> Result<(), Stop> {
    // In MP4 this box starts with a version, and in QuickTime it does not.
    let meta = if source.up_to(meta.start, 4)? == [0; 4] { meta.skip(4) } else { meta };
    let mut keys = Vec::new();
    if let Some(mut list) = meta.find(source, &[b"keys"])?.map(|list| list.skip(8)) {
        while let Some(key) = list.next(source)?.filter(|_| keys.len() < MAX_KEYS) {
            keys.push(key);
        }
    }
    let Some(mut items) = meta.find(source, &[b"ilst"])? else { return Ok(()) };
    while let Some(item) = items.next(source)? {
        let key = match &item.kind {
            b"----" => item.find(source, &[b"name"])?.map(|name| name.skip(4)),
            place => keys.get((u32::from_be_bytes(*place) as usize).wrapping_sub(1)).copied(),
        };
        let name = match key {
            Some(key) => {
                let key = source.exactly(key.start, key.length().min(MAX_NAME as u64 + 1) as usize)?;
                key.strip_prefix(b"com.apple.quicktime.").unwrap_or(key).to_vec()
            }
            None => name(item.kind),
        };
        read_item(source, contents, name, item)?;
    }
    Ok(())
}

fn read_item(source: &mut Source<'_>, contents: &mut Contents, name: Vec<u8>, item: Atom) -> Result<(), Stop> {
    const UTF8: u64 = 1;
    const UTF16: u64 = 2;
    let Some(data) = item.find(source, &[b"data"])? else { return Ok(()) };
    let text = data.skip(8);
    match source.number(data.start, 4)? {
        UTF8 => offer(source, contents, &name, text)?,
        UTF16 => {
            if let Some(name) = contents.wants(&name) {
                contents.keep(name, source.document(text.start, text.length())?.map(|text| from_utf16(text, true)));
            }
        }
        _ => {}
    }
    Ok(())
}

fn offer(source: &mut Source<'_>, contents: &mut Contents, name: &[u8], text: Atom) -> Result<(), Stop> {
    contents.offer_at(name, source, text.start, text.length())
}

fn name(code: [u8; 4]) -> Vec<u8> {
    match &code {
        b"\xa9cmt" => "comment".into(),
        b"\xa9des" | b"desc" | b"ldes" => "description".into(),
        b"\xa9nam" => "title".into(),
        b"\xa9too" | b"\xa9swr" => "encoder".into(),
        _ => String::from_iter(code.map(char::from)).into(),
    }
}
