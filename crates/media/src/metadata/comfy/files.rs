//! Telling the name of a model's or a LoRA's file by its value, where its input's name is unknown.

use std::borrow::Cow;

use super::graph::{Node, Value};
use super::names::mentions;
use super::rules::Rule;
use super::tracer::Tracer;

/// What the models are called that only help the one that samples.
#[rustfmt::skip]
pub const HELPERS: &[&str] = &[
    "upscale", "control", "clip", "vae", "text", "t5", "llm", "style", "motion", "sam", "lora", "refiner", "encoder",
    "adapter", "detect",
];

impl<'a> Tracer<'a> {
    /// The value of an input that names a file, which may come from a picker that no rule knows.
    pub fn file_name(&self, value: Value<'a>) -> Option<Cow<'a, str>> {
        self.unless_prompt(value).and_then(|value| self.string(value).known()).or_else(|| {
            let picker = self.maker(value).filter(|picker| picker.rule() == Rule::General)?;
            let is_chosen_later = mentions(picker.class(), &["random", "cycle", "list", "names", "schedul"]);
            self.sole_file(picker, &["vae", "clip"]).filter(|_| !is_chosen_later)
        })
    }

    /// The only file of a loader that is not named as a helper's.
    pub fn sole_model_file(&self, loader: Node<'a>) -> Option<Cow<'a, str>> {
        let is_helper = mentions(loader.class(), &["lora", "control", "adapter"]);
        self.sole_file(loader, HELPERS).filter(|_| !is_helper && !matches!(loader.rule(), Rule::Passes(_)))
    }

    fn sole_file(&self, node: Node<'a>, others: &[&str]) -> Option<Cow<'a, str>> {
        self.spend(node.weight())?;
        if node
            .inputs
            .iter()
            .any(|input| mentions(input.name, &["random"]) && self.flag(node, input.name) == Some(true))
        {
            return None;
        }
        let mut files = node.inputs.iter().filter(|input| {
            matches!(input.value, Value::Literal(json) if is_weights_file(json.raw())) && !mentions(input.name, others)
        });
        let (file, None) = (files.next()?, files.next()) else { return None };
        self.string(file.value).known()
    }
}

pub fn is_weights_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    matches!(extension, Some("safetensors" | "sft" | "ckpt" | "gguf" | "pt" | "pth"))
}
