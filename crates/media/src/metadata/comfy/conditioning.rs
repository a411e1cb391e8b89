//! From a sampler's conditioning back to the texts that were encoded.

use std::collections::BTreeSet;

use super::graph::{Input, Link, Node, Value};
use super::names::{MODEL_FILES, PromptName, Role, mentions};
use super::packs::Rule;
use super::text::{Gap, Text, writes_text};
use super::tracer::{Tracer, bundle_of};

/// What stands between texts that were encoded apart and then combined.
const BETWEEN_PARTS: &str = "\n";

impl<'a> Tracer<'a> {
    /// A pass's positive and negative. `None` is a side that has no text at all.
    pub fn prompts(&self, sampler: Node<'a>) -> [Option<Text<'a>>; 2] {
        let guider = sampler.get("guider").and_then(|guider| self.maker(guider));
        if let Some(guider) = guider.filter(|guider| guider.rule() == Rule::DualGuider) {
            return self.dual_prompts(guider);
        }
        [Role::Positive, Role::Negative].map(|role| {
            let mut walk = Walk::new(self);
            let mut last = sampler;
            for holder in self.lineage(sampler, &["guider"]) {
                last = holder;
                if holder.rule() == Rule::Switch || walk.start_at(holder, role) {
                    break;
                }
            }
            // A guider or bundle without a positive is one that was not understood.
            let is_indirect = || sampler.has(&["guider"]) || bundle_of(sampler).is_some();
            if walk.pending.is_empty() && (last.rule() == Rule::Switch || (role == Role::Positive && is_indirect())) {
                return Some(Text::Unknown(Gap::MadeBy(last.class())));
            }
            walk.finish()
        })
    }

    /// Edit graphs may wire the positive to `negative`, and then the negative is on `cond2`.
    fn dual_prompts(&self, guider: Node<'a>) -> [Option<Text<'a>>; 2] {
        let trace = |name, role| {
            let mut walk = Walk::new(self);
            walk.pending.push(Step::Conditioning { value: guider.get(name)?, role, is_both: false });
            walk.finish()
        };
        let (positive, negative) = (trace("cond1", Role::Positive), trace("negative", Role::Negative));
        if positive.as_ref().map(Text::source) == negative.as_ref().map(Text::source) {
            return [positive, trace("cond2", Role::Negative)];
        }
        [positive, negative]
    }
}

enum Step<'a> {
    Conditioning { value: Value<'a>, role: Role, is_both: bool },
    Text(Text<'a>),
}

/// A depth-first walk on a stack of its own, since chains can be long.
struct Walk<'t, 'a> {
    tracer: &'t Tracer<'a>,
    pending: Vec<Step<'a>>,
    seen: BTreeSet<(Link, Role)>,
    /// Some branch ended at conditioning that has no text.
    met_textless: bool,
}

impl<'t, 'a> Walk<'t, 'a> {
    fn new(tracer: &'t Tracer<'a>) -> Self {
        Self { tracer, pending: Vec::new(), seen: BTreeSet::new(), met_textless: false }
    }

    /// Starts at those inputs of a sampler, guider or bundle that hold one side, if it has any.
    fn start_at(&mut self, holder: Node<'a>, role: Role) -> bool {
        let mut inputs = prompt_inputs(holder);
        inputs.retain(|(_, name)| name.is_both || name.role.unwrap_or(Role::Positive) == role);
        // Beside a wired `positive`, other texts are for something else, such as a detector.
        if inputs.iter().any(|(_, name)| name.role.is_some() && !name.is_text) {
            inputs.retain(|(_, name)| name.role.is_some() && !name.is_text);
        }
        self.follow(holder, &inputs, role);
        !inputs.is_empty()
    }

    fn finish(mut self) -> Option<Text<'a>> {
        let mut parts: Vec<Text<'a>> = Vec::new();
        let mut blank = None;
        let has_started = !self.pending.is_empty();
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
        match node.rule() {
            Rule::ZeroOut => return self.found(Text::new("")),
            Rule::NoText => return self.met_textless = true,
            Rule::Switch | Rule::Manager | Rule::Styles | Rule::String(_) => {
                return self.found(tracer.text(Value::Link(link)));
            }
            _ => {}
        }

        let mut inputs = prompt_inputs(node);
        let passes_on = inputs.iter().any(|(_, name)| !name.is_text);
        let is_encoder = || {
            (node.class() == "CLIPTextEncode" || !writes_text(node.class()))
                && (node.links().any(|input| mentions(input.name, &["clip", "t5", "encoder"]))
                    || (node.has(&["text"]) && node.links().any(|input| input.name.ends_with("model")))
                    || node.has(MODEL_FILES)
                    || mentions(node.class(), &["encode", "condition"]))
        };
        if inputs.is_empty()
            && node.links().any(|input| mentions(input.name, &["clip_vision", "image"]))
            && !node.has(&["clip"])
        {
            return self.met_textless = true;
        }
        if inputs.is_empty() && bundle_of(node).is_some() {
            if !tracer.lineage(node, &[]).any(|holder| self.start_at(holder, role)) {
                self.found(Text::Unknown(Gap::MadeBy(node.class())));
            }
            return;
        }
        if inputs.is_empty() || !(passes_on || is_encoder()) {
            return self.found(tracer.text(Value::Link(link)));
        }

        let has_both_sides = inputs.iter().any(|(_, name)| name.role == Some(Role::Negative))
            && inputs.iter().any(|(_, name)| name.role != Some(Role::Negative));
        let role = if has_both_sides && !is_both { self.role_of_slot(link, role) } else { role };
        if has_both_sides || is_both {
            inputs.retain(|(_, name)| name.is_both || name.role.unwrap_or(Role::Positive) == role);
            self.met_textless |= inputs.is_empty();
        }
        self.follow(node, &inputs, role);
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
    fn follow(&mut self, node: Node<'a>, inputs: &[(Value<'a>, PromptName)], role: Role) {
        for &(value, _) in inputs.iter().rev().filter(|(_, name)| name.is_text) {
            let text = self.tracer.string(value);
            self.found(if node.rule() == Rule::Wildcards { text.expanded() } else { text });
        }
        for &(value, name) in inputs.iter().rev().filter(|(_, name)| !name.is_text) {
            self.pending.push(Step::Conditioning { value, role, is_both: name.is_both });
        }
    }

    fn found(&mut self, text: Text<'a>) {
        self.pending.push(Step::Text(text));
    }
}

/// The inputs of a node that carry a prompt or its conditioning.
fn prompt_inputs(node: Node<'_>) -> Vec<(Value<'_>, PromptName)> {
    // The `positive` of a loader is a string, which the loader encodes.
    let is_loader = node.has(&["ckpt_name", "base_ckpt_name"]) && !matches!(node.rule(), Rule::Passes(_));
    let prompt = |input: &Input<'_>| {
        let mut name = PromptName::of(input.name)?;
        match input.value {
            Value::Literal(json) => {
                let is_unused_option = json.raw().is_empty() && input.name.starts_with("opt");
                // A number under `pos` or `cond` is a setting, but under `text` it is a mistake.
                let is_text = name.is_text || (name.role.is_some() && json.is_string());
                name.is_text = true;
                (is_text && !is_unused_option).then_some(name)
            }
            _ => Some(PromptName { is_text: name.is_text || is_loader, ..name }),
        }
    };
    node.inputs.iter().filter_map(|input| Some((input.value, prompt(input)?))).collect()
}
