//! Long work, admitted, followed and remembered.
//!
//! A [`Registry`] admits a job described by a [`JobSpec`], runs it with a [`JobContext`] through which it reports,
//! and keeps its [`JobReport`] in a [`JobStore`]. Registries that share a lock folder and a store respect each
//! other's jobs, whichever processes they are in.
//!
//! ```
//! use std::sync::Arc;
//!
//! use promptarium_jobs::registry::{Admission, JobSpec, JobState, MemoryStore, Registry};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let registry = Registry::open(Arc::new(MemoryStore::default()), folder.path()).await?;
//! let spec = JobSpec::new("count", "Count sheep", Admission::Read).groups(&["sheep"]);
//! let job = registry
//!     .start(spec, |job| async move {
//!         job.count("sheep", 3);
//!         Ok("Counted 3 sheep.".to_owned())
//!     })
//!     .await?;
//!
//! let ended = registry.wait(job.id).await?;
//! assert_eq!((ended.state, ended.counters["sheep"]), (JobState::Finished, 3));
//! # Ok(())
//! # }
//! ```

mod claims;
mod context;
mod error;
mod gate;
mod handover;
mod history;
mod hold;
mod job;
mod locks;
mod report;
mod run;
mod spec;
mod store;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{broadcast, oneshot, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::context::JobContext;
pub use self::error::{Error, JobFailure, Result};
pub use self::gate::{GatePass, Lease};
pub use self::handover::Handover;
pub use self::history::HISTORY_LENGTH;
pub use self::hold::Hold;
use self::job::{Ending, Job};
use self::locks::LockFolder;
pub use self::report::{
    JobId, JobReport, JobState, JobSummary, LogLine, MAX_GROUP_ROWS, MAX_LOG_LINES, OutcomeGroup, OutcomeRow,
};
pub use self::spec::{Admission, JobSpec, OnConflict};
pub use self::store::{JobStore, MemoryStore, StoreError, StoreFuture};
use crate::lock;

/// How long [`Registry::shutdown`] waits for jobs to stop.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(30);
/// How many updates a subscriber may fall behind.
const UPDATE_BACKLOG: usize = 1024;

/// The jobs of one process. Clones share them.
#[derive(Clone)]
pub struct Registry {
    shared: Arc<Shared>,
}

struct Shared {
    store: Arc<dyn JobStore>,
    locks: LockFolder,
    /// This registry's jobs, until their reports are stored.
    live: Mutex<BTreeMap<JobId, Arc<Job>>>,
    /// Held while a job joins the queue, so that an equal one arriving with it finds it there.
    queueing: tokio::sync::Mutex<()>,
    updates: broadcast::Sender<JobSummary>,
    closing: CancellationToken,
    tasks: TaskTracker,
    runtime: Handle,
}

impl Registry {
    /// Opens a registry, and marks as interrupted the stored jobs whose process is gone.
    ///
    /// Jobs run on the runtime that calls this, whichever one starts them. `lock_folder` is created if needed.
    pub async fn open(store: Arc<dyn JobStore>, lock_folder: &Path) -> Result<Self> {
        let shared = Shared {
            store,
            locks: LockFolder::create(lock_folder)?,
            live: Mutex::default(),
            queueing: tokio::sync::Mutex::default(),
            updates: broadcast::Sender::new(UPDATE_BACKLOG),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
            runtime: Handle::current(),
        };
        let registry = Self { shared: Arc::new(shared) };
        registry.stored_jobs().await?;
        Ok(registry)
    }

    /// Starts or queues `work`, which returns the job's last line. Dropping this future does not stop the job.
    ///
    /// Work that returns `Ok` after it was asked to stop ends as cancelled, and a panic ends as failed.
    pub async fn start<F, Fut>(&self, spec: JobSpec, work: F) -> Result<JobSummary>
    where
        F: FnOnce(JobContext) -> Fut + Send + 'static,
        Fut: Future<Output = Result<String, JobFailure>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let work: run::Work = Box::new(|context| Box::pin(work(context)));
        self.shared.tasks.spawn_on(self.clone().run(spec, work, reply), &self.shared.runtime);
        answer.await.unwrap_or(Err(Error::ShuttingDown))
    }

    /// Asks a job to stop. False if it has ended, cannot be cancelled, or belongs to another process.
    pub fn cancel(&self, id: JobId) -> bool {
        self.live_job(id).is_some_and(|job| job.cancel())
    }

    /// The summary of one of this registry's jobs, now and as it changes. `None` once the job is history.
    pub fn follow(&self, id: JobId) -> Option<watch::Receiver<JobSummary>> {
        self.live_job(id).map(|job| job.follow())
    }

    /// Updates of all this registry's jobs: every change of state, and progress about ten times a second.
    pub fn subscribe(&self) -> broadcast::Receiver<JobSummary> {
        self.shared.updates.subscribe()
    }

    /// Refuses new work, cancels what is queued or cancellable, and waits up to 30 seconds for the rest.
    ///
    /// A job that is still running then is stored as interrupted. It keeps its admission until it really stops.
    pub async fn shutdown(&self) {
        self.shared.closing.cancel();
        self.shared.tasks.close();
        if tokio::time::timeout(SHUTDOWN_WAIT, self.shared.tasks.wait()).await.is_ok() {
            return;
        }
        let stragglers: Vec<_> = lock(&self.shared.live).values().cloned().collect();
        for job in stragglers {
            tracing::warn!(job = %job.id(), "a job was still running at shutdown");
            self.conclude(&job, Ending::Interrupted, None).await;
        }
    }

    fn live_job(&self, id: JobId) -> Option<Arc<Job>> {
        lock(&self.shared.live).get(&id).cloned()
    }
}
