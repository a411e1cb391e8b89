//! What a job is, and what it may run beside.

use serde::{Deserialize, Serialize};

/// The description of a job to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobSpec {
    /// Names the work for programs. One job of a kind runs at a time.
    pub kind: String,
    /// Names the work for people.
    pub title: String,
    /// Decides which other kinds may run at the same time.
    pub admission: Admission,
    /// Whether the work watches for cancellation.
    pub cancellable: bool,
    /// The outcome groups that are shown even while empty.
    pub groups: Vec<String>,
    /// What the job covers, where jobs of one kind can differ.
    pub scope: Option<String>,
    /// What happens when the job cannot run at once.
    pub on_conflict: OnConflict,
    /// Kinds that never run beside this job, whatever their class.
    pub excludes: Vec<String>,
}

impl JobSpec {
    /// A job that cannot be cancelled, and is refused if it cannot run at once.
    pub fn new(kind: impl Into<String>, title: impl Into<String>, admission: Admission) -> Self {
        Self {
            kind: kind.into(),
            title: title.into(),
            admission,
            cancellable: false,
            groups: Vec::new(),
            scope: None,
            on_conflict: OnConflict::Refuse,
            excludes: Vec::new(),
        }
    }

    /// Promises that the work watches for cancellation.
    pub fn cancellable(self) -> Self {
        Self { cancellable: true, ..self }
    }

    /// Declares the outcome groups.
    pub fn groups(self, groups: &[&str]) -> Self {
        Self { groups: groups.iter().map(ToString::to_string).collect(), ..self }
    }

    /// Says what the job covers.
    pub fn scope(self, scope: impl Into<String>) -> Self {
        Self { scope: Some(scope.into()), ..self }
    }

    /// Chooses between waiting and refusal.
    pub fn on_conflict(self, on_conflict: OnConflict) -> Self {
        Self { on_conflict, ..self }
    }

    /// Keeps jobs of another kind from running beside this one, in whichever order they start.
    pub fn excluding(mut self, kind: impl Into<String>) -> Self {
        self.excludes.push(kind.into());
        self
    }
}

/// What a job needs of the data that jobs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    /// Runs beside anything, and pauses for exclusive work by taking a gate pass for each batch.
    Background,
    /// Changes nothing.
    Read,
    /// Needs the records to hold still.
    Guarded,
    /// Changes records.
    Records,
    /// Rewrites or swaps all the data.
    Exclusive,
}

impl Admission {
    /// Whether jobs of different kinds with these classes may run together.
    pub(super) fn runs_beside(self, other: Self) -> bool {
        match (self, other) {
            (Self::Background, _) | (_, Self::Background) => true,
            (Self::Exclusive, _) | (_, Self::Exclusive) => false,
            (Self::Read, _) | (_, Self::Read) | (Self::Guarded, Self::Guarded) => true,
            (Self::Records, _) | (_, Self::Records) => false,
        }
    }
}

/// What happens to a job that conflicts with an earlier one, running or queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnConflict {
    /// It waits its turn. If this registry has already queued a job of equal kind and scope, that one stands for both.
    Queue,
    /// It is refused as busy, and leaves no trace.
    Refuse,
}
