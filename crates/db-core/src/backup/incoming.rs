//! Receiving a backup, as a file or in pieces.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::rescue::copy_with_log;
use super::stage::Staged;
use super::{blocking, log_of, step};
use crate::disk::{self, Partial};
use crate::{DATABASE_FILE, Error, Result};

/// The largest backup that is restored, in bytes.
pub const RESTORE_LIMIT: u64 = 64 << 30;

/// How many bytes of unknown number may arrive between two looks at the free space. The margin covers them.
const SPACE_INTERVAL: u64 = 8 << 20;

/// Makes a verified, migrated and repaired copy of `file` in a library's folder. Neither of the two is changed.
pub async fn stage_restore(file: &Path, library_folder: &Path) -> Result<Staged> {
    let (file, folder) = (file.to_owned(), library_folder.to_owned());
    let received = blocking(move || {
        let unreadable = |cause: io::Error| Error::InvalidBackup(format!("it cannot be read ({})", cause.kind()));
        let found = fs::metadata(&file).map_err(unreadable)?;
        if !found.is_file() {
            return Err(Error::InvalidBackup("it is not a file".into()));
        }
        // Closing any handle on the live database would drop this process's locks on it.
        if same_file(&file, &folder.join(DATABASE_FILE)) {
            return Err(Error::InvalidBackup("it is the library's own database".into()));
        }
        File::open(&file).map_err(unreadable)?;
        let log_size = fs::metadata(log_of(&file)).map_or(0, |log| log.len());
        let incoming = Incoming::new(&folder, Some(found.len() + log_size))?;
        copy_with_log(&file, incoming.partial.path()).map_err(not_staged)?;
        Ok(incoming)
    });
    received.await?.stage().await
}

/// A backup that is arriving. Dropping it removes what has come.
#[derive(Debug)]
pub struct Incoming {
    file: File,
    partial: Partial,
    folder: PathBuf,
    received: u64,
}

impl Incoming {
    /// Refuses at once if the `declared` length cannot fit. It blocks.
    pub fn new(library_folder: &Path, declared: Option<u64>) -> Result<Self> {
        let folder = std::path::absolute(library_folder).map_err(not_staged)?;
        make_room(&folder, declared.unwrap_or(0), 0)?;
        let partial = fs::create_dir_all(&folder).and_then(|()| Partial::new(&folder)).map_err(not_staged)?;
        let file = step("restore", "receive").and_then(|()| partial.open()).map_err(not_staged)?;
        Ok(Self { file, partial, folder, received: 0 })
    }

    /// Adds the next piece, unless the backup has outgrown the room. It blocks.
    pub fn write(&mut self, piece: &[u8]) -> Result<()> {
        let total = self.received + piece.len() as u64;
        if total / SPACE_INTERVAL > self.received / SPACE_INTERVAL || total > RESTORE_LIMIT {
            make_room(&self.folder, total, self.received)?;
        }
        self.received = total;
        self.file.write_all(piece).map_err(not_staged)
    }

    /// Verifies, migrates and repairs what has come.
    pub async fn stage(self) -> Result<Staged> {
        let Self { file, partial, folder, .. } = self;
        drop(file);
        check_header(partial.path())?;
        Staged::prepare(partial, folder).await
    }
}

/// There must be room for the backup, for the journal of its migration, and for keeping the present database.
fn make_room(folder: &Path, size: u64, written: u64) -> Result<()> {
    if size > RESTORE_LIMIT {
        return Err(Error::OverLimit { what: "the backup", limit: "64 GiB" });
    }
    let live = fs::metadata(folder.join(DATABASE_FILE)).map_or(0, |found| found.len());
    disk::require_space(folder, 2 * size - written + live)
}

/// SQLite would call all of these "malformed", or take them for an empty database.
fn check_header(path: &Path) -> Result<()> {
    let refuse = |reason: String| Err(Error::InvalidBackup(reason));
    let (mut header, length) = (Vec::new(), fs::metadata(path).map_err(not_staged)?.len());
    File::open(path).and_then(|file| file.take(100).read_to_end(&mut header)).map_err(not_staged)?;
    if header.is_empty() {
        return refuse("it is empty".into());
    }
    if header.trim_ascii_start().starts_with(b"{") {
        return refuse("it is JSON, not a backup; an export is brought in with `import`".into());
    }
    if !header.starts_with(b"SQLite format 3\0") {
        return refuse("it is not a database".into());
    }
    if header.len() < 100 {
        return refuse(format!("it is cut short, at {length} bytes"));
    }
    // These say how the file may be written and read, and that its text is UTF-8.
    if !matches!((&header[18..20], &header[56..60]), ([1 | 2, 1 | 2], [0, 0, 0, 0 | 1])) {
        return refuse("its header is damaged".into());
    }
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let page_size = Some(number(&header[16..18])).filter(|&size| size != 1).unwrap_or(1 << 16);
    let whole = page_size * number(&header[28..32]);
    if length < whole && !log_of(path).exists() {
        return refuse(format!("it is cut short, at {length} of {whole} bytes"));
    }
    Ok(())
}

#[cfg(unix)]
fn same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    identity(one) == identity(other)
}

#[cfg(not(unix))]
fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().ok() == other.canonicalize().ok()
}

pub(super) fn not_staged(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::StorageFull => Error::DiskFull,
        kind => Error::Storage(format!("the backup cannot be copied into the library's folder ({kind})")),
    }
}
