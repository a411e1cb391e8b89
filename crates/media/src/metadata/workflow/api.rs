//! Writing the nodes that would run as an API graph.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::canvas::Canvas;
use super::dynamic_prompts::{has_choice, without_comments};
use super::node::{Mode, Node, Source, is_collection};
use super::{Error, guesses, layouts};
use crate::metadata::json::Json;

/// A link to no node.
const UNKNOWN: &str = r#"["unknown",0]"#;
/// The class of a made-up node that stands for the editor's choice among `{a|b}`.
const CHOICE: &str = "(dynamicprompt)";

pub fn write(canvas: &Canvas<'_>) -> Result<String, Error> {
    let mut entries = Vec::new();
    for node in canvas.nodes.iter().filter(|node| node.mode == Mode::Active && node.routes.is_none()) {
        let mut members = Vec::new();
        let aliases: HashMap<_, _> = guesses::aliases(node).into_iter().collect();
        for (name, source) in inputs(canvas, node)? {
            let value = match source {
                Source::Open => continue,
                Source::Unknown => UNKNOWN.to_owned(),
                Source::Output(output) => format!(r#"["{}",{}]"#, canvas.nodes[output.node].id, output.slot),
                Source::Value(value) => {
                    canvas.budget.spend_bytes(value.raw().len())?;
                    match value.string().filter(|_| layouts::is_dynamic(node.class, name)) {
                        Some(text) => prompt(&text, format!("{}:{name}", node.id), &mut entries),
                        None => literal(value),
                    }
                }
            };
            canvas.budget.spend_bytes(node.id.len() + value.len())?;
            let name = aliases.get(name).map_or(name, String::as_str);
            members.push(format!(r#""{name}":{value}"#));
        }
        if node.widgets.is_incomplete {
            members.push(r#""?":true"#.to_owned());
        }
        entries.push(entry(&node.id, node.class, &members.join(",")));
    }
    Ok(format!("{{{}}}", entries.join(",")))
}

/// Widgets, then the other sockets, as the editor orders them. A wire wins over its widget's value.
fn inputs<'n, 'a>(canvas: &Canvas<'a>, node: &'n Node<'a>) -> Result<Vec<(&'n str, Source<'a>)>, Error> {
    let mut wired = Vec::new();
    for socket in &node.inputs {
        match canvas.follow(socket.source, socket.kind)? {
            // The wire ends at a node that is switched off, and the widget's value was not found.
            Source::Open if socket.has_widget && socket.has_link() && node.widgets.is_incomplete => {
                wired.push((socket.name, Source::Unknown));
            }
            Source::Open => {}
            source => wired.push((socket.name, source)),
        }
    }
    canvas.budget.spend(wired.len() * node.widgets.list.len() / 8)?;
    let widgets = node.widgets.list.iter().filter_map(|widget| {
        let name = widget.name.as_deref()?;
        Some(wired.iter().copied().find(|(wired, _)| *wired == name).unwrap_or((name, widget.value)))
    });
    let mut seen = HashSet::new();
    Ok(widgets.chain(wired.iter().copied()).filter(|(name, _)| seen.insert(*name)).collect())
}

fn prompt(typed: &str, id: String, entries: &mut Vec<String>) -> String {
    let text = without_comments(typed);
    let is_template = has_choice(&text);
    let text = Value::String(text).to_string();
    if !is_template {
        return text;
    }
    entries.push(entry(&id, CHOICE, &format!(r#""text":{text}"#)));
    format!(r#"["{id}",0]"#)
}

fn literal(value: Json<'_>) -> String {
    match value.raw() {
        raw if value.is_string() => format!(r#""{raw}""#),
        // The editor wraps a list too, so that it is not taken for a link.
        raw if is_collection(value) && raw.starts_with('[') => format!(r#"{{"__value__":{raw}}}"#),
        raw => raw.to_owned(),
    }
}

fn entry(id: &str, class: &str, inputs: &str) -> String {
    format!(r#""{id}":{{"class_type":"{class}","inputs":{{{inputs}}}}}"#)
}
