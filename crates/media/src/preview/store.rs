//! The previews' folder. It has a shelf for each set of settings; that of the defaults is the folder itself.

use std::fs::{self, DirEntry, File, FileTimes};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use super::{ContentHash, Settings};

const TEMPORARY_PREFIX: &str = ".preview-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A younger temporary file may be another process's write in progress.
const ABANDONED_AFTER: Duration = Duration::from_secs(120);
/// How exactly the time of the last view is kept.
const VIEW_PRECISION: Duration = Duration::from_secs(3600);
/// The coarsest step of a file system's clock.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const EDITION_FILE: &str = "edition";

/// One preview's file.
#[derive(Clone, Debug)]
pub struct Stored {
    /// The content that it shows.
    pub hash: ContentHash,
    /// What it was made under.
    pub settings: Settings,
    /// Its size.
    pub bytes: u64,
    /// When it was made.
    pub made: SystemTime,
    /// When it was last read, if it has been.
    pub viewed: Option<SystemTime>,
}

/// The files of a [`Cache`](super::Cache). Its methods block, and follow no link within the folder.
pub struct Store {
    folder: PathBuf,
    /// The shelves that are known to exist, so that a miss costs no listing.
    shelves: RwLock<Vec<Settings>>,
    edition: AtomicU64,
    written: AtomicU64,
}

impl Store {
    pub(super) fn new(folder: PathBuf) -> Self {
        let store = Self { folder, shelves: RwLock::default(), edition: 0.into(), written: 0.into() };
        store.refresh();
        store
    }

    /// Learns of the shelves and the edition that other processes have made.
    pub fn refresh(&self) {
        let mut shelves = self.shelves.write().unwrap_or_else(PoisonError::into_inner);
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let folders = folders.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        *shelves = folders.filter_map(|entry| Settings::named(entry.file_name().to_str()?)).collect();
        shelves.retain(|shelf| *shelf != Settings::default());
        shelves.push(Settings::default());
        if let Some(edition) =
            fs::read_to_string(self.folder.join(EDITION_FILE)).ok().and_then(|text| text.parse().ok())
        {
            self.edition.fetch_max(edition, Ordering::Relaxed);
        }
    }

    /// A number that rises after previews have been replaced, for their URLs.
    pub fn edition(&self) -> u64 {
        self.edition.load(Ordering::Relaxed)
    }

