//! The playing time of a fragmented MP4, whose header was written before any frame.

use super::boxes::Atom;
use super::{Source, Stop};

/// Adds up the samples of a movie's first track.
pub struct Clock {
    track: u64,
    ticks_a_second: u64,
    usual_sample_ticks: u64,
    ticks: f64,
}

impl Clock {
    /// `None` unless the movie announces fragments.
    pub fn new(source: &mut Source<'_>, movie: Atom) -> Result<Option<Self>, Stop> {
        let Some(defaults) = movie.find(source, &[b"mvex", b"trex"])? else { return Ok(None) };
        let Some(header) = movie.find(source, &[b"trak", b"mdia", b"mdhd"])? else { return Ok(None) };
        let (ticks, ticks_a_second) = time_in(source, header)?;
        let (track, usual_sample_ticks) = (defaults.skip(4).take(source, 4)?, defaults.skip(12).take(source, 4)?);
        Ok(Some(Self { track, ticks_a_second, usual_sample_ticks, ticks: ticks as f64 }))
    }

    /// Counts a fragment, and returns the seconds so far.
    pub fn advance(&mut self, source: &mut Source<'_>, mut fragment: Atom) -> Result<f64, Stop> {
        while let Some(part) = fragment.next(source)? {
            if part.kind == *b"traf" {
                self.read_part(source, part)?;
            }
        }
        Ok(self.ticks / self.ticks_a_second as f64)
    }

    fn read_part(&mut self, source: &mut Source<'_>, mut part: Atom) -> Result<(), Stop> {
        let mut sample_ticks = self.usual_sample_ticks;
        while let Some(mut atom) = part.next(source)? {
            if !matches!(&atom.kind, b"tfhd" | b"tfdt" | b"trun") {
                continue;
            }
            // Each flag stands for an optional field.
            let flags = atom.take(source, 4)?;
            let count = |mask: u64| u64::from((flags & mask).count_ones());
            let kind = atom.kind;
            match &kind {
                b"tfhd" if atom.take(source, 4)? != self.track => break,
                b"tfhd" if flags & 0x08 != 0 => {
                    sample_ticks = atom.skip(8 * count(0x01) + 4 * count(0x02)).take(source, 4)?
                }
                b"tfdt" => self.ticks = atom.take(source, if flags >> 24 == 1 { 8 } else { 4 })? as f64,
                b"trun" if flags & 0x100 == 0 => self.ticks += (atom.take(source, 4)? * sample_ticks) as f64,
                b"trun" => {
                    let samples = atom.take(source, 4)?;
                    atom = atom.skip(4 * count(0x05));
                    for _ in 0..samples {
                        self.ticks += atom.take(source, 4)? as f64;
                        atom = atom.skip(4 * count(0xe00));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The ticks that a movie's or a track's header states, or 0, and how many make a second.
pub fn time_in(source: &mut Source<'_>, mut header: Atom) -> Result<(u64, u64), Stop> {
    let width = if header.take_version(source)? == 1 { 8 } else { 4 };
    let mut fields = header.skip(2 * width);
    let (ticks_a_second, ticks) = (fields.take(source, 4)?, fields.take(source, width)?);
    // All ones stand for an unknown time.
    Ok((if ticks == u64::MAX >> (64 - 8 * width) { 0 } else { ticks }, ticks_a_second))
}
