//! What a host reports of a run. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

use crate::{Error, Facts, RunId, Setup, Sha256};

/// One attempt to carry out a job. Evidence that is malformed or past a limit is left out, and the run says so.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewRun {
    /// The host's name for the job, of 1 to 128 characters. A job that is submitted twice is two runs.
    pub job_id: String,
    /// When the host says that it began, which it tells only afterwards.
    pub started_at: Option<i64>,
    /// When it was seen to leave the queue.
    pub dequeued_at: Option<i64>,
    /// When it ended.
    pub finished_at: Option<i64>,
    /// How it ended, if it has.
    pub outcome: Outcome,
    /// Why the outcome is unknown.
    pub reason: Option<Reason>,
    /// Whether the host answered from its cache.
    pub cached: bool,
    /// Where it failed.
    pub diagnostics: Diagnostics,
    /// The prompts that it used, if they were captured. Those of a run in progress give way to those of its finish.
    pub contexts: Option<Vec<RunContext>>,
    /// The files that it reported, if they were captured.
    pub outputs: Option<Vec<NewOutput>>,
    /// How whole `contexts` is, where the list itself does not show it.
    pub contexts_state: Option<Capture>,
    /// The same for `outputs`.
    pub outputs_state: Option<Capture>,
    /// What its nodes asked to have saved in the prompt library.
    pub saves: Vec<NodeSave>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = RunOutcome))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Its host is working on it.
    #[default]
    Running,
    /// It began and no end was seen, as after a crash.
    Unfinished,
    /// It ran to its end.
    Succeeded,
    /// A node raised an error.
    Failed,
    /// It was stopped.
    Interrupted,
    /// It ended, but the host's account does not say how.
    Unknown,
}

impl Outcome {
    pub(super) fn is_final(self) -> bool {
        !matches!(self, Self::Running | Self::Unfinished)
    }
}

impl std::str::FromStr for Outcome {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let all = "running, unfinished, succeeded, failed, interrupted or unknown";
        serde_json::from_value(word.into()).map_err(|_| Error::Invalid(format!("an outcome must be {all}")))
    }
}

/// Why a run's outcome is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = RunReason))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// No event says how it ended.
    MissingTerminal,
    /// Its events disagree.
    ConflictingTerminal,
    /// Its events are malformed.
    InvalidEvidence,
    /// There were too many events to check.
    EvidenceLimit,
}

/// How whole a run's list of contexts or of outputs is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = RunCapture))]
#[serde(rename_all = "snake_case")]
pub enum Capture {
    /// Nothing is missing.
    Complete,
    /// Something is unknown or was left out.
    Partial,
    /// It could be read in several ways.
    Ambiguous,
    /// Nothing could be read.
    Unavailable,
    /// A later report differed. The first is kept.
    Conflicting,
    /// There is no report.
    #[default]
    NotCaptured,
}

/// Where a run failed. An error's message is never kept, since it may hold a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = RunDiagnostics))]
pub struct Diagnostics {
    /// At most 128 characters.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub node_id: Option<String>,
    /// At most 128 characters.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub node_type: Option<String>,
    /// At most 256 characters.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub exception_type: Option<String>,
    /// Whether a longer value was left out.
    pub omitted: bool,
}

/// The prompts and settings at one place in a run's graph.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunContext {
    /// That place, such as a sampler's node id, in 1 to 128 characters.
    pub anchor: String,
    /// The positive.
    pub positive: RunPrompt,
    /// The negative.
    pub negative: RunPrompt,
    /// The seed.
    pub seed: Option<u64>,
    /// The other settings.
    pub setup: Option<Setup>,
}

/// One prompt of a context. An unknown text is absent, which an empty one is not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunPrompt {
    /// As it was typed.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub raw: Option<RunText>,
    /// As it was encoded.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub effective: Option<RunText>,
    /// What was put before the raw text.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub prepend: Option<RunText>,
    /// What was put after it.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub append: Option<RunText>,
}

impl RunPrompt {
    /// A text that the graph shows to be encoded as it was typed.
    pub fn plain(text: impl Into<String>) -> Self {
        let raw = Some(RunText::inferred(text));
        Self { effective: raw.clone(), raw, ..Self::default() }
    }

    /// The text that stands for it in the prompt library: the raw one, or else the effective.
    pub fn typed(&self) -> Option<&str> {
        self.raw.as_ref().or(self.effective.as_ref()).map(|known| known.text.as_str())
    }

    pub(super) fn parts(&self) -> [Option<&RunText>; 4] {
        [&self.raw, &self.effective, &self.prepend, &self.append].map(Option::as_ref)
    }
}

/// A text, and how it is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunText {
    /// Exactly as it was, of at most 256 KiB.
    pub text: String,
    /// How it is known.
    pub provenance: Provenance,
}

impl RunText {
    /// A text that a node reported.
    pub fn recorded(text: impl Into<String>) -> Self {
        Self { text: text.into(), provenance: Provenance::Recorded }
    }

    /// A text that was read from the graph.
    pub fn inferred(text: impl Into<String>) -> Self {
        Self { text: text.into(), provenance: Provenance::Inferred }
    }
}

/// How a text is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = RunProvenance))]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// A node reported it.
    Recorded,
    /// It was read from the graph.
    Inferred,
}

/// A file that a run reported.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewOutput {
    /// The node that reported it, in 1 to 128 characters.
    pub node: String,
    /// Its place among that node's files, up to 255.
    pub ordinal: u32,
    /// Its folder within the host's, with `/`.
    pub subfolder: String,
    /// Its name.
    pub name: String,
    /// It is in the host's temporary folder.
    pub transient: bool,
    /// Its node was cached. Without `content`, it is then what the host last saved at that path.
    pub cached: bool,
    /// The hash of the file that the run made. It ties only to content that the library has hashed.
    pub content: Option<Sha256>,
    /// The file's own facts with their gaps filled from the run, for every image of that content to show.
    pub fill: Option<Facts>,
}

/// A text that a node saves in the prompt library.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeSave {
    /// The prompt.
    pub positive: String,
    /// A negative to pair it with.
    pub negative: Option<String>,
    /// Tags to add to the prompt's.
    pub tags: Vec<String>,
    /// A category, for a prompt that has none.
    pub category: Option<String>,
}

/// Where runs come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recording {
    /// From a host. Their prompts are saved and counted when they end.
    Live,
    /// From another library, whose prompts and counts come separately.
    Imported,
}

/// What became of a [`NewRun`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// It is new.
    Added(RunId),
    /// It ended a run in progress, or added to a record.
    Updated(RunId),
    /// Its record already said this.
    Unchanged(RunId),
    /// It was erased, and stays so.
    Erased,
}

impl Recorded {
    /// The run's id, unless it was erased.
    pub fn id(self) -> Option<RunId> {
        match self {
            Self::Added(id) | Self::Updated(id) | Self::Unchanged(id) => Some(id),
            Self::Erased => None,
        }
    }
}
