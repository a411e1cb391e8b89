//! The previews' folder.

use std::fs::{self, DirEntry};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ContentHash;

const TEMPORARY_PREFIX: &str = ".preview-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A younger temporary file may be another process's write in progress.
const ABANDONED_AFTER: Duration = Duration::from_secs(120);

pub(super) struct Store {
    pub(super) folder: PathBuf,
}

impl Store {
    pub(super) fn path(&self, hash: &ContentHash) -> PathBuf {
        self.shard(hash.0[0]).join(format!("{hash}.webp"))
    }

    /// Writes are not flushed to disk, so a power cut can leave an empty file. That is no preview.
    pub(super) fn contains(&self, hash: &ContentHash) -> bool {
        fs::metadata(self.path(hash)).is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    /// Readers see the whole preview or none. The temporary file goes when it is dropped.
    pub(super) fn write(&self, hash: &ContentHash, webp: &[u8]) -> io::Result<()> {
        let shard = self.shard(hash.0[0]);
        fs::create_dir_all(&shard)?;
        let mut temporary =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).tempfile_in(shard)?;
        temporary.write_all(webp)?;
        Ok(temporary.into_temp_path().persist(self.path(hash))?)
    }

    pub(super) fn sweep(&self) -> io::Result<usize> {
        (0..=u8::MAX).map(|first_byte| sweep_shard(&self.shard(first_byte))).sum()
    }

    fn shard(&self, first_byte: u8) -> PathBuf {
        self.folder.join(format!("{first_byte:02x}"))
    }
}

fn sweep_shard(shard: &Path) -> io::Result<usize> {
    // A link or a junction leads to a folder that is not the cache's own.
    if !fs::symlink_metadata(shard).is_ok_and(|shard| shard.is_dir()) {
        return Ok(0);
    }
    let mut removed = 0;
    for entry in fs::read_dir(shard)? {
        let entry = entry?;
        // A file that is locked, or that another sweep took, must not end this one.
        if is_abandoned(&entry) && fs::remove_file(entry.path()).is_ok() {
            removed += 1;
        }
    }
    Ok(removed)
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let is_temporary = |name: &str| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_str().is_some_and(is_temporary) && age().is_some_and(|age| age >= ABANDONED_AFTER)
}
