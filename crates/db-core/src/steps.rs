//! Named steps of risky work, at which tests of a debug build plant a crash or a failure.
//!
//! | Variable | Effect |
//! |---|---|
//! | `PROMPTARIUM_STEP_LOG=FILE` | Each step that is reached is added to `FILE`, one a line |
//! | `PROMPTARIUM_FAULT=STEP:kill`, `STEP:io` or `STEP:full` | At that step the process is killed, or the step fails |
//!
//! A release build reads neither.

use std::fs::File;
use std::io::{self, Write};
use std::{env, process};

/// Marks the moment before a step, such as `backup.rename`. The caller treats an error as that step's own.
pub fn step(name: &str) -> io::Result<()> {
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    if let Some(log) = env::var_os("PROMPTARIUM_STEP_LOG") {
        File::options().create(true).append(true).open(log)?.write_all(format!("{name}\n").as_bytes())?;
    }
    let faults = env::var("PROMPTARIUM_FAULT").unwrap_or_default();
    match faults.split(',').find_map(|fault| fault.strip_prefix(name)?.strip_prefix(':')) {
        Some("kill") => process::abort(),
        Some("full") => Err(io::ErrorKind::StorageFull.into()),
        Some(_) => Err(io::Error::other("a planted failure")),
        None => Ok(()),
    }
}
