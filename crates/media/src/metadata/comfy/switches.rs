//! Which way a switch went.

use super::graph::{Input, Node, Value};
use super::names::numbered;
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
        if slot != 0 {
            return None;
        }
        let selector = switch.first(SELECTORS)?;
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
            let choice = choice.parse().ok()?;
            (branches(&|name| numbered(name).1 == Some(choice)), false)
        };
        match chosen[..] {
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

pub fn as_boolean(word: &str) -> Option<bool> {
    let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    if is(&["true", "enable", "enabled", "on", "yes", "1"]) {
        Some(true)
    } else {
        is(&["false", "disable", "disabled", "off", "no", "0"]).then_some(false)
    }
}
