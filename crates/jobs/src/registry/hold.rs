//! Admission for a short change that the caller makes itself.

use tokio::sync::oneshot;

use super::{Error, JobContext, JobFailure, JobSpec, JobState, JobSummary, OnConflict, Registry, Result};

impl Registry {
    /// Starts a job whose work is whatever the caller does until it ends the [`Hold`].
    ///
    /// Whatever `spec` says, a hold is refused rather than queued, and cannot be cancelled.
    pub async fn hold(&self, spec: JobSpec) -> Result<Hold> {
        let (begin, begun) = oneshot::channel();
        let (outcome, ended) = oneshot::channel();
        let spec = JobSpec { cancellable: false, on_conflict: OnConflict::Refuse, ..spec };
        let work = |context| async {
            let _ = begin.send(context);
            ended
                .await
                .unwrap_or_else(|_| Err(JobFailure { code: None, message: "Stopped before its end.".to_owned() }))
        };
        let job = self.start(spec, work).await?;
        match begun.await {
            Ok(context) => Ok(Hold { registry: self.clone(), context, outcome }),
            // An exclusive hold gave up waiting for leases, at shutdown or after the time allowed.
            Err(_) if self.wait(job.id).await?.state == JobState::Cancelled => Err(Error::ShuttingDown),
            Err(_) => Err(Error::Busy { id: None, title: None }),
        }
    }
}

/// A running job that lasts until it is ended here. Dropping it, as an early `?` does, ends the job as failed.
#[must_use = "a hold fails when it is dropped"]
pub struct Hold {
    registry: Registry,
    context: JobContext,
    outcome: oneshot::Sender<Result<String, JobFailure>>,
}

impl Hold {
    /// Reports on the job while it is held.
    pub fn context(&self) -> &JobContext {
        &self.context
    }

    /// Ends the job as finished, with its last line. A conflicting job can start once this returns.
    pub async fn finish(self, line: impl Into<String>) -> Result<JobSummary> {
        self.end(Ok(line.into())).await
    }

    /// Ends the job as failed. A conflicting job can start once this returns.
    pub async fn fail(self, failure: JobFailure) -> Result<JobSummary> {
        self.end(Err(failure)).await
    }

    async fn end(self, outcome: Result<String, JobFailure>) -> Result<JobSummary> {
        let _ = self.outcome.send(outcome);
        self.registry.wait(self.context.id()).await
    }
}
