//! What is still not known about a node after guessing.

use super::forms::{is_prose, may_be_prompt, words};
use super::purpose::{Purpose, is_conditioning, is_embedding, role_of};
use super::strings::{is_text_box, joins};
use crate::metadata::comfy::{PromptName, Role, mentions};
use crate::metadata::workflow::node::{Node, Source};
use crate::metadata::workflow::widgets::{Widget, Widgets};

pub fn admit_gaps<'a>(node: &Node<'a>, widgets: &mut Widgets<'a>) {
    let unnamed = || widgets.list.iter().filter(|widget| widget.name.is_none());
    let has_string = |test: fn(&str) -> bool| {
        unnamed().any(|widget| matches!(widget.value, Source::Value(value) if value.is_string() && test(value.raw())))
    };
    let wires = node.inputs.iter().filter(|socket| socket.has_link() && socket.kind == "STRING");
    let is_whole = |role| {
        wires
            .clone()
            .any(|it| role_of(it.name) == Some(role) && !mentions(it.name, &["prepend", "append", "prefix", "suffix"]))
    };
    // With both sides wired, a text on the node only displays one of them.
    let is_partly_wired = wires.clone().next().is_some() && !(is_whole(Role::Positive) && is_whole(Role::Negative));
    let names = widgets.list.iter().filter_map(|widget| widget.name.as_deref()).chain(wires.map(|socket| socket.name));
    let is_prompt = |name: &&str| PromptName::of(name).is_some();
    let roles: Vec<_> = names.filter(is_prompt).map(|name| role_of(name).unwrap_or(Role::Positive)).collect();
    let takes = |is_kind: fn(&str) -> bool| node.inputs.iter().any(|socket| socket.has_link() && is_kind(socket.kind));
    let passes_on = |kind: &&str| node.takes(kind) && node.gives(kind);
    let purpose = Purpose::of(node);
    let is_harmless = match purpose {
        Purpose::PairEncoder if takes(is_conditioning) => !has_string(|text| words(text) > 2),
        Purpose::Encoder | Purpose::PairEncoder => !roles.is_empty() || !has_string(|_| true),
        _ if node.gives("CONDITIONING") && purpose != Purpose::Sampler => !has_string(is_prose),
        // A custom sampler gets its settings by wire.
        _ if node.takes("GUIDER") => node.gives("GUIDER") || (node.takes("SIGMAS") && node.takes("SAMPLER")),
        _ if is_text_box(node) => widgets.list.iter().any(|widget| widget.name.is_some()),
        _ if joins(node) => unnamed().all(|it| matches!(it.value, Source::Value(value) if value.raw().is_empty())),
        _ => ["MODEL", "SIGMAS", "NOISE", "SAMPLER"].iter().any(passes_on) && !node.takes("CONDITIONING"),
    };
    widgets.is_incomplete = !is_harmless && unnamed().next().is_some();

    let has_seed = widgets.list.iter().any(|widget| widget.name.as_deref() == Some("seed"));
    let is_prompted = takes(is_conditioning) || takes(is_embedding) || (has_seed && !roles.is_empty());
    let is_typed = |widget: &&Widget<'a>| matches!(widget.value, Source::Value(value) if is_prose(value.raw()) && may_be_prompt(value.raw()));
    let stale = node.inputs.iter().filter(|it| it.has_widget && it.has_link() && it.kind == "STRING").count();
    let lacking: &[&str] = match purpose {
        // These make it a sampler, whose prompts can be traced even if its settings cannot.
        Purpose::Sampler if widgets.is_incomplete && is_prompted => &["steps", "cfg"],
        // Or its wired texts would be taken for the whole.
        _ if purpose.encodes() && is_partly_wired && unnamed().filter(is_typed).count() > stale => {
            &["text_0", "negative_prompt"][..if purpose == Purpose::Encoder { 1 } else { 2 }]
        }
        // Or one side's text would be taken for both.
        Purpose::PairEncoder if roles.is_empty() || takes(is_conditioning) => &[],
        Purpose::PairEncoder if !roles.contains(&Role::Negative) => &["negative_prompt"],
        Purpose::PairEncoder if !roles.contains(&Role::Positive) => &["text"],
        _ => &[],
    };
    widgets.list.extend(lacking.iter().map(|name| Widget { name: Some((*name).into()), value: Source::Unknown }));
}
