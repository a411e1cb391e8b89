//! Gathering the texts behind one side of a pass, node by node.

use std::collections::BTreeSet;

use super::constants::writes_text;
use super::graph::{Input, Link, Node, Value};
use super::names::{MODEL_FILES, PromptName, Role, mentions};
use super::rules::Rule;
use super::switches::branches;
use super::text::{Gap, Text};
use super::tracer::{NEGATIVE_SLOT, POSITIVE_SLOT, Tracer, bundle_of};
use super::wires::{PromptInput, add_loose_texts, has_both_sides, has_text_encoder, prompt_inputs};

/// What stands between texts that were encoded apart and then combined.
const BETWEEN_PARTS: &str = "\n";

enum Step<'a> {
    Conditioning { value: Value<'a>, role: Role, is_both: bool },
    Text(Text<'a>),
}

/// A depth-first walk on a stack of its own, since chains can be long.
pub struct Walk<'t, 'a> {
    tracer: &'t Tracer<'a>,
    pending: Vec<Step<'a>>,
    seen: BTreeSet<(Link, Role)>,
    /// Some branch ended at conditioning that has no text.
    met_textless: bool,
    /// A node that took one of several branches, and the file does not say which.
    fork: Option<&'a str>,
}

impl<'t, 'a> Walk<'t, 'a> {
    pub fn new(tracer: &'t Tracer<'a>) -> Self {
        Self { tracer, pending: Vec::new(), seen: BTreeSet::new(), met_textless: false, fork: None }
    }

    /// The text behind one wire.
    pub fn from(mut self, value: Value<'a>, role: Role) -> Option<Text<'a>> {
        self.pending.push(Step::Conditioning { value, role, is_both: false });
        self.finish()
    }

    pub fn has_started(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Starts at those inputs of a sampler, guider or bundle that hold one side, and tells whether
    /// they are all of it.
    pub fn start_at(&mut self, holder: Node<'a>, role: Role) -> bool {
        let extends = holder.rule() == Rule::Extends;
        // With a side wired, Easy-Use's editor ignores both the wire and its text.
        let wire = if role == Role::Positive { "pos" } else { "neg" };
        if extends && (holder.has(&[wire]) || self.tracer.flag(holder, "toggle") == Some(false)) {
            return false;
        }
        let mut inputs = prompt_inputs(holder);
        if inputs.is_empty() && bundle_of(holder).is_none() && !holder.has(&["guider"]) {
            inputs = self.tracer.encoded_wires(holder);
        }
        if inputs.iter().all(|(_, name)| name.is_text) && bundle_of(holder).is_none() && !holder.has(&["guider"]) {
            add_loose_texts(holder, &mut inputs);
        }
        inputs.retain(|(_, name)| name.is_both || name.role.unwrap_or(Role::Positive) == role);
        // Beside a wired `positive`, other texts are for something else, such as a detector.
        let is_side = |(_, name): &(_, PromptName)| name.role.is_some() && !name.is_text;
        if inputs.iter().any(is_side) {
            inputs.retain(is_side);
        } else if inputs.is_empty()
            && holder.is_incomplete()
            && bundle_of(holder).is_none()
            && !holder.has(&["guider", "positive", "conditioning"])
        {
            self.found(Text::Unknown(Gap::Unnamed(holder.class())));
            return true;
        }
        self.follow(holder, &inputs, role);
        let replaces = || self.tracer.known(holder, &["conditioning_mode"]).is_some_and(|mode| mode == "replace");
        !inputs.is_empty() && (!extends || replaces())
    }

    pub fn finish(mut self) -> Option<Text<'a>> {
        let mut parts: Vec<Text<'a>> = Vec::new();
        let mut blank = None;
        let has_started = self.has_started();
        while let Some(step) = self.pending.pop() {
            match step {
                Step::Conditioning { value, role, is_both } => self.step(value, role, is_both),
                Step::Text(text) => match text.source() {
                    Err(_) => return Some(text),
                    Ok(source) if source.trim().is_empty() => drop(blank.get_or_insert(text)),
                    Ok(source) => {
                        self.tracer.spend(parts.len() * (1 + source.len() / 256))?;
                        if parts.iter().all(|part| part.source() != Ok(source)) {
                            parts.push(text);
                        }
                    }
                },
            }
        }
        let outcomes = parts.len() + usize::from(blank.is_some());
        if let Some(class) = self.fork.filter(|_| outcomes != 1 || self.met_textless) {
            return Some(Text::Unknown(Gap::MadeBy(class)));
        }
        match parts.len() {
            // A walk that reaches no end has gone round in a circle.
            0 if blank.is_none() && has_started && !self.met_textless => Some(Text::Unknown(Gap::Malformed)),
            0 => blank,
            1 => parts.pop(),
            _ => Some(Text::join(&parts, BETWEEN_PARTS)),
        }
    }

    fn step(&mut self, value: Value<'a>, role: Role, is_both: bool) {
        let tracer = self.tracer;
        let link = match tracer.settle(value) {
            Some(Value::Link(link)) => link,
            Some(other) => return self.found(tracer.string(other)),
            None => return self.met_textless = true,
        };
        if !self.seen.insert((link, role)) {
            return;
        }
        let node = tracer.graph.node(link.node);
        let role = match link.slot {
            POSITIVE_SLOT => Role::Positive,
            NEGATIVE_SLOT => Role::Negative,
            _ => role,
        };
        tracer.side.set(role);
        match node.rule() {
            Rule::Switch if link.slot == 0 && !node.is_incomplete() => {
                self.fork = Some(node.class());
                return self.pending.extend(branches(node).map(|value| Step::Conditioning { value, role, is_both }));
            }
            Rule::Keyframes => return self.keyframes(node, link.slot),
            Rule::ZeroOut => return self.found(Text::new("")),
            Rule::NoText => return self.met_textless = true,
            Rule::Switch | Rule::Manager | Rule::RunTime | Rule::Styles(_) | Rule::String(_) => {
                return self.found(tracer.text(Value::Link(link)));
            }
            _ => {}
        }

        let mut inputs = prompt_inputs(node);
        let has_clip = || has_text_encoder(node);
        if node.is_incomplete() && has_clip() && !inputs.iter().any(|(_, name)| name.is_text) {
            return self.found(Text::Unknown(Gap::Unnamed(node.class())));
        }
        let is_unknown = node.rule() == Rule::General && node.class() != "CLIPTextEncode";
        if is_unknown && bundle_of(node).is_none() && link.slot < POSITIVE_SLOT {
            self.add_unusual_inputs(node, &mut inputs, role, is_both);
        }
        let passes_on = inputs.iter().any(|(_, name)| !name.is_text);
        // A bundle's own side overrides its parent's, and says nothing about the other side.
        if ((inputs.is_empty() || passes_on) && bundle_of(node).is_some()) || link.slot >= POSITIVE_SLOT {
            let queued = self.pending.len();
            if !tracer.lineage(node, &[]).any(|holder| self.start_at(holder, role)) && self.pending.len() == queued {
                self.found(Text::Unknown(Gap::MadeBy(node.class())));
            }
            return;
        }
        let is_encoder = || {
            (node.class() == "CLIPTextEncode" || !writes_text(node.class()))
                && (is_both
                    || has_clip()
                    || (node.has(&["text"]) && node.links().any(|input| input.name.ends_with("model")))
                    || node.has(MODEL_FILES)
                    || mentions(node.class(), &["encode", "condition"]))
        };
        if inputs.is_empty()
            && node.links().any(|input| mentions(input.name, &["clip_vision", "image"]))
            && !node.has(&["clip"])
            && !writes_text(node.class())
        {
            return self.met_textless = true;
        }
        if inputs.is_empty() || !(passes_on || is_encoder()) {
            return self.found(tracer.text(Value::Link(link)));
        }

        // An encoder for both sides may have been given the text of only one.
        let is_only = |side| !is_both && inputs.iter().all(|(_, name)| name.is_text && name.role == Some(side));
        match role {
            Role::Positive if is_only(Role::Negative) => return self.found(Text::Unknown(Gap::MadeBy(node.class()))),
            Role::Negative if is_only(Role::Positive) && link.slot > 0 => return self.met_textless = true,
            _ => {}
        }
        let has_both_sides = has_both_sides(&inputs);
        let role = if has_both_sides && !is_both { self.role_of_slot(link, role) } else { role };
        if has_both_sides || is_both {
            inputs.retain(|(_, name)| name.is_both || name.role.unwrap_or(Role::Positive) == role);
            self.met_textless |= inputs.is_empty();
        }
        self.follow(node, &inputs, role);
    }

    /// Completes the prompt inputs of a node whose pack has its own names for them.
    fn add_unusual_inputs(&mut self, node: Node<'a>, inputs: &mut Vec<PromptInput<'a>>, role: Role, is_both: bool) {
        if writes_text(node.class()) {
            return;
        }
        let lacks_side = inputs.iter().all(|(_, name)| name.role.is_some_and(|own| own != role));
        let collects = || node.links().any(|input| mentions(input.name, &["region", "schedule", "keyframe"]));
        let wires = if lacks_side || collects() { self.tracer.encoded_wires(node) } else { Vec::new() };
        if wires.is_empty() {
            if inputs.iter().all(|(_, name)| name.is_text) && has_text_encoder(node) {
                add_loose_texts(node, inputs);
            }
        } else if lacks_side {
            // Several wires of no stated purpose may be alternatives.
            if wires.len() > 1 && !collects() && !has_both_sides(&wires) {
                self.fork = Some(node.class());
            }
            *inputs = wires;
            inputs.iter_mut().for_each(|(_, name)| name.is_both |= is_both && name.role.is_none());
        } else {
            inputs.splice(..0, wires);
        }
    }

    /// A schedule is reported as typed. Its negative is what follows `--neg` in each keyframe.
    fn keyframes(&mut self, node: Node<'a>, slot: usize) {
        let names = ["pre_text", "prepend_text", "text", "prompts", "text_g", "text_l", "app_text", "append_text"];
        let texts: Vec<_> =
            names.iter().filter_map(|name| node.get(name)).map(|value| self.tracer.string(value)).collect();
        let has_negative = texts.iter().any(|text| text.source().map_or(true, |text| text.contains("--neg")));
        match slot {
            _ if !node.has(&["text", "prompts", "text_g"]) => self.found(Text::Unknown(Gap::Unnamed(node.class()))),
            0 => {
                texts.into_iter().rev().for_each(|text| self.found(if has_negative { text.uncertain() } else { text }))
            }
            _ if has_negative => self.found(Text::Unknown(Gap::MadeBy(node.class()))),
            _ => self.found(Text::new("")),
        }
    }

    /// Which side leaves a node with both on this slot.
    ///
    /// They are on slots 0 and 1, unless something else, usually a model, comes before them.
    fn role_of_slot(&self, link: Link, traced: Role) -> Role {
        let takes_first_slot = |input: &Input<'_>| {
            matches!(input.value, Value::Link(other) if other == Link { slot: 0, ..link })
                && PromptName::of(input.name).is_some()
        };
        let inputs = self.tracer.graph.inputs();
        match (link.slot, traced) {
            (0, _) => Role::Positive,
            (1, Role::Positive) if self.tracer.spend(inputs.len()).is_some() && inputs.iter().any(takes_first_slot) => {
                Role::Negative
            }
            _ => traced,
        }
    }

    /// Queues inputs so that they are gathered in their order, incoming conditioning first.
    fn follow(&mut self, node: Node<'a>, inputs: &[PromptInput<'a>], role: Role) {
        self.tracer.side.set(role);
        for &(value, _) in inputs.iter().rev().filter(|(_, name)| name.is_text) {
            let text = self.tracer.string(value);
            self.found(match node.rule() {
                Rule::Wildcards => text.expanded(),
                // A language model rewrites the text before it is encoded.
                _ if node.has(&["extender_args"]) => Text::Unknown(Gap::MadeBy(node.class())),
                // An encoder has no use for a seed, except to choose among wildcards.
                _ if node.has(&["seed"]) && !node.has(&["steps"]) => text.expanded(),
                _ => text,
            });
        }
        for &(value, name) in inputs.iter().rev().filter(|(_, name)| !name.is_text) {
            self.pending.push(Step::Conditioning { value, role, is_both: name.is_both });
        }
    }

    pub fn found(&mut self, text: Text<'a>) {
        self.pending.push(Step::Text(text));
    }
}
