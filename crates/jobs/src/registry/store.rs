//! Where jobs are remembered.

use std::collections::BTreeMap;
use std::future::ready;
use std::pin::Pin;
use std::sync::Mutex;

use super::{JobId, JobReport, JobSummary, lock};

/// Keeps a summary for each job, and a report for each that has ended. The registry decides what is kept.
pub trait JobStore: Send + Sync {
    /// Stores a new job under an id larger than any before. Later reads carry that id in place of `summary.id`.
    fn create(&self, summary: JobSummary) -> StoreFuture<'_, JobId>;

    /// Replaces the summary of a job, unless its report is stored.
    fn save_progress(&self, summary: JobSummary) -> StoreFuture<'_, ()>;

    /// Stores the report of a job that has ended and replaces its summary, adding the job if it is absent.
    fn save_report(&self, report: JobReport) -> StoreFuture<'_, ()>;

    /// The summaries of all stored jobs, in any order.
    fn list(&self) -> StoreFuture<'_, Vec<JobSummary>>;

    /// The report of a job, or `None` if the job is unknown or has not ended.
    fn report(&self, id: JobId) -> StoreFuture<'_, Option<JobReport>>;

    /// Forgets these jobs.
    fn prune(&self, ids: Vec<JobId>) -> StoreFuture<'_, ()>;
}

/// The answer of a [`JobStore`].
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T, StoreError>> + Send + 'a>>;

/// Why a [`JobStore`] failed.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// A [`JobStore`] that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryStore {
    contents: Mutex<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    last_id: i64,
    summaries: BTreeMap<JobId, JobSummary>,
    reports: BTreeMap<JobId, JobReport>,
}

impl MemoryStore {
    fn answer<T: Send + 'static>(&self, action: impl FnOnce(&mut Contents) -> T) -> StoreFuture<'_, T> {
        Box::pin(ready(Ok(action(&mut lock(&self.contents)))))
    }
}

impl JobStore for MemoryStore {
    fn create(&self, summary: JobSummary) -> StoreFuture<'_, JobId> {
        self.answer(|contents| {
            contents.last_id += 1;
            let id = JobId(contents.last_id);
            contents.summaries.insert(id, JobSummary { id, ..summary });
            id
        })
    }

    fn save_progress(&self, summary: JobSummary) -> StoreFuture<'_, ()> {
        self.answer(|contents| {
            if let Some(stored) = contents.summaries.get_mut(&summary.id).filter(|stored| !stored.state.is_final()) {
                *stored = summary;
            }
        })
    }

    fn save_report(&self, report: JobReport) -> StoreFuture<'_, ()> {
        self.answer(|contents| {
            contents.summaries.insert(report.summary.id, report.summary.clone());
            contents.reports.insert(report.summary.id, report);
        })
    }

    fn list(&self) -> StoreFuture<'_, Vec<JobSummary>> {
        self.answer(|contents| contents.summaries.values().cloned().collect())
    }

    fn report(&self, id: JobId) -> StoreFuture<'_, Option<JobReport>> {
        self.answer(|contents| contents.reports.get(&id).cloned())
    }

    fn prune(&self, ids: Vec<JobId>) -> StoreFuture<'_, ()> {
        self.answer(|contents| {
            for id in ids {
                contents.summaries.remove(&id);
                contents.reports.remove(&id);
            }
        })
    }
}
