//! Frames from the `ffmpeg` program.

mod arguments;
mod process;

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use self::process::Limits;
use super::{Clip, FrameExtractor, NoFrame, Undecodable};

const PROBE_TIME: Duration = Duration::from_secs(10);
/// Room for a PNG's headers, or for the answer to `-version`.
const SPARE_BYTES: u64 = 1 << 20;

/// Runs `ffmpeg`, without a shell, on one local file at a time.
#[derive(Debug)]
pub struct Ffmpeg {
    program: PathBuf,
    time_limit: Duration,
    recheck_after: Duration,
    presence: Mutex<Presence>,
}

#[derive(Clone, Copy, Debug)]
enum Presence {
    Unknown,
    Present,
    AbsentAt(Instant),
}

impl Default for Ffmpeg {
    /// The program that `PROMPTARIUM_FFMPEG` names, or else `ffmpeg` on `PATH`.
    fn default() -> Self {
        Self::new(env::var_os("PROMPTARIUM_FFMPEG").filter(|path| !path.is_empty()).unwrap_or("ffmpeg".into()))
    }
}

impl Ffmpeg {
    /// This program. It is not looked for until it is needed.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            time_limit: Duration::from_secs(30),
            recheck_after: Duration::from_secs(60),
            presence: Mutex::new(Presence::Unknown),
        }
    }

    /// How long one clip may take; 30 s by default.
    #[must_use]
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// How long the program's absence is believed; 60 s by default.
    #[must_use]
    pub fn with_recheck_after(self, recheck_after: Duration) -> Self {
        Self { recheck_after, ..self }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // With it, every run would leave a log file behind.
        command.env_remove("FFREPORT");
        command
    }

    fn presence(&self) -> MutexGuard<'_, Presence> {
        self.presence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FrameExtractor for Ffmpeg {
    /// It must run, and not only exist, or a broken installation would make every clip seem undecodable.
    fn is_available(&self, stop: &AtomicBool) -> bool {
        let mut presence = self.presence();
        match *presence {
            Presence::Present => return true,
            Presence::AbsentAt(then) if then.elapsed() < self.recheck_after => return false,
            Presence::AbsentAt(_) | Presence::Unknown => {}
        }
        let limits = Limits { end: Instant::now() + PROBE_TIME, bytes: SPARE_BYTES, is_background: false, stop };
        let runs = matches!(process::output(self.command().arg("-version"), limits), Ok(Some(_)));
        *presence = if runs { Presence::Present } else { Presence::AbsentAt(Instant::now()) };
        runs
    }

    fn extract(&self, clip: &Clip<'_>, edge: u32, stop: &AtomicBool) -> Result<Vec<u8>, NoFrame> {
        let bytes = u64::from(edge).pow(2).saturating_mul(5).saturating_add(SPARE_BYTES);
        let limits = Limits { end: Instant::now() + self.time_limit, bytes, is_background: clip.is_background, stop };
        for attempt in arguments::attempts(clip, edge) {
            match process::output(self.command().args(attempt), limits) {
                Ok(Some(picture)) if !picture.is_empty() => return Ok(picture),
                Ok(_) => {}
                Err(failure) => {
                    if failure == NoFrame::Unavailable {
                        *self.presence() = Presence::Unknown;
                    }
                    return Err(failure);
                }
            }
        }
        Err(NoFrame::Undecodable(Undecodable("ffmpeg cannot decode it".into())))
    }
}
