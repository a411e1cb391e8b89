//! Nodes that only hold values or join texts.

use super::Guess;
use super::forms::{is_prose, is_size, lists_faults, may_be_prompt};
use super::prompts::PRESETS;
use super::purpose::{role_of, sides};
use crate::metadata::comfy::{Role, mentions, transforms};
use crate::metadata::json::Json;
use crate::metadata::workflow::node::{Node, is_boolean, is_collection, is_number};
use crate::metadata::workflow::widgets::settings;

/// For a box of prompts, with a text for each of its positive and negative outputs: the slots and their texts.
pub fn echoes<'a>(node: &Node<'a>, values: &[Json<'a>]) -> Option<Vec<(usize, Json<'a>)>> {
    sides(node, |kind| kind == "STRING")?;
    let outputs = node.output_names().zip(&node.outputs).enumerate().filter(|(_, (_, kind))| **kind == "STRING");
    let outputs: Vec<_> = outputs.filter_map(|(slot, (name, _))| Some((slot, role_of(name)?))).collect();
    let texts: Vec<_> = settings(values).map(|it| it.1).filter(|it| it.is_string() && !is_size(it.raw())).collect();
    let is_as_typed = |(text, (_, role)): (&Json<'a>, &(usize, Role))| {
        let text = text.raw();
        let has_wildcard = text.contains(['{', '<']) || text.contains("__");
        may_be_prompt(text) && !has_wildcard && (*role == Role::Negative || !lists_faults(text))
    };
    let is_box = texts.len() == outputs.len()
        && (is_prose(texts[0].raw()) || texts[0].raw().contains(' '))
        && texts.iter().zip(&outputs).all(is_as_typed)
        && !node.inputs.iter().any(|socket| socket.has_link() && !matches!(socket.kind, "INT" | "FLOAT"))
        && !transforms(node.class)
        && !mentions(node.class, PRESETS);
    is_box.then(|| outputs.iter().map(|(slot, _)| *slot).zip(texts).collect())
}

impl Guess<'_, '_> {
    /// The value of a node that has no other.
    pub(super) fn constant(&mut self) {
        let node = self.node;
        if mentions(node.class, PRESETS) || !node.inputs.iter().all(|socket| socket.has_widget) {
            return;
        }
        let is_set = |value: Json<'_>| value.is_string() && !value.raw().is_empty();
        let among_flags = || self.only(|_, value| is_set(value) || is_number(value)).filter(|_| is_text_box(node));
        let Some(place) = self.only(|_, value| !is_collection(value)).or_else(among_flags) else { return };
        let value = self.values[place];
        let is_named_so = mentions(node.class, &["text", "string", "prompt", "literal"]);
        let is_constant = match node.outputs.first().copied().unwrap_or_default() {
            "STRING" | "TEXT" => {
                value.is_string() && (is_named_so || (is_prose(value.raw()) && may_be_prompt(value.raw())))
            }
            "INT" | "FLOAT" | "NUMBER" => is_number(value),
            "BOOLEAN" => is_boolean(value),
            _ => false,
        };
        if is_constant {
            self.name(Some(place), node.inputs.first().map_or("value", |socket| socket.name));
        }
    }

    /// The separator of a node that joins wired texts.
    pub(super) fn joined(&mut self) {
        if !joins(self.node) {
            return;
        }
        let mut filled = self.strings().into_iter().filter(|(_, text)| !text.is_empty());
        if let (Some((place, text)), None) = (filled.next(), filled.next()) {
            let is_separator = text.len() <= 4 && !text.replace("\\n", "").contains(char::is_alphanumeric);
            self.name(is_separator.then_some(place), "delimiter");
        }
    }
}

/// Whether it is called a mere box for text, whose flags and buttons only affect its layout.
pub fn is_text_box(node: &Node<'_>) -> bool {
    node.outputs == ["STRING"] && mentions(node.class, &["multiline", "textbox", "text box", "constant", "literal"])
}

pub fn joins(node: &Node<'_>) -> bool {
    node.outputs.first() == Some(&"STRING") && mentions(node.class, &["concat", "join", "combine", "merge"])
}
