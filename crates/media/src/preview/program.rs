//! An outside program that may not be installed.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::process::{self, Limits};

const PROBE_TIME: Duration = Duration::from_secs(10);
const PROBE_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct Program {
    path: PathBuf,
    version_flag: &'static str,
    /// How long its absence is believed.
    pub recheck_after: Duration,
    presence: Mutex<Presence>,
}

#[derive(Debug)]
enum Presence {
    Unknown,
    Present(String),
    AbsentAt(Instant),
}

impl Program {
    pub fn new(path: PathBuf, version_flag: &'static str) -> Self {
        Self { path, version_flag, recheck_after: Duration::from_secs(60), presence: Mutex::new(Presence::Unknown) }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        // With it, every run of ffmpeg would leave a log file behind.
        command.env_remove("FFREPORT");
        command
    }

    /// What it calls itself. It must run, and not only exist, or a broken installation would fail every file.
    pub fn version(&self, stop: &AtomicBool) -> Option<String> {
        let mut presence = self.presence();
        match &*presence {
            Presence::Present(version) => return Some(version.clone()),
            Presence::AbsentAt(then) if then.elapsed() < self.recheck_after => return None,
            Presence::AbsentAt(_) | Presence::Unknown => {}
        }
        let limits = Limits { end: Instant::now() + PROBE_TIME, bytes: PROBE_BYTES, is_background: false, stop };
        let printed = process::output(self.command().arg(self.version_flag), limits).ok().flatten();
        let version = printed.map(|printed| {
            let text = String::from_utf8_lossy(&printed);
            let line = text.lines().next().unwrap_or_default();
            line.split_once(" Copyright").map_or(line, |(name, _)| name).to_owned()
        });
        *presence = version.clone().map_or_else(|| Presence::AbsentAt(Instant::now()), Presence::Present);
        version
    }

    /// Has the next caller look for it again.
    pub fn forget(&self) {
        *self.presence() = Presence::Unknown;
    }

    fn presence(&self) -> MutexGuard<'_, Presence> {
        self.presence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
