//! What is known about a job, as it is shown and stored.

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Admission, JobSpec};

/// The most rows that an outcome group lists. Its count stays exact beyond them.
pub const MAX_GROUP_ROWS: usize = 10_000;
/// The most lines that a job can log. One more says that the log was cut.
pub const MAX_LOG_LINES: usize = 2_000;

const FORMAT_VERSION: u32 = 1;

/// Everything that a job has reported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobReport {
    /// The version of this layout.
    pub format_version: u32,
    /// The job's state and totals.
    pub summary: JobSummary,
    /// The outcome groups by name.
    pub groups: BTreeMap<String, OutcomeGroup>,
    /// The log, oldest line first.
    pub log: Vec<LogLine>,
}

impl JobReport {
    pub(super) fn new(summary: JobSummary, mut rows: BTreeMap<String, Vec<OutcomeRow>>, log: Vec<LogLine>) -> Self {
        let groups = summary.counters.iter().map(|(name, &count)| {
            let rows = rows.remove(name).unwrap_or_default();
            (name.clone(), OutcomeGroup { count, truncated: count > rows.len() as u64, rows })
        });
        Self { format_version: FORMAT_VERSION, groups: groups.collect(), summary, log }
    }

    /// The report of a job whose rows and log are, or were, in another process's memory.
    pub(super) fn without_detail(summary: JobSummary) -> Self {
        Self::new(summary, BTreeMap::new(), Vec::new())
    }
}

/// A job at a glance. Times are Unix milliseconds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobSummary {
    /// Later jobs have larger ids.
    pub id: JobId,
    /// Names the work for programs.
    pub kind: String,
    /// Names the work for people.
    pub title: String,
    /// Where the job is in its life.
    pub state: JobState,
    /// What the job may run beside.
    pub admission: Admission,
    /// Whether the job can be asked to stop. Only its own process can ask.
    pub cancellable: bool,
    /// What the job covers.
    pub scope: Option<String>,
    /// When the job was asked for.
    pub queued_at: i64,
    /// When it began to run.
    pub started_at: Option<i64>,
    /// When it ended, or was found interrupted.
    pub finished_at: Option<i64>,
    /// From 0 to 100.
    pub progress: u8,
    /// How many items are done. It never goes down.
    pub processed: u64,
    /// How many items there are, once known.
    pub total: Option<u64>,
    /// What the job is doing, or how it ended.
    pub status_line: String,
    /// The exact size of each outcome group.
    pub counters: BTreeMap<String, u64>,
    /// How many rows the report holds for each outcome group.
    pub listed: BTreeMap<String, u64>,
    /// How many lines the log holds.
    pub log_length: u64,
    /// The code of a foreseen failure.
    pub error_code: Option<String>,
}

impl JobSummary {
    /// A job that is queued and not yet stored.
    pub(super) fn queued(spec: JobSpec, queued_at: i64) -> Self {
        let counters: BTreeMap<_, _> = spec.groups.into_iter().map(|group| (group, 0)).collect();
        Self {
            id: JobId(0),
            kind: spec.kind,
            title: spec.title,
            state: JobState::Queued,
            admission: spec.admission,
            cancellable: spec.cancellable,
            scope: spec.scope,
            queued_at,
            started_at: None,
            finished_at: None,
            progress: 0,
            processed: 0,
            total: None,
            status_line: "Waiting for other work to end.".to_owned(),
            listed: counters.clone(),
            counters,
            log_length: 0,
            error_code: None,
        }
    }

    pub(super) fn begin(&mut self) {
        self.state = JobState::Running;
        self.started_at = Some(now());
        self.status_line = "Starting.".to_owned();
    }
}

/// Identifies a job among all that a store has held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobId(pub i64);

impl fmt::Display for JobId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Where a job is in its life. The first final state sticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    /// Waiting for conflicting jobs to end.
    Queued,
    /// At work.
    Running,
    /// Ran to its end.
    Finished,
    /// Stopped on request. Finished work stays.
    Cancelled,
    /// Stopped by an error.
    Failed,
    /// Its process ended first.
    Interrupted,
}

impl JobState {
    /// Whether the job has ended.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// The items that met the same fate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutcomeGroup {
    /// How many there were, listed or not.
    pub count: u64,
    /// Those that were listed, in order.
    pub rows: Vec<OutcomeRow>,
    /// Whether there were more than are listed.
    pub truncated: bool,
}

/// What happened to one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutcomeRow {
    /// The folder that `path` is relative to.
    pub source_id: Option<i64>,
    /// The item's relative path, or nothing for a row about the whole job.
    pub path: String,
    /// What happened, in words.
    pub detail: String,
}

/// One line of a job's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LogLine {
    /// When it was logged, in Unix milliseconds.
    pub at: i64,
    /// What was logged.
    pub text: String,
}

/// The present time in Unix milliseconds.
pub(super) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}
