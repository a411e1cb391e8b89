//! Opus in Ogg: the two header packets, and the page that ends the stream.

use super::contents::Unreadable;
use super::{Contents, Damage, Source, Stop, vorbis};
use crate::metadata::MAX_DOCUMENT_BYTES;

const SIGNATURE: &[u8] = b"OggS";
const HEADER: usize = 27;
const MAX_PAGE: u64 = HEADER as u64 + 255 + 255 * 255;
/// Opus counts time at this rate, whatever the sound's own was.
const SAMPLES_A_SECOND: f64 = 48_000.0;

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let first = Page::at(source, 0)?;
    let lead_in = u16::from_le_bytes(source.array(first.body + 10)?);
    let (mut page, mut packet) = (first, Vec::new());
    // The tags start on a page of their own, and nothing follows them on their last one.
    loop {
        page = Page::at(source, page.end)?;
        if page.stream != first.stream {
            continue;
        }
        let body = source.exactly(page.body, (page.end - page.body) as usize)?;
        if packet.len() + body.len() > MAX_DOCUMENT_BYTES {
            contents.warn(format!("the list of tags {}", Unreadable::TooLarge));
            break;
        }
        packet.extend_from_slice(body);
        if page.ends_a_packet {
            break;
        }
    }
    vorbis::read(packet.strip_prefix(b"OpusTags").unwrap_or_default(), contents);

    let start = source.size().saturating_sub(MAX_PAGE);
    let tail = source.up_to(start, MAX_PAGE as usize)?;
    let last = memchr::memmem::rfind_iter(tail, SIGNATURE).find_map(|at| {
        let page = Page::at(&mut Source::Memory(tail), at as u64).ok()?;
        (page.ends_the_stream && page.end <= tail.len() as u64).then_some(page)
    });
    let samples = last.ok_or(Damage::Truncated)?.samples;
    contents.set_seconds(samples.saturating_sub(lead_in.into()) as f64 / SAMPLES_A_SECOND);
    Ok(())
}

#[derive(Clone, Copy)]
struct Page {
    body: u64,
    end: u64,
    stream: [u8; 4],
    /// How many have been played by the end of this page.
    samples: u64,
    ends_a_packet: bool,
    ends_the_stream: bool,
}

impl Page {
    fn at(source: &mut Source<'_>, at: u64) -> Result<Self, Stop> {
        let header: [u8; HEADER] = source.array(at)?;
        if !header.starts_with(SIGNATURE) {
            return Err(Damage::Malformed.into());
        }
        let (samples, stream) = (u64::from_le_bytes(source.array(at + 6)?), source.array(at + 14)?);
        let lengths = source.exactly(at + HEADER as u64, header[HEADER - 1].into())?;
        let body = at + (HEADER + lengths.len()) as u64;
        Ok(Self {
            body,
            end: body + lengths.iter().copied().map(u64::from).sum::<u64>(),
            stream,
            samples,
            ends_a_packet: lengths.iter().any(|&length| length < 255),
            ends_the_stream: header[5] & 4 != 0,
        })
    }
}
