//! Clean-ups that are listed row by row first, and then done for exactly the chosen rows or not at all.

mod compact;
mod duplicates;
mod merging;
mod missing;
mod unused;

use foldhash::HashMap;
use serde::Serialize;

pub use self::compact::{Collected, Footprint};
pub(crate) use self::duplicates::likeness;
pub(crate) use self::merging::Merge;
use crate::ids::{Digest, digest};
use crate::{Error, Result};

const EXCERPT_CHARACTERS: usize = 80;

/// One thing that a clean-up would change, or that it must spare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = MaintenanceRow))]
pub struct Row {
    /// The id of the image or prompt. For duplicates it is that of the prompt which stays.
    pub id: i64,
    /// The start of its text, or its path within its source.
    pub label: String,
    /// What else tells it apart.
    pub detail: String,
    /// What a person should know before it goes.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub cautions: Vec<&'static str>,
    /// Why it must stay. A row with any is never changed.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub protections: Vec<&'static str>,
    /// The prompts that would be merged into this one.
    #[serde(skip)]
    others: Vec<i64>,
    #[serde(skip)]
    fingerprint: Digest,
}

impl Row {
    /// `facts` is all that must still be so when the row is applied.
    fn new(id: i64, label: String, detail: String, facts: &impl Serialize) -> Self {
        let fingerprint = digest(&[serde_json::json!(facts).to_string().as_bytes()]);
        Self { id, label, detail, cautions: Vec::new(), protections: Vec::new(), others: Vec::new(), fingerprint }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.label.len() + self.detail.len() + size_of_val(&self.others[..])
    }
}

/// Refuses unless each chosen row is among the present ones, as it was and unprotected.
fn confirm(chosen: &[&Row], present: &[Row]) -> Result<()> {
    let free = present.iter().filter(|row| row.protections.is_empty());
    let free = HashMap::from_iter(free.map(|row| (row.id, row.fingerprint)));
    if chosen.iter().all(|row| free.get(&row.id) == Some(&row.fingerprint)) { Ok(()) } else { Err(Error::PlanChanged) }
}

/// The start of a text, with its line ends shown, since they may be all that sets it apart.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    let start = text.char_indices().nth(EXCERPT_CHARACTERS).map_or(text, |(end, _)| &text[..end]);
    start.replace("\r\n", "↵").replace(['\n', '\r'], "↵") + if start.len() < text.len() { "…" } else { "" }
}
