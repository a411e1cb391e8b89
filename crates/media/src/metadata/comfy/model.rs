//! From a sampler's model back to its file, past the LoRAs on the way.

use std::collections::BTreeSet;

use super::graph::{Input, Node, Value};
use super::names::{MODEL_FILES, numbered};
use super::packs::Rule;
use super::tracer::{Tracer, bundle_of};
use crate::metadata::Lora;

impl<'a> Tracer<'a> {
    /// A pass's model, which for a merge is the first, and its LoRAs in the order of application.
    pub fn model(&self, sampler: Node<'a>) -> (Option<String>, Vec<Lora>) {
        let (mut model, mut loras) = (None, Vec::new());
        let mut seen = BTreeSet::new();
        // The flag is set on the way to a model, and clear in a stack of LoRAs.
        let mut pending = vec![(sampler, true)];
        while let Some((node, is_model)) = pending.pop() {
            if node.rule() == Rule::Switch || !seen.insert(node.index) {
                continue;
            }
            let mut follow = |value, is_model| pending.extend(self.maker(value).map(|node| (node, is_model)));
            if is_model {
                let mut sources = node.links().rev().filter(|input| brings_model(input)).peekable();
                if sources.peek().is_some() {
                    sources.for_each(|input| follow(input.value, true));
                } else if let Some(file) = model_file(node) {
                    model.get_or_insert_with(|| self.string(file).known());
                } else if let Some(bundle) = node.get("guider").or_else(|| bundle_of(node)) {
                    follow(bundle, true);
                }
            }
            for stack in node.links().filter(|input| brings_loras(input)) {
                follow(stack.value, false);
            }
            loras.extend(self.loras(node, node.index != sampler.index).into_iter().rev());
        }
        loras.reverse();
        (model.flatten().filter(|name| !name.is_empty()).map(Into::into), loras)
    }
}

fn model_file(node: Node<'_>) -> Option<Value<'_>> {
    // A context only carries a file's name along; it loads nothing.
    let is_context = matches!(node.rule(), Rule::Passes(_));
    node.first(MODEL_FILES).or_else(|| node.get("model")).filter(|_| !is_context)
}

fn brings_model(input: &Input<'_>) -> bool {
    let stem = numbered(input.name).0.trim_end_matches('_');
    matches!(
        stem,
        "model"
            | "MODEL"
            | "model_a"
            | "model_b"
            | "opt_model"
            | "optional_model"
            | "base_model"
            | "model_override"
            | "unet"
            | "SUPIR_model"
    )
}

pub fn brings_loras(input: &Input<'_>) -> bool {
    input.is_wired()
        && (matches!(input.name, "lora" | "loras" | "prev_lora")
            || numbered(input.name).0.trim_end_matches('_').ends_with("lora_stack"))
}
