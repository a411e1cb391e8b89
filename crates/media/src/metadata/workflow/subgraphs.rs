//! Subgraphs, and the widgets that they show on the node that stands for them.

use std::collections::{HashMap, HashSet};

use super::Error;
use super::canvas::{Canvas, Link, SUBGRAPH_INPUTS};
use super::node::{Node, Source, at, list, spelling, word};
use crate::metadata::json::Json;

/// The id that stands for a subgraph's own outputs.
const SUBGRAPH_OUTPUTS: &str = "-20";

impl<'a> Canvas<'a> {
    /// Adds the nodes inside the instance at `place`, and gives what its outputs stand for.
    pub fn add_subgraph(&mut self, place: usize, definition: Json<'a>) -> Result<Vec<Source<'a>>, Error> {
        let instance = &self.nodes[place];
        let promoted = promoted_values(instance, definition);
        // An instance may leave out the inputs that are not wired, so their places mean nothing.
        let wired = instance.inputs.iter().filter(|socket| !socket.source.is_open());
        let wired: HashMap<_, _> = wired.map(|socket| (word(socket.json, "name"), socket.source)).collect();
        let argument = |input| {
            let name = word(input, "name");
            wired.get(name).or_else(|| promoted.get(name)).copied().unwrap_or(Source::Open)
        };
        let (prefix, arguments) = (format!("{}:", instance.id), list(definition, "inputs").map(argument).collect());
        let scope = self.add_graph(definition, &prefix, arguments)?;

        let mut routes = vec![Source::Open; list(definition, "outputs").count()];
        for link in Link::all(definition).filter(|link| link.target == SUBGRAPH_OUTPUTS) {
            if let Some(route) = routes.get_mut(link.target_slot) {
                *route = scope.source(link.origin, link.origin_slot);
            }
        }
        Ok(routes)
    }
}

/// The values on an instance, by the name of the subgraph's input. Without one, the inner widget holds.
fn promoted_values<'a>(instance: &Node<'a>, definition: Json<'a>) -> HashMap<&'a str, Source<'a>> {
    let entry = |(name, value): (&'a str, Json<'a>)| (!value.is_null()).then_some((name, Source::Value(value)));
    if let Some(named) = at(instance.json, &["widgets_values_named"]) {
        return named.members().map(|(name, value)| (name.raw(), value)).filter_map(entry).collect();
    }
    if instance.values().all(Json::is_null) {
        return HashMap::new();
    }
    // A proxy names an inner node, whose own value holds, or else -1 and an input of the subgraph.
    let proxies = at(instance.json, &["properties", "proxyWidgets"]).into_iter().flat_map(Json::items);
    let proxies: Vec<_> = proxies
        .map(|proxy| match proxy.items().map(spelling).collect::<Vec<_>>()[..] {
            ["-1", name] => Some(name),
            _ => None,
        })
        .collect();
    if proxies.iter().any(Option::is_some) {
        return proxies.into_iter().zip(instance.values()).filter_map(|(name, value)| entry((name?, value))).collect();
    }
    let names = inputs_with_widgets(definition);
    if names.len() == instance.values().count() {
        names.into_iter().zip(instance.values()).filter_map(entry).collect()
    } else if proxies.is_empty() {
        names.into_iter().map(|name| (name, Source::Unknown)).collect()
    } else {
        HashMap::new()
    }
}

/// The names of the subgraph's inputs that lead to a widget, in order.
fn inputs_with_widgets(definition: Json<'_>) -> Vec<&str> {
    let sockets = list(definition, "nodes").flat_map(|node| list(node, "inputs"));
    let widgets = sockets.filter(|socket| at(*socket, &["widget"]).is_some());
    let into_widgets: HashSet<_> = widgets.map(|socket| word(socket, "link")).collect();
    let links = Link::all(definition).filter(|link| link.origin == SUBGRAPH_INPUTS && into_widgets.contains(link.id));
    let slots: HashSet<_> = links.map(|link| link.origin_slot).collect();
    let inputs = list(definition, "inputs").enumerate().filter(|(slot, _)| slots.contains(slot));
    inputs.map(|(_, input)| word(input, "name")).collect()
}
