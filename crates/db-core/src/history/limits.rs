//! Cutting a report down to what may be kept.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::{Capture, Diagnostics, NewOutput, NewRun, NodeSave, RunContext};
use crate::ids::digest;
use crate::prompts::TEXT_LIMIT;
use crate::{Facts, PromptText};

const MOST_CONTEXTS: usize = 16;
const MOST_OUTPUTS: usize = 256;
const MOST_SAVES: usize = 4096;
const MOST_BYTES: usize = 4 << 20;

/// The room that one run has for texts and settings. Each is stored once, so a repeat is free.
#[derive(Default)]
struct Budget {
    spent: usize,
    seen: HashSet<String>,
}

impl Budget {
    fn admits(&mut self, text: &str) -> bool {
        if !self.seen.contains(text) {
            if self.spent + text.len() > MOST_BYTES {
                return false;
            }
            self.spent += text.len();
            self.seen.insert(text.to_owned());
        }
        true
    }

    fn admits_save(&mut self, save: &NodeSave) -> bool {
        [&save.positive]
            .into_iter()
            .chain(&save.negative)
            .chain(&save.category)
            .chain(&save.tags)
            .all(|text| self.admits(text))
    }

    fn admits_fill(&mut self, fill: &Facts) -> bool {
        let admits = |prompt: &PromptText| match prompt {
            PromptText::Known(text) | PromptText::Clue(text) => self.admits(text),
            PromptText::Unknown => true,
        };
        [&fill.positive, &fill.negative].into_iter().all(admits) && self.admits(&json!(fill.setup).to_string())
    }
}

/// A report within the limits, with how whole each of its lists is.
pub(super) struct Report<'a> {
    pub run: &'a NewRun,
    /// As JSON, if there are any.
    pub diagnostics: Option<String>,
    pub contexts: Vec<RunContext>,
    pub saves: Vec<&'a NodeSave>,
    pub outputs: Vec<Cow<'a, NewOutput>>,
    pub captures: [Captured; 2],
}

/// The state of a list, and a digest that tells a repeat of it from another list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Captured {
    pub state: Capture,
    pub digest: Option<i64>,
}

impl<'a> Report<'a> {
    pub fn of(run: &'a NewRun) -> Self {
        let mut budget = Budget::default();
        let (contexts, mut of_contexts) = contexts(run, &mut budget);
        let saves = Vec::from_iter(run.saves.iter().take(MOST_SAVES).filter(|save| budget.admits_save(save)));
        if saves.len() < run.saves.len() && of_contexts.state == Capture::Complete {
            of_contexts.state = Capture::Partial;
        }
        let (outputs, mut of_outputs) = outputs(run);
        let within_budget = |output: &'a NewOutput| match &output.fill {
            Some(fill) if !budget.admits_fill(fill) => Cow::Owned(NewOutput { fill: None, ..output.clone() }),
            _ => Cow::Borrowed(output),
        };
        let outputs = Vec::from_iter(outputs.into_iter().map(within_budget));
        if outputs.iter().any(|output| matches!(output, Cow::Owned(_))) && of_outputs.state == Capture::Complete {
            of_outputs.state = Capture::Partial;
        }
        let captures = [of_contexts, of_outputs];
        Self { run, diagnostics: diagnostics(&run.diagnostics), contexts, saves, outputs, captures }
    }
}

pub(super) fn is_label(text: &str) -> bool {
    (1..=128).contains(&text.chars().count()) && !text.contains('\0')
}

pub(super) fn path(output: &NewOutput) -> String {
    crate::paths::display(&output.subfolder, &output.name)
}

fn diagnostics(given: &Diagnostics) -> Option<String> {
    let mut kept = given.clone();
    for (value, most) in [(&mut kept.node_id, 128), (&mut kept.node_type, 128), (&mut kept.exception_type, 256)] {
        kept.omitted |= value.take_if(|text| text.chars().count() > most).is_some();
    }
    (kept != Diagnostics::default()).then(|| json!(kept).to_string())
}

fn contexts(run: &NewRun, budget: &mut Budget) -> (Vec<RunContext>, Captured) {
    let Some(given) = &run.contexts else { return (Vec::new(), Captured::absent(run.contexts_state)) };
    let mut anchors = HashSet::default();
    let valid = given.iter().filter(|context| is_label(&context.anchor) && anchors.insert(&context.anchor));
    let mut kept = Vec::from_iter(valid.take(MOST_CONTEXTS).cloned());
    let (mut lost, mut unknown) = (kept.len() < given.len(), false);
    for prompt in kept.iter_mut().flat_map(|context| [&mut context.positive, &mut context.negative]) {
        for part in [&mut prompt.raw, &mut prompt.effective, &mut prompt.prepend, &mut prompt.append] {
            lost |= part.take_if(|known| known.text.len() > TEXT_LIMIT || !budget.admits(&known.text)).is_some();
        }
        unknown |= prompt.raw.is_none() || prompt.effective.is_none();
    }
    for context in &mut kept {
        lost |= context.setup.take_if(|setup| !budget.admits(&json!(setup).to_string())).is_some();
    }
    let state = match (kept.is_empty(), unknown) {
        (true, _) => Capture::Unavailable,
        (false, true) => Capture::Partial,
        (false, false) => Capture::Complete,
    };
    // Settings and provenance are left out, since a newer reader may word them otherwise.
    let texts = kept.iter().map(|context| {
        let parts = [&context.positive, &context.negative].map(|one| one.parts().map(|part| part.map(|p| &p.text)));
        json!((&context.anchor, parts))
    });
    let captured = Captured::of(run.contexts_state.unwrap_or(state), lost, texts);
    (kept, captured)
}

fn outputs(run: &NewRun) -> (Vec<&NewOutput>, Captured) {
    let Some(given) = &run.outputs else { return (Vec::new(), Captured::absent(run.outputs_state)) };
    let mut places = HashSet::default();
    let valid = given.iter().filter(|output| is_valid(output) && places.insert((&output.node, output.ordinal)));
    let kept = Vec::from_iter(valid.take(MOST_OUTPUTS));
    let references = kept.iter().map(|output| json!((&output.node, output.ordinal, path(output), output.transient)));
    let captured = Captured::of(run.outputs_state.unwrap_or(Capture::Complete), kept.len() < given.len(), references);
    (kept, captured)
}

/// Whether it stays inside its host's folder, on any system.
fn is_valid(NewOutput { node, ordinal, subfolder, name, .. }: &NewOutput) -> bool {
    let is_part = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['/', '\\', '\0']);
    let has_drive = matches!(subfolder.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let is_relative = subfolder.is_empty() || (subfolder.split('/').all(is_part) && !has_drive);
    is_label(node) && *ordinal < 256 && subfolder.len() <= 2048 && name.len() <= 1024 && is_relative && is_part(name)
}

impl Captured {
    fn absent(state: Option<Capture>) -> Self {
        Self { state: state.unwrap_or_default(), digest: None }
    }

    fn of(state: Capture, lost: bool, items: impl Iterator<Item = Value>) -> Self {
        let mut items = Vec::from_iter(items.map(|item| item.to_string()));
        items.sort_unstable();
        let hash = digest(&Vec::from_iter(items.iter().map(String::as_bytes)));
        let state = if lost && state == Capture::Complete { Capture::Partial } else { state };
        Self { state, digest: Some(i64::from_le_bytes(std::array::from_fn(|index| hash[index]))) }
    }
}
