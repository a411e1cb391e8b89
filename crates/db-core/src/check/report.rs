//! What a check found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most examples that a [`Check`] holds.
pub const EXAMPLES_KEPT: usize = 10;

const UNREADABLE: &str = "malformed pages that stopped the check";

/// One named part of the health check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Check {
    /// Names it for programs.
    pub name: String,
    /// Names it for people.
    pub title: String,
    /// How it came out.
    pub state: CheckState,
    /// How many issues there are. It is null, never 0, if none was found but not everything was looked at.
    pub count: Option<u64>,
    /// There may be more than `count`.
    pub capped: bool,
    /// The issues by kind.
    pub findings: Vec<Finding>,
    /// Up to ten of them.
    pub examples: Vec<String>,
    /// Whether an issue here is damage. A missing file, for one, is not.
    pub is_damage: bool,
    /// Whether a repair deals with issues of this kind.
    pub repairable: bool,
    /// What to do, unless it passed.
    pub advice: Option<String>,
}

/// How a check came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum CheckState {
    /// It looked at everything and found nothing.
    Passed,
    /// It found something.
    Issues,
    /// Some of what it looks at cannot be reached.
    Unavailable,
    /// An error stopped it.
    Failed,
}

/// The issues of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    /// What they are, in the plural.
    pub what: String,
    /// How many there are.
    pub count: u64,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.what, self.count)
    }
}

impl Check {
    /// A check that has found nothing yet, and whose issues would be neither damage nor repairable.
    pub fn new(name: &str, title: &str) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            state: CheckState::Passed,
            count: Some(0),
            capped: false,
            findings: Vec::new(),
            examples: Vec::new(),
            is_damage: false,
            repairable: false,
            advice: None,
        }
    }

    /// Adds `count` issues of one kind.
    pub fn add(&mut self, what: &str, count: u64, examples: impl IntoIterator<Item = String>) {
        if count > 0 {
            self.count = Some(self.count.unwrap_or(0) + count);
            self.findings.push(Finding { what: what.into(), count });
            self.examples.extend(examples.into_iter().take(EXAMPLES_KEPT - self.examples.len()));
            if self.state == CheckState::Passed {
                self.state = CheckState::Issues;
            }
        }
    }

    /// Adds an issue for each of `examples`.
    pub fn add_all(&mut self, what: &str, examples: impl ExactSizeIterator<Item = String>) {
        self.add(what, examples.len() as u64, examples);
    }

    /// Notes that something could not be reached.
    pub fn miss(&mut self) {
        self.leave_unfinished(CheckState::Unavailable);
    }

    /// Notes that an error stopped it.
    pub fn fail(&mut self) {
        self.leave_unfinished(CheckState::Failed);
    }

    /// Whether it found damage, or cannot rule it out.
    pub fn shows_damage(&self) -> bool {
        self.is_damage && self.state != CheckState::Passed
    }

    pub(super) fn stop_at_damage(&mut self) {
        self.capped = true;
        if !self.is_damage {
            self.fail();
        } else if self.findings.iter().all(|finding| finding.what != UNREADABLE) {
            self.add(UNREADABLE, 1, []);
        }
    }

    fn leave_unfinished(&mut self, state: CheckState) {
        if self.state != CheckState::Failed {
            self.state = state;
        }
        self.capped = true;
        self.count = self.count.filter(|&count| count > 0);
    }
}
