//! Running an outside program within limits.

use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::preview::NoFrame;

/// How soon a shutdown or the end of the time limit is noticed.
const GLANCE: Duration = Duration::from_millis(20);
/// ffmpeg's exit status when a signal asked it to stop, as Ctrl-C in our terminal does.
const SIGNALLED: i32 = 255;

#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub(super) end: Instant,
    pub(super) bytes: u64,
    pub(super) is_background: bool,
    pub(super) stop: &'a AtomicBool,
}

/// What the program printed, or None if it failed or printed too much. It never outlives this call.
pub(super) fn output(command: &mut Command, limits: Limits<'_>) -> Result<Option<Vec<u8>>, NoFrame> {
    let interrupted = |error: io::Error| NoFrame::Interrupted(format!("ffmpeg could not be run: {}", error.kind()));
    limits.check()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = Running(spawn(command, limits.is_background).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => NoFrame::Unavailable,
        _ => interrupted(error),
    })?);

    let mut stdout = child.0.stdout.take().expect("stdout is piped").take(limits.bytes + 1);
    let (sender, receiver) = mpsc::channel();
    // It is not joined, because a wrapper script's own child could keep the pipe open.
    let reader = move || {
        let mut bytes = Vec::new();
        _ = sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes));
    };
    thread::Builder::new().name("ffmpeg-output".into()).spawn(reader).map_err(interrupted)?;
    let bytes = loop {
        match receiver.recv_timeout(GLANCE) {
            Ok(read) => break read.map_err(interrupted)?,
            Err(RecvTimeoutError::Timeout) => limits.check()?,
            Err(RecvTimeoutError::Disconnected) => return Err(interrupted(io::ErrorKind::BrokenPipe.into())),
        }
    };
    if bytes.len() as u64 > limits.bytes {
        return Ok(None);
    }
    loop {
        match child.0.try_wait().map_err(interrupted)?.map(|status| status.code()) {
            Some(None | Some(SIGNALLED)) => return Err(NoFrame::Interrupted("ffmpeg crashed or was killed".into())),
            Some(Some(code)) => return Ok((code == 0).then_some(bytes)),
            None => limits.check()?,
        }
        thread::sleep(Duration::from_millis(1));
    }
}

impl Limits<'_> {
    fn check(self) -> Result<(), NoFrame> {
        if self.stop.load(Ordering::Relaxed) {
            Err(NoFrame::Unavailable)
        } else if Instant::now() >= self.end {
            Err(NoFrame::TimedOut)
        } else {
            Ok(())
        }
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot set a priority")]
fn spawn(command: &mut Command, is_background: bool) -> io::Result<Child> {
    let child = command.spawn()?;
    if is_background {
        // SAFETY: it takes no pointer, and the id is our child's until we wait for it.
        unsafe { libc::setpriority(libc::PRIO_PROCESS, child.id() as _, 19) };
    }
    Ok(child)
}

#[cfg(windows)]
fn spawn(command: &mut Command, is_background: bool) -> io::Result<Child> {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const IDLE_PRIORITY_CLASS: u32 = 0x40;
    let priority = if is_background { IDLE_PRIORITY_CLASS } else { 0 };
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW | priority).spawn()
}
