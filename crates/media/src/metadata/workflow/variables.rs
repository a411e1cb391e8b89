//! The Get and Set nodes of KJNodes and Easy-Use, which join by name instead of by wire.

use std::collections::HashMap;

use super::canvas::{Canvas, Scope};
use super::node::{Node, Source};

const SETTERS: &[&str] = &["SetNode", "easy setNode"];
const GETTERS: &[&str] = &["GetNode", "easy getNode"];

impl<'a> Canvas<'a> {
    /// Makes a graph's variables known, to itself and to the subgraphs in it.
    pub fn enter_variables(&mut self, scope: &Scope<'a>) {
        let mut variables = HashMap::new();
        let setters = self.nodes[scope.nodes.clone()].iter().filter(|node| is_one_of(node, SETTERS));
        for (name, source) in setters.filter_map(|node| Some((name(node)?, node.first_input()))) {
            variables.entry(name).and_modify(|held: &mut Source<'a>| *held = held.agreed(source)).or_insert(source);
        }
        self.variables.push(variables);
    }

    /// What a Get or Set node gives; `None` for any other node.
    pub fn variable(&self, node: &Node<'a>) -> Option<Source<'a>> {
        if is_one_of(node, SETTERS) {
            return Some(node.first_input());
        }
        let look_up = |name| self.variables.iter().rev().find_map(|variables| variables.get(name).copied());
        is_one_of(node, GETTERS).then(|| name(node).and_then(look_up).unwrap_or(Source::Unknown))
    }
}

/// Copies in other packs add to the end of the name.
fn is_one_of(node: &Node<'_>, classes: &[&str]) -> bool {
    classes.iter().filter_map(|class| node.class.strip_prefix(class)).any(|end| !end.starts_with(char::is_alphabetic))
}

fn name<'a>(node: &Node<'a>) -> Option<&'a str> {
    if let Source::Value(name) = node.widgets.first()? { Some(name.raw()) } else { None }
}
