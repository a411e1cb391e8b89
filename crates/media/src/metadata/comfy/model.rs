//! From a sampler's model back to its file, past the LoRAs on the way.

use std::collections::BTreeSet;

use super::evidence::Finding;
use super::files::HELPERS;
use super::graph::{Input, Node, Value};
use super::names::{MODEL_FILES, mentions, numbered};
use super::rules::Rule;
use super::tracer::{Tracer, bundle_of};
use crate::metadata::{Lora, Status};

/// What a pass ran.
pub struct Model {
    /// For a merge, the first model's.
    pub name: Finding<String>,
    /// In the order of application.
    pub loras: Vec<Lora>,
    /// There may be more LoRAs, which could not be traced.
    pub lacks_loras: bool,
}

impl<'a> Tracer<'a> {
    pub fn model(&self, sampler: Node<'a>) -> Model {
        let (mut name, mut loras, mut lacks_loras) = (None, Vec::new(), false);
        let mut seen = BTreeSet::new();
        // The flag is set on the way to a model, and clear in a stack of LoRAs.
        let mut pending = vec![(sampler, true)];
        while let Some((node, is_model)) = pending.pop() {
            lacks_loras |= node.rule() == Rule::Switch;
            if node.rule() == Rule::Switch || !seen.insert(node.index) {
                continue;
            }
            let mut follow = |value, is_model| match self.settle(value) {
                Some(Value::Link(link)) => pending.push((self.graph.node(link.node), is_model)),
                other => lacks_loras |= other.is_some(),
            };
            if is_model {
                let mut sources = node.links().rev().filter(|input| brings_model(input)).peekable();
                if sources.peek().is_some() {
                    sources.for_each(|input| follow(input.value, true));
                } else if let Some(file) = self.model_file(node) {
                    name.get_or_insert_with(|| self.file_name(file));
                } else if let Some(source) = node.get("guider").or_else(|| bundle_of(node)).or_else(|| own_model(node))
                {
                    follow(source, true);
                } else if let Some(file) = self.sole_model_file(node) {
                    name.get_or_insert(Some(file));
                }
            }
            // A schedule picks among its LoRAs frame by frame.
            let is_scheduled = node.has(&["schedule"]) && mentions(node.class(), &["lora"]);
            for stack in node.links().filter(|input| brings_loras(input) && !is_scheduled) {
                follow(stack.value, false);
            }
            lacks_loras |= is_scheduled || (node.is_incomplete() && mentions(node.class(), &["lora"]));
            for lora in self.loras(node, node.index != sampler.index).into_iter().rev() {
                lacks_loras |= lora.is_none();
                loras.extend(lora);
            }
        }
        loras.reverse();
        let has_model = name.is_some() || seen.len() > 1 || lacks_loras || sampler.is_incomplete();
        let name = name.flatten().filter(|name| !name.is_empty()).map(Into::into);
        Model { name: name.ok_or(if has_model { Status::Unresolved } else { Status::Absent }), loras, lacks_loras }
    }

    fn model_file(&self, node: Node<'a>) -> Option<Value<'a>> {
        // A context only carries a file's name along; it loads nothing.
        if matches!(node.rule(), Rule::Passes(_)) {
            return None;
        }
        let selected = || node.get(&format!("ckpt_name{}", self.known(node, &["select_model"])?));
        // Beside a file, a version only names the model's family.
        let version = || node.get("model_version").filter(|_| self.sole_model_file(node).is_none());
        let is_typed = |value: &Value<'_>| matches!(value, Value::Literal(_));
        let typed = || node.first(&["model_id", "repo_id", "diffusion_model", "base_model", "ckpt"]).filter(is_typed);
        node.first(MODEL_FILES)
            .or_else(|| node.first(&["model", "sdxl_model"]))
            .or_else(selected)
            .or_else(version)
            .or_else(typed)
    }
}

/// A model that comes in under a name of its pack's own.
fn own_model(node: Node<'_>) -> Option<Value<'_>> {
    let is_main = |name| {
        (name == "dit" || mentions(name, &["model", "pipeline", "transformer", "unet", "ckpt", "checkpoint"]))
            && !mentions(name, HELPERS)
    };
    node.links().find(|input| is_main(input.name)).map(|input| input.value)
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
            || (mentions(input.name, &["lora"]) && mentions(input.name, &["stack", "list", "params", "chain"])))
}