    /// Raises the edition. It is a time, so that deleting the folder brings no old one back.
    pub fn begin_edition(&self) -> io::Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let edition = now.max(self.edition() + 1);
        self.edition.store(edition, Ordering::Relaxed);
        fs::write(self.folder.join(EDITION_FILE), edition.to_string())
    }

    /// How many bytes of previews this process has written.
    pub fn written(&self) -> u64 {
        self.written.load(Ordering::Relaxed)
    }

    /// Where a content's preview is, or would be, under these settings.
    pub fn path(&self, hash: &ContentHash, settings: Settings) -> PathBuf {
        self.shard(settings, hash.0[0]).join(format!("{hash}.{}", settings.format.extension()))
    }

    /// The previews of the contents whose hash starts with this byte.
    pub fn list(&self, first_byte: u8) -> io::Result<Vec<Stored>> {
        let mut found = Vec::new();
        for settings in self.shelves() {
            let stored = |entry: DirEntry| {
                let name = entry.file_name().into_string().ok()?;
                let mut hash = ContentHash([0; 32]);
                hex::decode_to_slice(name.get(..64)?, &mut hash.0).ok()?;
                let file = entry
                    .metadata()
                    .ok()
                    .filter(|file| file.is_file() && self.path(&hash, settings) == entry.path())?;
                let made = file.modified().ok()?;
                Some(Stored {
                    hash,
                    settings,
                    bytes: file.len(),
                    made,
                    viewed: file.accessed().ok().filter(|read| *read > made),
                })
            };
            found.extend(entries(&self.shard(settings, first_byte))?.into_iter().filter_map(stored));
        }
        Ok(found)
    }

    /// Removes a preview. One that has gone already counts as removed.
    pub fn remove(&self, hash: &ContentHash, settings: Settings) -> io::Result<()> {
        match fs::remove_file(self.path(hash, settings)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// The settings of a content's preview, which are `preferred` if there is such a one.
    pub(super) fn find(&self, hash: &ContentHash, preferred: Settings) -> Option<Settings> {
        // Writes are not flushed to disk, so a power cut can leave an empty file. That is no preview.
        let holds =
            |shelf: &Settings| fs::metadata(self.path(hash, *shelf)).is_ok_and(|file| file.is_file() && file.len() > 0);
        Some(preferred)
            .filter(holds)
            .or_else(|| self.shelves().into_iter().filter(|shelf| *shelf != preferred).find(holds))
    }

    /// Reads a preview, and notes the view in its access time, which many systems do not keep by themselves.
    pub(super) fn view(&self, hash: &ContentHash, settings: Settings) -> io::Result<Vec<u8>> {
        let path = self.path(hash, settings);
        let mut file = File::open(&path)?;
        let (times, mut bytes) = (file.metadata()?, Vec::new());
        file.read_to_end(&mut bytes)?;
        if let (Ok(made), Ok(read)) = (times.modified(), times.accessed())
            && (read <= made || read.elapsed().is_ok_and(|age| age > VIEW_PRECISION))
        {
            let viewed = FileTimes::new().set_accessed(SystemTime::now().max(made + CLOCK_STEP));
            _ = File::options().write(true).open(path).and_then(|file| file.set_times(viewed));
        }
        Ok(bytes)
    }

    /// Readers see the whole preview or none. The temporary file goes when it is dropped.
    ///
    /// One that `replaces` another is flushed, since the original may be away when a power cut is found out.
    pub(super) fn write(&self, hash: &ContentHash, settings: Settings, bytes: &[u8], replaces: bool) -> io::Result<()> {
        let shard = self.shard(settings, hash.0[0]);
        fs::create_dir_all(&shard)?;
        if !self.shelves().contains(&settings) {
            self.refresh();
        }
        let mut temporary =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).tempfile_in(shard)?;
        temporary.write_all(bytes)?;
        if replaces {
            temporary.as_file().sync_all()?;
        }
        temporary.into_temp_path().persist(self.path(hash, settings))?;
        self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    /// Removes a content's previews, except the one under `kept`.
    pub(super) fn remove_others(&self, hash: &ContentHash, kept: Settings) -> io::Result<()> {
        self.shelves().into_iter().filter(|shelf| *shelf != kept).try_for_each(|shelf| self.remove(hash, shelf))
    }

    pub(super) fn sweep(&self) -> io::Result<usize> {
        let mut removed = 0;
        for shelf in self.shelves() {
            for first_byte in 0..=u8::MAX {
                let abandoned = entries(&self.shard(shelf, first_byte))?.into_iter().filter(is_abandoned);
                // A file that is locked, or that another sweep took, must not end this one.
                removed += abandoned.filter(|entry| fs::remove_file(entry.path()).is_ok()).count();
            }
        }
        Ok(removed)
    }

    /// Removes the shelves that hold nothing, so that misses no longer look there.
    pub fn remove_empty_shelves(&self, kept: Settings) {
        for shelf in self.shelves().into_iter().filter(|shelf| ![kept, Settings::default()].contains(shelf)) {
            (0..=u8::MAX).for_each(|first_byte| _ = fs::remove_dir(self.shard(shelf, first_byte)));
            _ = fs::remove_dir(self.folder.join(shelf.to_string()));
        }
        self.refresh();
    }

    fn shelves(&self) -> Vec<Settings> {
        self.shelves.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn shard(&self, shelf: Settings, first_byte: u8) -> PathBuf {
        let name = format!("{first_byte:02x}");
        if shelf == Settings::default() {
            self.folder.join(name)
        } else {
            self.folder.join(shelf.to_string()).join(name)
        }
    }
}

fn entries(shard: &Path) -> io::Result<Vec<DirEntry>> {
    // A link or a junction leads to a folder that is not the cache's own.
    let is_ours = fs::symlink_metadata(shard).is_ok_and(|shard| shard.is_dir());
    if is_ours { fs::read_dir(shard)?.collect() } else { Ok(Vec::new()) }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let is_temporary = |name: &str| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
    let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    entry.file_name().to_str().is_some_and(is_temporary) && age().is_some_and(|age| age >= ABANDONED_AFTER)
}
