//! Named steps of risky work, at which tests of a debug build plant a crash or a failure.
//!
//! | Variable | Effect |
//! |---|---|
//! | `PROMPTARIUM_STEP_LOG=FILE` | Each step that is reached is added to `FILE`, one a line |
//! | `PROMPTARIUM_FAULT=STEP:kill`, `STEP:io` or `STEP:full` | At that step the process is killed, or the step fails |
//! | `PROMPTARIUM_FAULT=STEP#N:io` | The same, but only the Nth time that the step is reached |
//! | `PROMPTARIUM_NEXT_MIGRATION=SQL` | The format has one more migration |
//! | `PROMPTARIUM_FREE_SPACE=FILE` | While `FILE` holds a number, every drive has so many bytes free |
//!
//! Commas part several faults. A release build reads none of these.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::{env, process};

use crate::{Error, Result};

/// How often each step has been reached.
static REACHED: Mutex<BTreeMap<String, u32>> = Mutex::new(BTreeMap::new());

/// Marks the moment before a step, such as `backup.rename`. The caller treats an error as that step's own.
pub fn step(name: &str) -> io::Result<()> {
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let Some(log) = env::var_os("PROMPTARIUM_STEP_LOG") else { return planted(name) };
    File::options().create(true).append(true).open(log)?.write_all(format!("{name}\n").as_bytes())?;
    planted(name)
}

/// The same for a step that writes to the library's database, which fails as SQLite would.
pub fn database_step(name: &str) -> Result<()> {
    step(name).map_err(|cause| match cause.kind() {
        io::ErrorKind::StorageFull => Error::DiskFull,
        _ => Error::Storage(cause.to_string()),
    })
}

/// The migration that a test adds, so that there is an older format to start from.
pub(crate) fn next_migration() -> Option<&'static str> {
    let sql = cfg!(debug_assertions).then(|| env::var("PROMPTARIUM_NEXT_MIGRATION").ok());
    Some(sql.flatten()?.leak())
}

/// The free bytes that a test claims. They are in a file, so that they can change while a server runs.
pub(crate) fn claimed_free_space() -> Option<u64> {
    let file = cfg!(debug_assertions).then(|| env::var_os("PROMPTARIUM_FREE_SPACE")).flatten()?;
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

fn planted(name: &str) -> io::Result<()> {
    let Ok(faults) = env::var("PROMPTARIUM_FAULT") else { return Ok(()) };
    let mut reached = REACHED.lock().unwrap_or_else(PoisonError::into_inner);
    let numbered = format!("{name}#{}", reached.entry(name.into()).and_modify(|count| *count += 1).or_insert(1));
    let mut faults = faults.split(',').filter_map(|fault| fault.split_once(':'));
    match faults.find(|(place, _)| *place == name || *place == numbered) {
        Some((_, "kill")) => die(),
        Some((_, "full")) => Err(io::ErrorKind::StorageFull.into()),
        Some(_) => Err(io::Error::other("a planted failure")),
        None => Ok(()),
    }
}

/// `exit` would flush what is buffered, and on Unix `abort` would dump core.
fn die() -> ! {
    if cfg!(unix) {
        _ = process::Command::new("sh").args(["-c", &format!("kill -9 {}", process::id())]).status();
    }
    process::abort()
}
