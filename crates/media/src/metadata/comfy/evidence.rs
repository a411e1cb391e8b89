//! What rival passes agree on, and how well it is known.

use std::collections::BTreeSet;

use crate::metadata::{Evidence, Origin, Pass, PromptText, Status};

/// A value, or why there is none: it is `Absent` or `Unresolved`.
pub type Finding<T> = Result<T, Status>;

/// A pass, and which of its settings exist but could not be traced.
pub struct Reading {
    pub pass: Pass,
    pub untraced: Untraced,
}

pub struct Untraced {
    pub seed: bool,
    pub steps: bool,
    pub cfg: bool,
    pub sampler: bool,
    pub scheduler: bool,
    pub model: bool,
    pub loras: bool,
}

impl Origin {
    /// The evidence for a value that was looked for here.
    pub(super) fn vouch(self, status: Status) -> Evidence {
        Evidence { status, source: matches!(status, Status::Resolved | Status::Ambiguous).then_some(self) }
    }
}

/// The value on which all rivals agree. `field` gives a rival's value, and whether it is untraced.
pub fn agreed<T: Clone + PartialEq>(
    rivals: &[&Reading],
    field: impl Fn(&Reading) -> (&Option<T>, bool),
) -> (Option<T>, Status) {
    let value = rivals.first().and_then(|first| field(first).0.as_ref());
    match value {
        _ if rivals.iter().any(|rival| field(rival).0.as_ref() != value) => (None, Status::Ambiguous),
        Some(value) => (Some(value.clone()), Status::Resolved),
        None if rivals.iter().any(|rival| field(rival).1) => (None, Status::Unresolved),
        None => (None, Status::Absent),
    }
}

pub fn agreed_prompt(rivals: &[&Reading], origin: Origin, side: impl Fn(&Pass) -> &PromptText) -> PromptText {
    let sides = rivals.iter().map(|rival| side(&rival.pass));
    let Some(first) = sides.clone().next() else { return PromptText::default() };
    let is_same = |other: &PromptText| {
        (other.status, &other.text, &other.template) == (first.status, &first.text, &first.template)
    };
    if sides.clone().skip(1).all(is_same) {
        return first.clone();
    }
    let texts = sides.filter_map(|side| side.text.as_ref().or(side.template.as_ref()));
    let candidates: Vec<String> = distinct(texts, |text| *text).into_iter().cloned().collect();
    if candidates.is_empty() {
        return PromptText { status: Status::Unresolved, ..PromptText::default() };
    }
    PromptText { status: Status::Ambiguous, source: Some(origin), candidates, ..PromptText::default() }
}

/// The first item with each key, in order.
pub fn distinct<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}
