//! The registry's history, kept in the library.

use promptarium_db_core::{Library, StoredJob};

use crate::registry::{JobId, JobReport, JobStore, JobSummary, StoreError, StoreFuture};

pub(super) struct LibraryJobStore(pub Library);

impl JobStore for LibraryJobStore {
    fn create(&self, summary: JobSummary) -> StoreFuture<'_, JobId> {
        Box::pin(async move { Ok(JobId(self.0.create_job(&stored(&summary)?.summary).await?)) })
    }

    fn save_progress(&self, summary: JobSummary) -> StoreFuture<'_, ()> {
        Box::pin(async move { Ok(self.0.update_job(&stored(&summary)?).await?) })
    }

    fn save_report(&self, report: JobReport) -> StoreFuture<'_, ()> {
        Box::pin(async move { Ok(self.0.end_job(&stored(&report.summary)?, &serde_json::to_vec(&report)?).await?) })
    }

    fn list(&self) -> StoreFuture<'_, Vec<JobSummary>> {
        let summary = |job: StoredJob| Ok(JobSummary { id: JobId(job.id), ..serde_json::from_str(&job.summary)? });
        Box::pin(async move { self.0.jobs().await?.into_iter().map(summary).collect() })
    }

    fn report(&self, id: JobId) -> StoreFuture<'_, Option<JobReport>> {
        Box::pin(
            async move { Ok(self.0.job_report(id.0).await?.map(|json| serde_json::from_slice(&json)).transpose()?) },
        )
    }

    fn prune(&self, ids: Vec<JobId>) -> StoreFuture<'_, ()> {
        Box::pin(async move { Ok(self.0.delete_jobs(ids.into_iter().map(|id| id.0)).await?) })
    }
}

pub(super) fn stored(summary: &JobSummary) -> Result<StoredJob, StoreError> {
    Ok(StoredJob { id: summary.id.0, summary: serde_json::to_string(summary)? })
}
