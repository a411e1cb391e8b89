//! Which inputs of a node bring a prompt: by their names, or else by where their wires lead.

use std::collections::BTreeSet;

use super::constants::writes_text;
use super::graph::{Input, Node, Value};
use super::names::{PromptName, Role, carries_picture, loose_prompt, mentions, side_named};
use super::rules::Rule;
use super::tracer::Tracer;

/// An input that brings a prompt or its conditioning.
pub type PromptInput<'a> = (Value<'a>, PromptName);

impl<'a> Tracer<'a> {
    /// The wires of a pack's own types, such as regions, schedules and embeds, that an encoder feeds.
    pub fn encoded_wires(&self, node: Node<'a>) -> Vec<PromptInput<'a>> {
        let wire = |input: &Input<'a>| {
            let encoder = self.encoder_behind(input.value)?;
            let role = side_named(input.name);
            Some((input.value, PromptName { role, is_text: false, is_both: has_both_sides(&prompt_inputs(encoder)) }))
        };
        unnamed_wires(node).filter_map(wire).collect()
    }

    /// The nearest node behind a wire that makes or takes conditioning, which a string never has.
    fn encoder_behind(&self, value: Value<'a>) -> Option<Node<'a>> {
        let (mut pending, mut seen) = (vec![value], BTreeSet::new());
        while let Some(value) = pending.pop() {
            let Some(node) = self.maker(value).filter(|node| seen.insert(node.index)) else { continue };
            if writes_text(node.class()) {
                continue;
            }
            let inputs = prompt_inputs(node);
            let encodes = has_text_encoder(node) || mentions(node.class(), &["encode", "condition"]);
            if inputs.iter().any(|(_, name)| encodes || !name.is_text) {
                return Some(node);
            }
            pending.extend(unnamed_wires(node).map(|input| input.value));
        }
        None
    }
}

/// The wires that are named neither as a prompt nor as something else that is well known.
fn unnamed_wires<'a>(node: Node<'a>) -> impl Iterator<Item = &'a Input<'a>> {
    const OTHERS: &[&str] =
        &["model", "vae", "mask", "image", "latent", "control", "sigmas", "noise", "seed", "width", "height", "lora"];
    node.links().filter(|input| {
        !matches!(input.name, "clip" | "sampler" | "scheduler" | "steps" | "cfg" | "signal" | "trigger")
            && !mentions(input.name, OTHERS)
            && !carries_picture(input.name)
            && PromptName::of(input.name).is_none()
    })
}

pub fn has_text_encoder(node: Node<'_>) -> bool {
    node.links()
        .any(|input| mentions(input.name, &["clip", "t5", "encoder"]) && !mentions(input.name, &["vision", "region"]))
}

pub fn has_both_sides(inputs: &[PromptInput<'_>]) -> bool {
    inputs.iter().any(|(_, name)| name.role == Some(Role::Negative))
        && inputs.iter().any(|(_, name)| name.role != Some(Role::Negative))
}

/// Adds the texts that have unusual names, for each side that no usual name has supplied.
pub fn add_loose_texts<'a>(node: Node<'a>, inputs: &mut Vec<PromptInput<'a>>) {
    let side = |name: &PromptName| name.role.unwrap_or(Role::Positive);
    let has =
        [Role::Positive, Role::Negative].map(|role| inputs.iter().any(|(_, own)| own.is_both || side(own) == role));
    let unusual = node.inputs.iter().filter(|input| PromptName::of(input.name).is_none());
    let texts = unusual.filter_map(|input| Some((input.value, loose_prompt(input)?)));
    inputs.extend(texts.filter(|(_, name)| !has[side(name) as usize]));
}

/// The inputs of a node that carry a prompt or its conditioning.
pub fn prompt_inputs(node: Node<'_>) -> Vec<PromptInput<'_>> {
    // The `positive` of a loader is a string, which the loader encodes.
    let is_loader = node.has(&["ckpt_name", "base_ckpt_name"]) && !matches!(node.rule(), Rule::Passes(_));
    let prompt = |input: &Input<'_>| {
        let mut name = PromptName::of(input.name)?;
        match input.value {
            // Only music is described by tags or a caption, and a wrapper's `clip_l` is a text encoder.
            _ if matches!(input.name, "tags" | "caption") && !node.has(&["lyrics"]) => None,
            // A node that cannot encode only looks for its target in a text that was encoded before.
            _ if input.name == "target_text" && !has_text_encoder(node) => None,
            Value::Link(_) if matches!(input.name, "clip_l" | "clip_g") && !node.has(&["clip"]) => None,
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
