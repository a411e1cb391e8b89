//! What a save node's written settings may add to the record of a graph.
//!
//! They are less to be trusted: a node writes whatever was wired to it, or else its defaults.

use std::collections::HashSet;

use memchr::memmem;

use crate::metadata::comfy::decode;
use crate::metadata::json::{Document, Json};
use crate::metadata::{Evidence, Generation, Origin, Pass, PromptText, Seed, Status};

const WRITTEN: Evidence = Evidence { status: Status::Resolved, source: Some(Origin::Parameters) };

/// Fills the gaps in `traced`, the record of `graph`, and never changes a value that it has.
pub fn fill(traced: &mut Generation, mut written: Generation, graph: &[u8]) {
    // Save nodes append a tag for each LoRA, for the sake of sites that read A1111 text.
    if let Some(text) = written.positive.text.as_mut().filter(|_| memmem::find(graph, b"<lora:").is_none()) {
        text.truncate(without_last_tags(text).len());
    }
    settle(traced, &written);
    // A graph that shows its sampler also shows that it has no negative, no cfg or no LoRA.
    let is_blind = traced.passes.is_empty();
    let is_open = |status| status == Status::Unresolved || (is_blind && status == Status::Absent);
    let disagrees = differ(traced.seed, written.seed) || differ(traced.steps, written.steps);

    let sides =
        [("positive", &mut traced.positive, written.positive), ("negative", &mut traced.negative, written.negative)];
    for (side, prompt, written) in sides {
        let Some(text) = trimmed(&written).filter(|text| !text.is_empty()) else { continue };
        let fits = match prompt.status {
            Status::Ambiguous => {
                prompt.candidates.iter().any(|rival| rival.trim() == text) && !is_template(&traced.passes, text)
            }
            Status::Unresolved => prompt.template.as_deref().map(str::trim) != Some(text) && !is_input(graph, text),
            status => is_open(status),
        };
        if fits {
            *prompt = written;
            traced.warnings.retain(|warning| !warning.starts_with(&format!("the {side} prompt")));
        }
    }
    if traced.positive.status != Status::Ambiguous && traced.negative.status != Status::Ambiguous {
        traced.rivals.clear();
    }
    if disagrees {
        return;
    }

    let evidence = &mut traced.evidence;
    // Zero is the default of a seed that was not wired.
    let seed = written.seed.filter(|seed| *seed != Seed(0));
    take(&mut traced.seed, &mut evidence.seed, seed, is_open);
    take(&mut traced.steps, &mut evidence.steps, written.steps, is_open);
    take(&mut traced.cfg, &mut evidence.cfg, written.cfg, is_open);
    take(&mut traced.sampler, &mut evidence.sampler, written.sampler, is_open);
    take(&mut traced.scheduler, &mut evidence.scheduler, written.scheduler, is_open);
    take(&mut traced.model, &mut evidence.model, written.model, is_open);
    if is_open(evidence.loras.status) && traced.loras.is_empty() && !written.loras.is_empty() {
        (traced.loras, evidence.loras) = (written.loras, WRITTEN);
    }
}

/// Where the written prompts and seed single out one rival pass, takes that pass's values.
fn settle(traced: &mut Generation, written: &Generation) {
    let rivals: HashSet<_> = traced.rivals.iter().collect();
    let mut passes: Vec<&Pass> = (traced.passes.iter())
        .filter(|pass| rivals.is_empty() || rivals.contains(&pass.node))
        .filter(|pass| trimmed(&pass.positive).is_some_and(|text| Some(text) == trimmed(&written.positive)))
        .collect();
    if passes.len() > 1 {
        passes.retain(|pass| !differ(pass.seed, written.seed));
    }
    if passes.len() > 1 {
        passes.retain(|pass| !differ(trimmed(&pass.negative), trimmed(&written.negative)));
    }
    let [pass] = passes[..] else { return };

    for (prompt, own) in [(&mut traced.positive, &pass.positive), (&mut traced.negative, &pass.negative)] {
        if prompt.status == Status::Ambiguous {
            prompt.clone_from(own);
        }
    }
    let (evidence, source) = (&mut traced.evidence, pass.positive.source);
    let choose = |evidence: &mut Evidence, has_value: bool| {
        let is_ambiguous = evidence.status == Status::Ambiguous;
        if is_ambiguous {
            let status = if has_value { Status::Resolved } else { Status::Unresolved };
            *evidence = Evidence { status, source: source.filter(|_| has_value) };
        }
        is_ambiguous
    };
    macro_rules! adopt {
        ($($field:ident),*) => {$(
            if choose(&mut evidence.$field, pass.$field.is_some()) {
                traced.$field.clone_from(&pass.$field);
            }
        )*};
    }
    adopt!(seed, steps, cfg, sampler, scheduler, model);
    if choose(&mut evidence.loras, true) {
        traced.loras.clone_from(&pass.loras);
    }
}

fn without_last_tags(mut text: &str) -> &str {
    while let Some((before, tag)) = text.rsplit_once("<lora:")
        && tag.split_once('>').is_some_and(|(_, after)| after.trim().is_empty())
    {
        text = before.trim_end();
    }
    text
}

fn take<T>(value: &mut Option<T>, evidence: &mut Evidence, written: Option<T>, is_open: impl Fn(Status) -> bool) {
    if written.is_some() && is_open(evidence.status) {
        (*value, *evidence) = (written, WRITTEN);
    }
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

fn trimmed(prompt: &PromptText) -> Option<&str> {
    prompt.text.as_deref().map(str::trim)
}

fn is_template(passes: &[Pass], text: &str) -> bool {
    let mut prompts = passes.iter().flat_map(|pass| [&pass.positive, &pass.negative]);
    prompts.any(|prompt| prompt.template.as_deref().map(str::trim) == Some(text))
}

/// Whether `text` was typed into a node that works on it, so that it is not what the run produced.
///
/// Save nodes that search the graph for a prompt come upon templates and instructions this way.
fn is_input(graph: &[u8], text: &str) -> bool {
    let only_shows = |node: Json<'_>| {
        let class = node.get("class_type").map(|class| class.raw().to_lowercase()).unwrap_or_default();
        ["show", "display", "view", "save"].iter().any(|word| class.contains(word))
    };
    Document::parse(&decode(graph)).is_ok_and(|document| {
        let nodes = document.root().members().map(|(_, node)| node).filter(|node| !only_shows(*node));
        let mut inputs = nodes.filter_map(|node| node.get("inputs")).flat_map(Json::members);
        inputs.any(|(_, value)| value.string().is_some_and(|typed| typed.trim() == text))
    })
}
