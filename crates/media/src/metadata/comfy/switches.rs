//! Which way a switch went.

use super::graph::{Input, Link, Node, Value};
use super::names::{Role, mentions, numbered, side_named};
use super::numbers::whole_number;
use super::tracer::Tracer;

const SELECTORS: &[&str] = &[
    "switch",
    "boolean",
    "boolean_value",
    "bool",
    "cond",
    "condition",
    "select",
    "selection",
    "index",
    "Input",
    "input",
];

impl<'a> Tracer<'a> {
    /// The input that a switch passes to `slot`: `None` if that cannot be told, and `Some(None)` if
    /// the chosen branch is not connected.
    pub fn chosen_branch(&self, switch: Node<'a>, slot: usize) -> Option<Option<Value<'a>>> {
        let Some(selector) = selector(switch).map(|input| input.value) else {
            // With nothing to choose by, it takes what is connected.
            return matches!(switch.inputs, [only] if only.is_wired() && slot == 0)
                .then(|| Some(switch.inputs[0].value));
        };
        let choice = self.nested(|| self.text(selector).known())??;
        let branches = |is_chosen: &dyn Fn(&str) -> bool| -> Vec<&Input<'a>> {
            switch.inputs.iter().filter(|input| is_chosen(input.name)).collect()
        };
        // WAS names its branches `a` and `b`, and takes `a` for true.
        let is_lettered = switch.class().ends_with("Input Switch") || switch.class() == "easy imageSwitch";
        let side = |name: &str| match name {
            _ if name.ends_with("true") || name == "tt_value" => Some(true),
            _ if name.ends_with("false") || name == "ff_value" => Some(false),
            _ if is_lettered && name.ends_with("_a") => Some(true),
            _ if is_lettered && name.ends_with("_b") => Some(false),
            _ => None,
        };
        let (chosen, may_be_open) = if switch.inputs.iter().any(|input| side(input.name).is_some()) {
            let choice = as_boolean(&choice)?;
            (branches(&|name| side(name) == Some(choice)), true)
        } else {
            let choice = whole_number(&choice)?.try_into().ok()?;
            (branches(&|name| numbered(name).1 == Some(choice)), false)
        };
        // A switch for both sides gives the positive first.
        let of_side = |role| chosen.iter().find(|input| side_named(input.name) == Some(role));
        if let (Some(positive), Some(negative)) = (of_side(Role::Positive), of_side(Role::Negative)) {
            let has_model = chosen.iter().any(|input| mentions(input.name, &["model"]));
            let by_slot = [Role::Positive, Role::Negative].get(slot).copied().filter(|_| !has_model);
            let role = self.output_name(Link { node: switch.index, slot }).map_or(by_slot, side_named)?;
            return Some(Some(if role == Role::Positive { positive.value } else { negative.value }));
        }
        match chosen[..] {
            _ if slot != 0 => None,
            [branch] => Some(Some(branch.value)),
            // A soft switch falls back on its other branch.
            [] if switch.class().contains("SoftSwitch") => Some(switch.first(&["on_true", "on_false"])),
            [] if may_be_open => Some(None),
            _ => None,
        }
    }

    /// The wired inputs that deliver something, settled, in the order of their numbers.
    pub fn connected(&self, node: Node<'a>) -> impl DoubleEndedIterator<Item = Value<'a>> {
        let mut inputs: Vec<_> = node.links().collect();
        inputs.sort_by_key(|input| numbered(input.name));
        inputs.into_iter().filter_map(|input| self.settle(input.value))
    }

    /// The state of an input that turns something on or off.
    pub fn flag(&self, node: Node<'a>, name: &str) -> Option<bool> {
        as_boolean(&self.text(node.get(name)?).known()?)
    }
}

/// The input that makes the choice: one with a usual name, or else the only one that is named like it.
fn selector<'a>(switch: Node<'a>) -> Option<&'a Input<'a>> {
    let usual = SELECTORS.iter().find_map(|name| switch.inputs.iter().find(|input| input.name == *name));
    let mut likely = switch.inputs.iter().filter(|input| {
        mentions(input.name, &["select", "switch", "choice", "choose", "which", "bool", "toggle"])
            && numbered(input.name).1.is_none()
    });
    usual.or_else(|| likely.next().filter(|_| likely.next().is_none()))
}

/// The wires and texts that a switch chooses among.
pub fn branches(switch: Node<'_>) -> impl Iterator<Item = Value<'_>> {
    let selector = selector(switch).map(|input| input.name);
    let is_branch = move |input: &&Input<'_>| match input.value {
        _ if Some(input.name) == selector => false,
        Value::Literal(json) => json.is_string(),
        _ => true,
    };
    switch.inputs.iter().filter(is_branch).map(|input| input.value)
}

pub fn as_boolean(word: &str) -> Option<bool> {
    let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    if is(&["true", "enable", "enabled", "on", "yes", "1"]) {
        Some(true)
    } else {
        is(&["false", "disable", "disabled", "off", "no", "0"]).then_some(false)
    }
}
