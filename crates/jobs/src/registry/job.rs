//! The memory of one live job, and the telling of its changes.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

use super::report::now;
use super::{
    JobFailure, JobId, JobReport, JobState, JobSummary, LogLine, MAX_GROUP_ROWS, MAX_LOG_LINES, OutcomeRow, lock,
};

pub(super) struct Job {
    pub(super) cancellation: CancellationToken,
    record: Mutex<Record>,
    followers: watch::Sender<JobSummary>,
    subscribers: broadcast::Sender<JobSummary>,
}

impl Job {
    pub(super) fn new(
        summary: JobSummary,
        cancellation: CancellationToken,
        subscribers: broadcast::Sender<JobSummary>,
    ) -> Self {
        let followers = watch::Sender::new(summary.clone());
        let record = Record { summary, rows: BTreeMap::new(), log: Vec::new(), sealed: false };
        Self { cancellation, record: Mutex::new(record), followers, subscribers }
    }

    pub(super) fn id(&self) -> JobId {
        self.followers.borrow().id
    }

    pub(super) fn summary(&self) -> JobSummary {
        lock(&self.record).summary.clone()
    }

    pub(super) fn report(&self) -> JobReport {
        let record = lock(&self.record);
        JobReport::new(record.summary.clone(), record.rows.clone(), record.log.clone())
    }

    pub(super) fn follow(&self) -> watch::Receiver<JobSummary> {
        self.publish();
        self.followers.subscribe()
    }

    pub(super) fn cancel(&self) -> bool {
        let record = lock(&self.record);
        let possible = record.summary.cancellable && !record.sealed;
        if possible {
            self.cancellation.cancel();
        }
        possible
    }

    /// Changes the record, unless the job has ended. Nobody is told until the next `publish`.
    pub(super) fn update(&self, change: impl FnOnce(&mut Record)) {
        let mut record = lock(&self.record);
        if !record.sealed {
            change(&mut record);
        }
    }

    /// Tells followers and subscribers the present summary, if it is news.
    pub(super) fn publish(&self) {
        // Sending under the lock keeps updates in order.
        let record = lock(&self.record);
        if *self.followers.borrow() != record.summary {
            // An error only means that nobody is subscribed.
            let _ = self.subscribers.send(record.summary.clone());
            self.followers.send_replace(record.summary.clone());
        }
    }

    /// Closes the record and gives the final report, to the first caller only.
    ///
    /// The job looks unfinished until `publish_end`, so whoever sees its end can start a conflicting one.
    pub(super) fn seal(&self, ending: Ending) -> Option<JobReport> {
        let mut record = lock(&self.record);
        if std::mem::replace(&mut record.sealed, true) {
            return None;
        }
        if let Ending::Failed(JobFailure { code: Some(_), message }) = &ending {
            record.add_row("errors", OutcomeRow { source_id: None, path: String::new(), detail: message.clone() });
        }
        Some(JobReport::new(ending.close(record.summary.clone()), record.rows.clone(), record.log.clone()))
    }

    pub(super) fn publish_end(&self, summary: JobSummary) {
        lock(&self.record).summary = summary;
        self.publish();
    }
}

pub(super) struct Record {
    pub(super) summary: JobSummary,
    rows: BTreeMap<String, Vec<OutcomeRow>>,
    log: Vec<LogLine>,
    sealed: bool,
}

impl Record {
    pub(super) fn set_progress(&mut self, processed: u64, total: Option<u64>) {
        let percent = total.and_then(|total| (u128::from(processed) * 100).checked_div(total.into()));
        self.summary.progress = percent.map_or(0, |percent| percent.min(100) as u8);
        self.summary.processed = processed;
        self.summary.total = total;
    }

    pub(super) fn count(&mut self, group: &str, items: u64) {
        if let Some(count) = self.summary.counters.get_mut(group) {
            *count = count.saturating_add(items);
        } else {
            self.summary.counters.insert(group.to_owned(), items);
            self.summary.listed.insert(group.to_owned(), 0);
        }
    }

    pub(super) fn add_row(&mut self, group: &str, row: OutcomeRow) {
        self.count(group, 1);
        if let Some(listed) = self.summary.listed.get_mut(group).filter(|listed| **listed < MAX_GROUP_ROWS as u64) {
            *listed += 1;
            self.rows.entry(group.to_owned()).or_default().push(row);
        }
    }

    pub(super) fn log(&mut self, line: String) {
        let text = match self.log.len() {
            ..MAX_LOG_LINES => line,
            MAX_LOG_LINES => format!("The log was cut after {MAX_LOG_LINES} lines."),
            _ => return,
        };
        self.log.push(LogLine { at: now(), text });
        self.summary.log_length += 1;
    }
}

/// How a job ended, with its last line.
pub(super) enum Ending {
    Finished(String),
    Cancelled(String),
    Failed(JobFailure),
    Interrupted,
}

impl Ending {
    /// The final form of `summary`.
    pub(super) fn close(self, mut summary: JobSummary) -> JobSummary {
        (summary.state, summary.status_line) = match self {
            Self::Finished(line) => {
                summary.progress = 100;
                (JobState::Finished, line)
            }
            Self::Cancelled(line) => (JobState::Cancelled, line),
            Self::Failed(failure) => {
                summary.error_code = failure.code;
                (JobState::Failed, failure.message)
            }
            Self::Interrupted => {
                (JobState::Interrupted, "The program stopped before this job ended. Run it again to finish.".to_owned())
            }
        };
        summary.finished_at = Some(now());
        summary
    }
}
