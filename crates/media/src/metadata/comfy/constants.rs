//! Nodes that only hold a value, and how to tell them from those that change it.

use super::graph::{Node, Value};
use super::names::mentions;
use super::text::Text;
use super::tracer::Tracer;

/// Names under which a constant node keeps its value.
#[rustfmt::skip]
const VALUE_NAMES: &[&str] = &[
    "value", "text", "string", "str", "prompt", "positive", "negative", "seed", "noise_seed", "int", "integer",
    "float", "number", "boolean", "bool", "steps", "cfg", "sampler_name", "scheduler", "ckpt_name", "unet_name",
    "lora_name", "model_name", "sampler", "input_text", "text_input", "input_string", "multiline_text",
    "positive_prompt", "negative_prompt", "int_value", "float_value",
];
/// Inputs that only serve the editor.
const EDITOR_INPUTS: &[&str] = &["control_after_generate", "speak_and_recognation", "number_type"];

impl<'a> Tracer<'a> {
    /// The value of a node that has one input and does nothing to it.
    pub fn constant(&self, node: Node<'a>, slot: usize) -> Option<Text<'a>> {
        let mut inputs = node.inputs.iter().filter(|input| !EDITOR_INPUTS.contains(&input.name));
        let (input, None) = (inputs.next()?, inputs.next()) else { return None };
        let is_plain = match input.value {
            _ if input.name.ends_with("seed") => mentions(node.class(), &["seed"]),
            _ if transforms(node.class()) => false,
            // Selectors give their value twice, as a choice and as a string.
            Value::Literal(_) => slot == 0 || mentions(node.class(), &["select"]),
            _ => slot == 0 && mentions(node.class(), &["primitive", "literal", "constant", "multiline", "box"]),
        };
        let is_value = VALUE_NAMES.iter().any(|name| input.name.eq_ignore_ascii_case(name));
        (is_plain && is_value).then(|| self.text(input.value))
    }
}

/// Whether a class is named as one that writes or rewrites text, so its input is only an instruction.
pub fn writes_text(class: &str) -> bool {
    mentions(
        class,
        &[
            "llm",
            "gpt",
            "llama",
            "textgenerate",
            "caption",
            "translat",
            "enhanc",
            "rewrit",
            "random",
            "styler",
            "gemini",
            "claude",
            "deepseek",
        ],
    )
}

/// Whether a class is named as one whose output differs from its input.
pub fn transforms(class: &str) -> bool {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "generat", "load", "file", "shuffle", "upper", "lower", "case", "clean", "strip", "trim", "replace", "split",
        "length", "parse", "format", "math", "expression", "eval", "count", "jinja", "magic", "remov", "sort",
        "extract", "revers", "list", "batch", "expand", "upsampl", "invert", "negate", "calc", "lucky", "refine",
        "improve", "optimi", "filter", "search",
    ];
    writes_text(class) || mentions(class, VERBS)
}
