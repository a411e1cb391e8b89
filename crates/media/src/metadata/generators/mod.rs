//! The formats of generators other than ComfyUI.
//!
//! A format is recognised by what a string holds, so any of them is found in any container.

mod a1111;
mod dialects;
mod export;
mod fields;
mod invokeai;
mod novelai;
mod record;
mod xmp;

pub use xmp::comments as xmp_comments;

use super::Generation;
use super::json::Document;
use record::Record;

/// The name of the string that generators keep for their settings alone.
pub const PARAMETERS: &str = "parameters";

/// The generator whose own record outranks the graph that it has ComfyUI run.
pub const SWARMUI: &str = "swarmui";

/// The settings in a file's named strings. An ordinary description or comment gives none.
pub fn read(strings: &[(String, String)]) -> Option<Generation> {
    if strings.is_empty() {
        return None;
    }
    // Some generators spread one record over several strings, and put it in one where they cannot.
    let members: serde_json::Map<_, _> =
        strings.iter().rev().map(|(name, text)| (name.clone(), text.as_str().into())).collect();
    let spread = serde_json::Value::Object(members).to_string();
    let (own, others): (Vec<_>, Vec<_>) = strings.iter().partition(|(name, _)| name == PARAMETERS);
    let in_order = || own.iter().chain(&others);

    Record::parse(&spread, named)
        .or_else(|| in_order().find_map(|(_, text)| Record::parse(text, |it| named(it).or_else(|| dialects::read(it)))))
        .or_else(|| in_order().find_map(|(name, text)| a1111::read(text, name == PARAMETERS)))
        .or_else(|| Record::parse(&spread, dialects::read))
}

/// The prompts and settings that Civitai keeps beside the nodes of a graph.
pub fn beside_graph(graph: &str) -> Option<Generation> {
    if !graph.contains("\"extraMetadata\"") {
        return None;
    }
    let document = Document::parse(graph).ok()?;
    Record::within(document.root().get("extraMetadata")?, |record| Some(record.fields().finish("civitai")))
}

/// The formats that keep their record under a name of their own.
fn named(record: &Record<'_>) -> Option<Generation> {
    dialects::swarmui(record).or_else(|| invokeai::read(record)).or_else(|| novelai::read(record))
}
