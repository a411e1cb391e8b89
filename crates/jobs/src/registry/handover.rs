//! A job that outlives its registry, because its work is to replace the store.

use std::sync::Arc;

use super::job::{Ending, Job};
use super::{Hold, JobFailure, JobReport, Registry, Result};

/// A job that its registry no longer waits for, and will not store. From [`Hold::hand_over`].
#[must_use = "the job stays unfinished until it is ended"]
pub struct Handover {
    job: Arc<Job>,
}

impl Hold {
    /// Gives up the job's admission without ending it, so that its registry can shut down.
    pub fn hand_over(self) -> Handover {
        let job = Arc::clone(&self.context().job);
        // A sealed job is not concluded when its work returns.
        job.seal(Ending::Interrupted);
        Handover { job }
    }
}

impl Handover {
    /// The report that the job would have with this outcome.
    pub fn report(&self, outcome: Result<String, JobFailure>) -> JobReport {
        let report = self.job.report();
        JobReport { summary: outcome.map_or_else(Ending::Failed, Ending::Finished).close(report.summary), ..report }
    }

    /// Ends the job, in the store of the registry that has taken over, if one has.
    pub async fn end(self, outcome: Result<String, JobFailure>, successor: Option<&Registry>) {
        let report = self.report(outcome);
        let summary = report.summary.clone();
        if let Some(registry) = successor
            && let Err(error) = registry.shared.store.save_report(report).await
        {
            tracing::error!(%error, job = %summary.id, "cannot store a job's report");
        }
        self.job.publish_end(summary);
    }
}
