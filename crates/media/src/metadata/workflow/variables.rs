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
        let setters = self.nodes[scope.nodes.clone()].iter().filter(|node| SETTERS.contains(&node.class));
        for (name, source) in setters.filter_map(|node| Some((name(node)?, node.first_input()))) {
            variables.entry(name).and_modify(|held: &mut Source<'a>| *held = held.agreed(source)).or_insert(source);
        }
        self.variables.push(variables);
    }

    /// What a Get or Set node gives; `None` for any other node.
    pub fn variable(&self, node: &Node<'a>) -> Option<Source<'a>> {
        if SETTERS.contains(&node.class) {
            return Some(node.first_input());
        }
        let look_up = |name| self.variables.iter().rev().find_map(|variables| variables.get(name).copied());
        GETTERS.contains(&node.class).then(|| name(node).and_then(look_up).unwrap_or(Source::Unknown))
    }
}

fn name<'a>(node: &Node<'a>) -> Option<&'a str> {
    if let Source::Value(name) = node.widgets.first()? { Some(name.raw()) } else { None }
}
