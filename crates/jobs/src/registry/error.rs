//! Why the registry refused something, and why a job failed.

use std::path::PathBuf;
use std::{fmt, io};

use super::{JobId, StoreError};

/// The result of a registry operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a registry operation did not happen.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Conflicting work came first.
    #[error("{} is in progress; try again when it has ended", name_of(.title.as_deref()))]
    Busy {
        /// The job in the way, where known.
        id: Option<JobId>,
        /// Its title, where known.
        title: Option<String>,
    },
    /// The job never existed, or has left the history.
    #[error("there is no job {0}")]
    NotFound(JobId),
    /// The registry takes no more work.
    #[error("the program is shutting down")]
    ShuttingDown,
    /// The job store failed.
    #[error("cannot read or write the job history")]
    Store(#[from] StoreError),
    /// The lock folder cannot be used.
    #[error("cannot use the lock files in `{}`", folder.display())]
    Locks {
        /// The lock folder.
        folder: PathBuf,
        /// What the system answered.
        source: io::Error,
    },
}

fn name_of(title: Option<&str>) -> String {
    title.map_or_else(|| "other work".to_owned(), |title| format!("`{title}`"))
}

/// How a job's work failed. The message is shown to anyone who can see the job, so it holds no path or system text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct JobFailure {
    /// A stable code, for a failure that was foreseen.
    pub code: Option<String>,
    /// The job's last line: what happened, and what to do next.
    pub message: String,
}

impl JobFailure {
    /// A foreseen failure. It also becomes a row of the job's `errors` group.
    pub fn coded(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: Some(code.into()), message: message.into() }
    }

    /// Any other failure. `error` goes to the program's log and nowhere else.
    pub fn unforeseen(error: impl fmt::Debug) -> Self {
        tracing::error!(?error, "a job failed");
        Self { code: None, message: "Stopped by an unexpected error. The program's log has the details.".to_owned() }
    }
}
