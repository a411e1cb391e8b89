//! The nested boxes that MP4, QuickTime and AVIF are made of.

use super::{Damage, Source, Stop, whole_if};

/// A box, under QuickTime's name for it. As a cursor, it gives up its children one by one.
#[derive(Clone, Copy)]
pub struct Atom {
    pub kind: [u8; 4],
    /// Where the body starts.
    pub start: u64,
    pub end: u64,
}

/// Visits the outermost boxes. A whole file has the box `index` and the data that it points to.
pub fn walk_file(
    source: &mut Source<'_>,
    index: &[u8; 4],
    mut visit: impl FnMut(&mut Source<'_>, Atom) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut at, mut has_index, mut has_data) = (0, false, false);
    while at + 8 <= source.size() {
        let kind: [u8; 4] = source.array(at + 4)?;
        let is_essential = kind == *index || matches!(&kind, b"mdat" | b"moof");
        let end = source.size();
        let atom = match Atom::at(source, at, end) {
            // Other programs append data of their own.
            Err(Stop::Damaged(_)) if has_index && has_data && !is_essential => break,
            // Until it is done, a writer may leave any size on the data.
            Err(Stop::Damaged(_)) if !has_index && (has_data || kind == *b"mdat") => break,
            atom => atom?,
        };
        if atom.end > end && has_index && has_data && !is_essential {
            break;
        }
        visit(source, atom)?;
        whole_if(atom.end <= end)?;
        has_index |= kind == *index;
        // Each fragment has data of its own after it.
        has_data = (has_data && kind != *b"moof") || kind == *b"mdat";
        at = atom.end;
    }
    whole_if(has_index && has_data)
}

impl Atom {
    fn at(source: &mut Source<'_>, at: u64, parent_end: u64) -> Result<Self, Stop> {
        let (header, length) = match source.number(at, 4)? {
            0 => (8, parent_end - at),
            1 => (16, source.number(at + 8, 8)?),
            length => (8, length),
        };
        if length < header {
            return Err(Damage::Malformed.into());
        }
        Ok(Self { kind: source.array(at + 4)?, start: at + header, end: at.saturating_add(length) })
    }

    /// Removes and returns the first child. One that overruns this box ends the list.
    pub fn next(&mut self, source: &mut Source<'_>) -> Result<Option<Self>, Stop> {
        if self.length() < 8 {
            return Ok(None);
        }
        let child = match Self::at(source, self.start, self.end) {
            Err(Stop::Damaged(Damage::Malformed)) => return Ok(None),
            child => child?,
        };
        self.start = child.end;
        Ok((child.end <= self.end).then_some(child))
    }

    /// The descendant that is reached by taking the first child of each kind in turn.
    pub fn find(mut self, source: &mut Source<'_>, path: &[&[u8; 4]]) -> Result<Option<Self>, Stop> {
        let [kind, rest @ ..] = path else { return Ok(Some(self)) };
        while let Some(child) = self.next(source)? {
            if child.kind == **kind {
                return child.find(source, rest);
            }
        }
        Ok(None)
    }

    /// This box without the first bytes of its body.
    pub fn skip(self, bytes: u64) -> Self {
        Self { start: self.start.saturating_add(bytes).min(self.end), ..self }
    }

    pub fn length(self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// Removes and returns a number of `width` bytes.
    pub fn take(&mut self, source: &mut Source<'_>, width: u64) -> Result<u64, Stop> {
        if self.length() < width || width > 8 {
            return Err(Damage::Malformed.into());
        }
        self.start += width;
        source.number(self.start - width, width as usize)
    }

    /// Removes the version and flags that some boxes start with, and returns the version.
    pub fn take_version(&mut self, source: &mut Source<'_>) -> Result<u64, Stop> {
        Ok(self.take(source, 4)? >> 24)
    }
}
