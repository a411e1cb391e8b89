//! Group nodes, which came before subgraphs: one node with the sockets and widgets of its members.

use std::collections::HashSet;

use super::Error;
use super::canvas::Canvas;
use super::node::{Mode, Node, Output, Socket, Source, at, is_number, list, spelling, word};
use super::widgets::{Widget, settings};
use crate::metadata::json::Json;

impl<'a> Canvas<'a> {
    /// Adds the members of the group node at `place`, and gives what its outputs stand for.
    pub fn add_group_node(&mut self, place: usize, definition: Json<'a>) -> Result<Vec<Source<'a>>, Error> {
        let (start, instance) = (self.nodes.len(), &self.nodes[place]);
        let (id, sockets) = (instance.id.clone(), instance.inputs.clone());
        let values: Vec<_> = settings(&instance.values().collect::<Vec<_>>()).map(|(_, value)| value).collect();
        self.budget.spend_bytes(definition.raw().len().saturating_mul(1 + sockets.len() / 16))?;
        for (index, member) in list(definition, "nodes").enumerate() {
            self.add_node(member, format!("{id}:{index}"))?;
        }
        let members = &mut self.nodes[start..];

        let mut hidden = HashSet::new();
        for link in list(definition, "links") {
            let Some([origin, slot, target, target_slot]) = numbers(link) else { continue };
            // The input of a reroute is called after the type that it carries.
            let reroute = members.get_mut(origin).filter(|node| node.class == "Reroute");
            if let Some(input) = reroute.and_then(|node| node.inputs.first_mut()) {
                input.name = link.items().nth(5).map_or("", spelling);
            }
            let is_inside = origin < members.len();
            if let Some(socket) = members.get_mut(target).and_then(|node| node.inputs.get_mut(target_slot))
                && is_inside
            {
                socket.source = Source::Output(Output { node: start + origin, slot });
                hidden.insert([origin, slot]);
            }
        }
        for output in list(definition, "external").filter_map(numbers::<2>) {
            hidden.remove(&output);
        }
        if !take_values(members, &values) {
            self.warnings.insert("the values of a group node do not match its definition".to_owned());
        }
        let config = at(definition, &["config"]);
        let slots: usize = members.iter().map(|member| member.inputs.len() + member.outputs.len()).sum();
        self.budget.spend_bytes(config.map_or(0, |config| config.raw().len() / 16).saturating_mul(slots))?;
        let option = |member: usize, side: &str, key: &str, name: &str| {
            at(config?, &[&member.to_string(), side, key, name]).map(spelling)
        };
        take_wires(members, sockets, |member, input, name| option(member, "input", input, name));

        let mut routes = Vec::new();
        for (index, member) in members.iter_mut().enumerate() {
            member.mode = Mode::Active;
            let is_shown = |slot: &usize| {
                let choice = option(index, "output", &slot.to_string(), "visible");
                choice.map_or(!hidden.contains(&[index, *slot]), |choice| choice == "true")
            };
            let shown = (0..member.outputs.len()).filter(is_shown);
            routes.extend(shown.map(|slot| Source::Output(Output { node: start + index, slot })));
        }
        if routes.len() != self.nodes[place].outputs.len() {
            routes = vec![Source::Unknown; self.nodes[place].outputs.len()];
        }
        for member in start..self.nodes.len() {
            self.unfold(member)?;
        }
        Ok(routes)
    }
}

/// Replaces the members' values, which date from when the group was made, with the instance's.
///
/// Those come member by member, except that widgets with a socket come last and wired ones not at all.
fn take_values<'a>(members: &mut [Node<'a>], values: &[Json<'a>]) -> bool {
    let (mut plain, mut with_socket) = (Vec::<&mut Widget<'a>>::new(), Vec::new());
    for Node { inputs, widgets, .. } in members {
        for widget in &mut widgets.list {
            match inputs.iter().find(|socket| socket.has_widget && Some(socket.name) == widget.name.as_deref()) {
                _ if !matches!(widget.value, Source::Value(_)) => {}
                None => plain.push(widget),
                Some(socket) if socket.source.is_open() => with_socket.push(widget),
                Some(_) => {}
            }
        }
    }
    let has_count = values.len() == plain.len() || values.len() == plain.len() + with_socket.len();
    plain.append(&mut with_socket);
    let is_alike = |(widget, new): (&&mut Widget<'a>, &Json<'a>)| matches!(widget.value, Source::Value(old) if is_number(old) == is_number(*new));
    let fits = has_count && plain.iter().zip(values).all(is_alike);
    for (index, widget) in plain.into_iter().enumerate() {
        widget.value = values.get(index).filter(|_| fits).map_or(Source::Unknown, |value| Source::Value(*value));
    }
    fits
}

/// Hands the instance's wires to the members' open inputs. A repeated name has a title before it.
fn take_wires<'a>(
    members: &mut [Node<'a>],
    mut sockets: Vec<Socket<'a>>,
    option: impl Fn(usize, &str, &str) -> Option<&'a str>,
) {
    for (index, member) in members.iter_mut().enumerate() {
        let open = member.inputs.iter_mut().filter(|input| input.source.is_open());
        for input in open.filter(|input| option(index, input.name, "visible") != Some("false")) {
            let names = [option(index, input.name, "name").unwrap_or(input.name), word(input.json, "label")];
            let is_called = |socket: &Socket<'a>| {
                let mut rests = names.iter().filter(|name| !name.is_empty()).map(|name| socket.name.strip_suffix(name));
                rests.any(|rest| rest.is_some_and(|title| title.is_empty() || title.ends_with(' ')))
            };
            if let Some(found) = sockets.iter().position(is_called) {
                input.source = sockets.remove(found).source;
            }
        }
    }
}

/// The whole numbers at the start of an array.
fn numbers<const N: usize>(array: Json<'_>) -> Option<[usize; N]> {
    let numbers: Option<Vec<_>> = array.items().take(N).map(|item| item.raw().parse().ok()).collect();
    numbers?.try_into().ok()
}
