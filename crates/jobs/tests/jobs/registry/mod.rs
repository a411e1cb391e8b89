//! The registry, on real lock files. Two registries on one [`Site`] stand for two processes.

mod admission;
mod exclusive;
mod history;
mod processes;
mod queue;
mod reporting;
mod stopping;

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use promptarium_jobs::registry::{
    Admission, Error, JobContext, JobId, JobSpec, JobState, JobSummary, MemoryStore, OnConflict, Registry,
};
use tempfile::TempDir;
use tokio::sync::oneshot;

/// What the processes that use one library share.
struct Site {
    store: Arc<MemoryStore>,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        Self { store: Arc::default(), folder: TempDir::new().unwrap() }
    }

    async fn open(&self) -> Registry {
        Registry::open(self.store.clone(), self.folder.path()).await.unwrap()
    }
}

/// A job that does nothing until the test ends it or it is cancelled.
struct Puppet {
    registry: Registry,
    id: JobId,
    first_state: JobState,
    context: oneshot::Receiver<JobContext>,
    release: oneshot::Sender<()>,
}

impl Puppet {
    async fn start(registry: &Registry, spec: JobSpec) -> Self {
        Self::try_start(registry, spec).await.unwrap()
    }

    async fn try_start(registry: &Registry, spec: JobSpec) -> Result<Self, Error> {
        let (begin, context) = oneshot::channel();
        let (release, released) = oneshot::channel();
        let work = |job: JobContext| async move {
            let _ = begin.send(job.clone());
            tokio::select! {
                _ = released => Ok("Done.".to_owned()),
                () = job.cancelled() => Ok("Stopped early.".to_owned()),
            }
        };
        let job = registry.start(spec, work).await?;
        Ok(Self { registry: registry.clone(), id: job.id, first_state: job.state, context, release })
    }

    /// Waits until the work has been called.
    async fn begun(&mut self) -> JobContext {
        (&mut self.context).await.unwrap()
    }

    fn has_begun(&self) -> bool {
        !self.context.is_empty()
    }

    async fn state(&self) -> JobState {
        self.registry.summary(self.id).await.unwrap().state
    }

    async fn finish(self) -> JobSummary {
        drop(self.release);
        self.registry.wait(self.id).await.unwrap()
    }
}

fn spec(kind: &str, admission: Admission) -> JobSpec {
    JobSpec::new(kind, format!("The {kind}"), admission)
}

fn queueing(kind: &str, admission: Admission) -> JobSpec {
    spec(kind, admission).on_conflict(OnConflict::Queue)
}

/// The job that a refusal names.
fn blocker<T>(verdict: Result<T, Error>) -> Option<JobId> {
    match verdict {
        Err(Error::Busy { id, .. }) => id,
        Err(other) => panic!("refused for another reason: {other}"),
        Ok(_) => panic!("not refused"),
    }
}

fn must_wait(future: impl Future) -> bool {
    pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

/// On a paused clock, lets every task get as far as it can in this much time.
async fn let_seconds_pass(seconds: u64) {
    tokio::time::sleep(std::time::Duration::from_secs(seconds)).await;
}
