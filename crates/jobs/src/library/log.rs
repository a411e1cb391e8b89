//! A server's log files. A process has one log, which goes to the library that it keeps current.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use tracing::{Level, Metadata};

use super::workers::blocking;
use super::{Engine, Error, LogLevel, LogSettings, Result};
use crate::lock;

const FOLDER: &str = "logs";
/// The most files that the settings allow.
const MOST_FILES: u32 = 100;
/// How much is held while no library is open, as during a move.
const HELD_BYTES: usize = 256 << 10;
/// How much of the log's end a tail looks at.
const TAIL_BYTES: u64 = 2 << 20;
/// The most lines in a tail.
const TAIL_LINES: usize = 5000;

static SINK: Mutex<Sink> = Mutex::new(Sink { target: None, level: Level::INFO, held: Vec::new() });

struct Sink {
    target: Option<(PathBuf, LogSettings)>,
    level: Level,
    held: Vec<u8>,
}

/// Takes whole lines for the log files. It keeps no file open, so their folder can move.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogWriter;

impl LogWriter {
    /// Whether an event belongs in the files. Other crates' details may quote requests or statements, and never do.
    pub fn wants(event: &Metadata<'_>) -> bool {
        let level = *event.level();
        (level <= Level::WARN || event.target().starts_with("promptarium")) && level <= lock(&SINK).level
    }
}

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut sink = lock(&SINK);
        if sink.held.len() < HELD_BYTES {
            sink.held.extend_from_slice(line);
        }
        sink.flush().map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&SINK).flush()
    }
}

impl Sink {
    fn flush(&mut self) -> io::Result<()> {
        let Some((library, settings)) = self.target.as_ref().filter(|_| !self.held.is_empty()) else { return Ok(()) };
        append(library, *settings, &std::mem::take(&mut self.held))
    }
}

fn append(library: &Path, settings: LogSettings, lines: &[u8]) -> io::Result<()> {
    let newest = path(library, 0);
    match fs::metadata(&newest) {
        Ok(file) if file.len() + lines.len() as u64 > settings.file_mb << 20 => {
            // A file that another program holds open stays, and the line is still written.
            (settings.files - 1..MOST_FILES).for_each(|age| _ = fs::remove_file(path(library, age)));
            (1..settings.files).rev().for_each(|age| _ = fs::rename(path(library, age - 1), path(library, age)));
        }
        Ok(_) => {}
        Err(_) => _ = fs::create_dir(library.join(FOLDER)),
    }
    File::options().create(true).append(true).open(newest)?.write_all(lines)
}

fn path(library: &Path, age: u32) -> PathBuf {
    library.join(FOLDER).join(if age == 0 { "promptarium.log".to_owned() } else { format!("promptarium.{age}.log") })
}

/// The end of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LogTail {
    /// The last lines, oldest first. Each has the time in UTC, the level and the text.
    pub lines: Vec<String>,
    /// The size of the whole log.
    pub bytes: u64,
    /// How many files it has.
    pub files: usize,
}

impl Engine {
    /// The log's files, oldest first. They are open, so a rotation cannot disturb their reader.
    pub async fn log_files(&self) -> Result<Vec<File>> {
        let library = self.library.folder().to_owned();
        blocking(move || {
            let _no_rotation = lock(&SINK);
            let files = (0..MOST_FILES).rev().map(|age| File::open(path(&library, age)));
            let present = files.filter(|file| !file.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound));
            present.collect::<io::Result<_>>().map_err(Error::FileUnreadable)
        })
        .await
    }

    /// The last `lines` of the log, up to 5,000.
    pub async fn log_tail(&self, lines: usize) -> Result<LogTail> {
        let files = self.log_files().await?;
        blocking(move || tail(&files, lines.min(TAIL_LINES)).map_err(Error::FileUnreadable)).await
    }

    /// Sends the process's log to this library, under its settings.
    pub(super) fn attach_log(&self) {
        let settings = self.settings().log;
        let mut sink = lock(&SINK);
        sink.level = match settings.level {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
        };
        sink.target = Some((self.library.folder().to_owned(), settings));
        _ = sink.flush();
    }

    /// Whether the process's log goes to this library.
    pub(super) fn has_log(&self) -> bool {
        lock(&SINK).target.as_ref().is_some_and(|(library, _)| library == self.library.folder())
    }

    pub(super) fn detach_log(&self) {
        lock(&SINK).target.take_if(|(library, _)| library == self.library.folder());
    }
}

fn tail(files: &[File], count: usize) -> io::Result<LogTail> {
    let sizes = files.iter().map(|file| Ok(file.metadata()?.len())).collect::<io::Result<Vec<_>>>()?;
    let bytes: u64 = sizes.iter().sum();
    let (mut end, mut to_skip) = (Vec::new(), bytes.saturating_sub(TAIL_BYTES));
    for (mut file, size) in files.iter().zip(sizes) {
        to_skip -= file.seek(SeekFrom::Start(to_skip.min(size)))?;
        file.read_to_end(&mut end)?;
    }
    let text = String::from_utf8_lossy(&end);
    // The first line of a part is only the end of one.
    let lines = Vec::from_iter(text.lines().skip(usize::from(bytes > TAIL_BYTES)));
    let lines = lines[lines.len().saturating_sub(count)..].iter().map(ToString::to_string).collect();
    Ok(LogTail { lines, bytes, files: files.len() })
}
