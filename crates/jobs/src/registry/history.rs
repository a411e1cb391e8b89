//! Reading the jobs of every process, past and present.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::claims::Note;
use super::job::Ending;
use super::{Error, JobId, JobReport, JobState, JobSummary, Registry, Result, lock};

/// How many ended jobs of each kind are remembered, so that frequent small ones never push out the others.
pub const HISTORY_LENGTH: usize = 20;

/// How often [`Registry::wait`] reads the store for a job of another process.
const STORE_POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Registry {
    /// The jobs of all processes: running, then queued, then the last that ended, each newest first.
    pub async fn list(&self) -> Result<Vec<JobSummary>> {
        let stored = self.stored_jobs().await?.into_iter().map(|mut job| {
            // An unfinished job that is not replaced below is another process's, and out of this one's reach.
            job.cancellable &= job.state.is_final();
            (job.id, job)
        });
        let mut jobs: BTreeMap<_, _> = stored.collect();
        jobs.extend(lock(&self.shared.live).iter().map(|(&id, job)| (id, job.summary())));
        for id in expired(jobs.values()) {
            jobs.remove(&id);
        }
        let mut jobs: Vec<_> = jobs.into_values().collect();
        jobs.sort_by_key(|job| (job.state.is_final(), job.state == JobState::Queued, Reverse(job.id)));
        Ok(jobs)
    }

    /// All that a job has reported so far. Another process's rows and log appear only once its job has ended.
    pub async fn report(&self, id: JobId) -> Result<JobReport> {
        if let Some(job) = self.live_job(id) {
            return Ok(job.report());
        }
        let summary = self.summary(id).await?;
        Ok(self.shared.store.report(id).await?.unwrap_or_else(|| JobReport::without_detail(summary)))
    }

    /// The present summary of a job of any process.
    pub async fn summary(&self, id: JobId) -> Result<JobSummary> {
        self.list().await?.into_iter().find(|job| job.id == id).ok_or(Error::NotFound(id))
    }

    /// Waits for a job of any process to end. By then its report is stored and a conflicting job can start.
    pub async fn wait(&self, id: JobId) -> Result<JobSummary> {
        if let Some(mut follower) = self.follow(id)
            && let Ok(summary) = follower.wait_for(|summary| summary.state.is_final()).await
        {
            return Ok(summary.clone());
        }
        loop {
            let summary = self.summary(id).await?;
            if summary.state.is_final() {
                return Ok(summary);
            }
            tokio::time::sleep(STORE_POLL_INTERVAL).await;
        }
    }

    /// The stored jobs, after marking as interrupted those whose process is gone.
    pub(super) async fn stored_jobs(&self) -> Result<Vec<JobSummary>> {
        let store = &self.shared.store;
        let jobs = store.list().await?;
        let mut suspects: Vec<_> =
            jobs.iter().filter(|job| !job.state.is_final() && self.live_job(job.id).is_none()).collect();
        if !suspects.is_empty() {
            let claims = Note::all(&self.shared.locks)?;
            suspects.retain(|job| !claims.iter().any(|claim| claim.describes(job)));
        }
        if suspects.is_empty() {
            return Ok(jobs);
        }

        // A suspect may simply have ended between the two looks, so only a later reading can convict it.
        let mut later = store.list().await?;
        for job in &mut later {
            if !job.state.is_final() && suspects.iter().any(|suspect| suspect.id == job.id) {
                job.listed.values_mut().for_each(|rows| *rows = 0);
                job.log_length = 0;
                *job = Ending::Interrupted.close(job.clone());
                store.save_report(JobReport::without_detail(job.clone())).await?;
            }
        }
        Ok(later)
    }

    pub(super) async fn prune_history(&self) {
        let store = &self.shared.store;
        let pruned = async {
            let ids = expired(store.list().await?.iter());
            if ids.is_empty() { Ok(()) } else { store.prune(ids).await }
        };
        if let Err(error) = pruned.await {
            tracing::warn!(%error, "cannot prune the job history");
        }
    }
}

/// The ended jobs that no longer fit in the history. They go by their end, or a long job would vanish as it ended.
fn expired<'a>(jobs: impl Iterator<Item = &'a JobSummary>) -> Vec<JobId> {
    let mut ended: Vec<_> = jobs.filter_map(|job| Some((&job.kind, job.finished_at?, job.id))).collect();
    ended.sort_by_key(|&key| Reverse(key));
    let kinds = ended.chunk_by(|one, other| one.0 == other.0);
    kinds.flat_map(|jobs| jobs.iter().skip(HISTORY_LENGTH)).map(|&(.., id)| id).collect()
}
