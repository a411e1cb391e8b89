//! AVI: the main header and the `INFO` list.

use super::text::trim_zeros;
use super::webp::riff_chunk;
use super::{Contents, Source, Stop, whole_if};

pub fn read(source: &mut Source<'_>, contents: &mut Contents) -> Result<(), Stop> {
    let end = riff_chunk(source, 0)?.1.end;
    let (mut at, mut has_frames) = (12, false);
    while at + 8 <= end {
        let (kind, body) = riff_chunk(source, at)?;
        at = body.end.next_multiple_of(2);
        match &kind {
            b"LIST" => match &source.array(body.start)? {
                b"hdrl" | b"INFO" => at = body.start + 4,
                list => has_frames |= list == b"movi",
            },
            b"avih" => {
                let mut field = |index: u64| source.array(body.start + 4 * index).map(u32::from_le_bytes);
                contents.set_seconds(f64::from(field(0)?) * f64::from(field(4)?) / 1e6);
                // Sound alone has no size.
                contents.set_size(field(8)?, field(9)?).ok();
            }
            b"ICMT" => {
                if let Ok(text) = source.document(body.start, body.end - body.start)? {
                    contents.offer(b"comment", trim_zeros(text));
                }
            }
            _ => {}
        }
    }
    whole_if(has_frames && end <= source.size())
}
