//! The value of a string or number input, as far as the file holds it.

use std::borrow::Cow;

use super::graph::{Link, Node, Value};
use super::names::mentions;
use super::packs::{Operation, Rule};
use super::tracer::Tracer;
use crate::metadata::MAX_PROMPT_BYTES;

/// A string, or the spelling of a number or boolean.
#[derive(Clone)]
pub enum Text<'a> {
    Known(Cow<'a, str>),
    /// Text whose wildcards were expanded at run time.
    Template(Cow<'a, str>),
    Unknown(Gap<'a>),
}

/// Why a value is not known.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Gap<'a> {
    #[error("is made by `{0}` at run time and is not in the file")]
    MadeBy(&'a str),
    #[error("has a broken link or a value of the wrong type")]
    Malformed,
    #[error("is longer than {} KiB", MAX_PROMPT_BYTES >> 10)]
    TooLong,
    #[error("passes through too many nodes")]
    TooDeep,
    #[error("was overwritten by the Python Prompt Manager, and the workflow does not hold it")]
    Overwritten,
}

impl<'a> Text<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        if text.len() > MAX_PROMPT_BYTES { Self::Unknown(Gap::TooLong) } else { Self::Known(text) }
    }

    pub fn known(self) -> Option<Cow<'a, str>> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }

    /// The text or the template.
    pub fn source(&self) -> Result<&str, Gap<'a>> {
        match self {
            Self::Known(text) | Self::Template(text) => Ok(text),
            Self::Unknown(gap) => Err(*gap),
        }
    }

    /// The bytes that a record of it takes.
    fn length(&self) -> usize {
        match self {
            Self::Unknown(Gap::MadeBy(class)) => class.len(),
            _ => self.source().map_or(0, str::len),
        }
    }

    /// Edits the text. A template stays a template.
    pub fn map(self, edit: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Known(text) => Self::new(edit(&text)),
            Self::Template(text) => Self::Template(edit(&text).into()),
            unknown => unknown,
        }
    }

    /// Joins parts. The whole is only as well known as its least known part.
    pub fn join(parts: &[Self], separator: &str) -> Self {
        let mut whole = String::new();
        for (index, part) in parts.iter().enumerate() {
            match part.source() {
                Ok(_) if whole.len() > MAX_PROMPT_BYTES => break,
                Ok(text) => whole.extend([if index == 0 { "" } else { separator }, text]),
                Err(gap) => return Self::Unknown(gap),
            }
        }
        match Self::new(whole) {
            Self::Known(text) if parts.iter().any(|part| matches!(part, Self::Template(_))) => Self::Template(text),
            whole => whole,
        }
    }

    /// The text as a node that expands `{a|b}` and `__name__` leaves it.
    pub fn expanded(self) -> Self {
        let has_choice =
            |text: &str| text.split_once('{').is_some_and(|(_, rest)| rest.contains('|') && rest.contains('}'));
        match self {
            Self::Known(text) if has_choice(&text) || text.matches("__").count() > 1 => Self::Template(text),
            other => other,
        }
    }
}

/// Names under which a constant node keeps its value.
const VALUE_NAMES: &[&str] = &[
    "value",
    "text",
    "string",
    "str",
    "prompt",
    "positive",
    "negative",
    "seed",
    "noise_seed",
    "int",
    "integer",
    "float",
    "number",
    "boolean",
    "bool",
    "steps",
    "cfg",
    "sampler_name",
    "scheduler",
    "ckpt_name",
    "unet_name",
    "lora_name",
];
/// Inputs that only serve the editor.
const EDITOR_INPUTS: &[&str] = &["control_after_generate", "speak_and_recognation", "number_type"];

