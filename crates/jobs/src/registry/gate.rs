//! How work that is not admitted as a job stays clear of exclusive work.
//!
//! Such work holds a shared lock on one file, and only then checks that the gate is open. Exclusive work closes the
//! gate, and only then checks that nobody holds that lock. So at least one of them sees the other.

use std::fs::File;
use std::io;
use std::time::Duration;

use super::claims::Note;
use super::locks::{Held, LockFolder, is_locked};
use super::{Admission, Error, JobFailure, Registry, Result};

const GATE_LOCK: &str = "gate.lock";
const PASSES_LOCK: &str = "passes.lock";

/// How long exclusive work waits for open leases and passes.
const DRAIN_WAIT: Duration = Duration::from_secs(30);
/// How long to wait after the lock files could not be opened, as when the process is short of handles.
const RETRY_WAIT: Duration = Duration::from_secs(1);

impl Registry {
    /// Marks a read that exclusive work must wait for. Refused as busy while exclusive work runs in any process.
    pub fn lease(&self) -> Result<Lease> {
        let locks = &self.shared.locks;
        match GatePass::try_take(locks).map_err(|source| locks.error(source))? {
            Some(pass) => Ok(Lease { _pass: pass }),
            None => {
                let exclusive = Note::all(locks)?.into_iter().find(|note| note.admission == Admission::Exclusive);
                Err(exclusive.map_or(Error::Busy { id: None, title: None }, |note| note.busy()))
            }
        }
    }

    /// Waits, as exclusive work does, for the leases and passes of every process. New ones are refused only meanwhile.
    pub async fn await_leases(&self) -> Result<()> {
        ClosedGate::close(&self.shared.locks)?.drain().await.map_err(|_| Error::Busy { id: None, title: None })
    }

    /// Waits while exclusive work runs in any process. `None` once the registry is shutting down.
    ///
    /// Keep the pass for one batch, and drop it before asking for the next: exclusive work waits for it.
    pub async fn pass_gate(&self) -> Option<GatePass> {
        let locks = &self.shared.locks;
        let pass = async {
            loop {
                match locks.until(|| GatePass::try_take(locks)).await {
                    Ok(pass) => return pass,
                    Err(error) => tracing::warn!(?error, "background work is waiting for its lock files"),
                }
                tokio::time::sleep(RETRY_WAIT).await;
            }
        };
        self.shared.closing.run_until_cancelled(pass).await
    }
}

/// Keeps exclusive work from beginning until it is dropped. From [`Registry::lease`].
#[derive(Debug)]
#[must_use = "a lease ends when it is dropped"]
pub struct Lease {
    _pass: GatePass,
}

/// Keeps exclusive work from beginning until it is dropped. From [`Registry::pass_gate`].
#[derive(Debug)]
#[must_use = "a pass ends when it is dropped"]
pub struct GatePass {
    folder: LockFolder,
    lock: Option<Held>,
}

impl GatePass {
    fn try_take(folder: &LockFolder) -> io::Result<Option<Self>> {
        let gate = folder.open(GATE_LOCK)?;
        // Looking first keeps a crowd of waiters from holding the lock that exclusive work is waiting for.
        if is_locked(&gate)? {
            return Ok(None);
        }
        let Some(lock) = folder.try_lock(PASSES_LOCK, File::try_lock_shared)? else {
            return Ok(None);
        };
        let pass = Self { folder: folder.clone(), lock: Some(lock) };
        Ok((!is_locked(&gate)?).then_some(pass))
    }
}

impl Drop for GatePass {
    fn drop(&mut self) {
        self.lock = None;
        self.folder.announce_release();
    }
}

/// Refuses new leases and passes until it is dropped. Only an admitted exclusive job has one.
pub(super) struct ClosedGate {
    folder: LockFolder,
    _lock: Held,
}

impl ClosedGate {
    pub(super) fn close(folder: &LockFolder) -> Result<Self> {
        let lock = folder.lock(GATE_LOCK).map_err(|source| folder.error(source))?;
        Ok(Self { folder: folder.clone(), _lock: lock })
    }

    /// Waits for the leases and passes that were taken before the gate closed.
    pub(super) async fn drain(&self) -> Result<(), JobFailure> {
        let drained = self.folder.until(|| self.folder.try_lock(PASSES_LOCK, File::try_lock));
        match tokio::time::timeout(DRAIN_WAIT, drained).await {
            Ok(lock) => lock.map(drop).map_err(JobFailure::unforeseen),
            Err(_) => Err(JobFailure::coded("busy", "Other work was still under way. Nothing was changed; try again.")),
        }
    }
}
