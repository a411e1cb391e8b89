//! Random access to a file's bytes in as few system calls as possible.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::contents::Unreadable;
use super::{Damage, Stop, text};
use crate::metadata::MAX_DOCUMENT_BYTES;

/// A file up to this size is read whole, in one call.
const SMALL_FILE: u64 = 64 << 10;
/// The first read of a larger file, which usually covers its metadata.
const FIRST_READ: usize = 32 << 10;
/// Read beyond what is asked for, to have the next header too.
const READ_AHEAD: usize = 1 << 10;
/// One read of a walk that passes every byte.
const WALK_READ: usize = 64 << 10;
/// A buffer that one large file has grown past this is given back.
const KEPT_BUFFER: usize = 1 << 20;

/// The bytes of a file.
pub enum Source<'a> {
    Memory(&'a [u8]),
    File {
        file: &'a File,
        size: u64,
        buffer: &'a mut Vec<u8>,
        /// The part of the file that `buffer` starts with.
        window: Range<u64>,
    },
}

impl<'a> Source<'a> {
    pub fn file(file: &'a File, size: u64, buffer: &'a mut Vec<u8>) -> Self {
        if buffer.len() > KEPT_BUFFER {
            *buffer = Vec::new();
        }
        Self::File { file, size, buffer, window: 0..0 }
    }

    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { size, .. } => *size,
        }
    }

    /// The `length` bytes at `offset`, or fewer where the file ends.
    pub(super) fn up_to(&mut self, offset: u64, length: usize) -> io::Result<&[u8]> {
        let end = offset.saturating_add(length as u64).min(self.size());
        match self {
            _ if offset >= end => Ok(&[]),
            Self::Memory(bytes) => Ok(&bytes[offset as usize..end as usize]),
            Self::File { file, size, buffer, window } => {
                if offset < window.start || end > window.end {
                    let wanted = match offset {
                        0 if *size <= SMALL_FILE => *size as usize,
                        0 => length.max(FIRST_READ),
                        _ => length + READ_AHEAD,
                    };
                    let wanted = (*size - offset).min(wanted as u64) as usize;
                    if buffer.len() < wanted {
                        buffer.resize(wanted, 0);
                    }
                    *window = offset..offset + fill(file, &mut buffer[..wanted], offset)? as u64;
                }
                let (start, end) = (offset - window.start, end.min(window.end) - window.start);
                Ok(&buffer[start as usize..end as usize])
            }
        }
    }

    /// The `length` bytes at `offset`. A file that lacks them is truncated.
    pub(super) fn exactly(&mut self, offset: u64, length: usize) -> Result<&[u8], Stop> {
        let bytes = self.up_to(offset, length)?;
        if bytes.len() == length { Ok(bytes) } else { Err(Damage::Truncated.into()) }
    }

    /// Like [`Source::exactly`], for a length that the file states and that may be any number.
    pub(super) fn document(&mut self, offset: u64, length: u64) -> Result<Result<&[u8], Unreadable>, Stop> {
        if offset.saturating_add(length) > self.size() {
            Err(Damage::Truncated.into())
        } else if length > MAX_DOCUMENT_BYTES as u64 {
            Ok(Err(Unreadable::TooLarge))
        } else {
            self.exactly(offset, length as usize).map(Ok)
        }
    }

    pub(super) fn array<const N: usize>(&mut self, offset: u64) -> Result<[u8; N], Stop> {
        let bytes = self.up_to(offset, N)?;
        bytes.try_into().map_err(|_| Damage::Truncated.into())
    }

    /// The big-endian number of `width` bytes at `offset`.
    pub(super) fn number(&mut self, offset: u64, width: usize) -> Result<u64, Stop> {
        self.exactly(offset, width).map(text::number)
    }

    /// Reads well ahead when a walk in small steps nears the end of what has been read.
    pub(super) fn expect_walk(&mut self, offset: u64) -> io::Result<()> {
        if matches!(self, Self::File { window, .. } if offset + READ_AHEAD as u64 > window.end) {
            self.up_to(offset, WALK_READ)?;
        }
        Ok(())
    }

    pub(super) fn ends_with(&mut self, tail: &[u8]) -> io::Result<bool> {
        let offset = self.size().saturating_sub(tail.len() as u64);
        Ok(self.up_to(offset, tail.len())? == tail)
    }
}

/// Fills `buffer` from `offset`, short only if the file has shrunk, and returns the count.
fn fill(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        let (rest, offset) = (&mut buffer[filled..], offset + filled as u64);
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, rest, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, rest, offset);
        match read {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