impl<'a> Tracer<'a> {
    /// The value of an input that must be a string.
    pub fn string(&self, value: Value<'a>) -> Text<'a> {
        match value {
            Value::Literal(json) if !json.is_string() => Text::Unknown(Gap::Malformed),
            _ => self.text(value),
        }
    }

    /// The value of an input.
    pub fn text(&self, value: Value<'a>) -> Text<'a> {
        match self.settle(value) {
            // No escape is more than six times as long as what it stands for.
            Some(Value::Literal(json)) if json.raw().len() > 6 * MAX_PROMPT_BYTES => Text::Unknown(Gap::TooLong),
            Some(Value::Literal(json)) => {
                let text = self.spend(json.raw().len() / 8).and_then(|()| json.scalar());
                text.map_or(Text::Unknown(Gap::Malformed), Text::new)
            }
            Some(Value::Link(link)) => {
                let text = self.remembered(link);
                self.spend(text.length() / 8);
                text
            }
            Some(Value::Broken) | None => Text::Unknown(Gap::Malformed),
        }
    }

    /// The value of the first of these inputs that the node has, if it is known.
    pub fn known(&self, node: Node<'a>, names: &[&str]) -> Option<Cow<'a, str>> {
        self.text(node.first(names)?).known()
    }

    fn remembered(&self, link: Link) -> Text<'a> {
        if let Some(text) = self.computed.borrow().get(&link) {
            return text.clone();
        }
        // A circle finds this entry and ends.
        self.computed.borrow_mut().insert(link, Text::Unknown(Gap::Malformed));
        let text = self.nested(|| self.compute(link)).unwrap_or(Text::Unknown(Gap::TooDeep));
        self.computed.borrow_mut().insert(link, text.clone());
        text
    }

    fn compute(&self, Link { node, slot }: Link) -> Text<'a> {
        let node = self.graph.node(node);
        let text = match node.rule() {
            Rule::Manager => Some(self.manager_text(node, slot)),
            Rule::String(operation) if slot == 0 || operation == Operation::WithTriggerWords => {
                self.operate(node, operation)
            }
            Rule::Wildcards => {
                let source = node.first(&["populated_text", "text", "prompt", "string", "wildcard_text"]);
                source.map(|source| self.string(source).expanded())
            }
            Rule::Styles => self.unstyled(node, slot),
            Rule::General if mentions(node.class(), &["concat", "join", "combine", "merge"]) => {
                self.operate(node, Operation::Join)
            }
            Rule::General | Rule::Relay => self.constant(node, slot),
            _ => None,
        };
        text.unwrap_or(Text::Unknown(Gap::MadeBy(node.class())))
    }

    /// The value of a node that has one input and does nothing to it.
    fn constant(&self, node: Node<'a>, slot: usize) -> Option<Text<'a>> {
        let mut inputs = node.inputs.iter().filter(|input| !EDITOR_INPUTS.contains(&input.name));
        let (input, None) = (inputs.next()?, inputs.next()) else { return None };
        let is_plain = match input.value {
            _ if input.name.ends_with("seed") => mentions(node.class(), &["seed"]),
            _ if transforms(node.class()) => false,
            // Selectors give their value twice, as a choice and as a string.
            Value::Literal(_) => slot == 0 || mentions(node.class(), &["selector"]),
            _ => slot == 0 && mentions(node.class(), &["primitive", "literal", "constant", "multiline", "box"]),
        };
        let is_value = VALUE_NAMES.iter().any(|name| input.name.eq_ignore_ascii_case(name));
        (is_plain && is_value).then(|| self.text(input.value))
    }

    /// The text that passes through a style node in which no style is chosen.
    fn unstyled(&self, node: Node<'a>, slot: usize) -> Option<Text<'a>> {
        let has_style = match node.get("select_styles") {
            Some(Value::Literal(styles)) => !matches!(styles.raw(), "" | "[]"),
            other => other.is_some(),
        };
        let text = node.get(["positive", "negative"].get(slot)?);
        (!has_style).then(|| text.map_or(Text::new(""), |text| self.string(text)))
    }
}

/// Whether a class is named as one that writes or rewrites text, so its input is only an instruction.
pub fn writes_text(class: &str) -> bool {
    mentions(
        class,
        &["llm", "gpt", "llama", "textgenerate", "caption", "translat", "enhanc", "rewrit", "random", "styler"],
    )
}

/// Whether a class is named as one whose output differs from its input.
pub fn transforms(class: &str) -> bool {
    const VERBS: &[&str] = &[
        "generat",
        "load",
        "file",
        "shuffle",
        "upper",
        "lower",
        "case",
        "clean",
        "strip",
        "trim",
        "replace",
        "split",
        "length",
        "parse",
        "format",
        "math",
        "expression",
        "eval",
        "count",
        "jinja",
        "magic",
        "remov",
        "sort",
        "extract",
        "revers",
        "list",
        "batch",
        "expand",
        "upsampl",
        "invert",
        "negate",
        "calc",
        "lucky",
    ];
    writes_text(class) || mentions(class, VERBS)
}
