//! Usual names for sockets whose type says more than the name that their pack gave them.

use super::purpose::{Purpose, is_about_more_than_text, is_conditioning, is_embedding, is_model, role_of};
use crate::metadata::comfy::{PromptName, Role, mentions};
use crate::metadata::workflow::node::{Node, Socket};

/// Pairs of a socket's name and the one under which the resolver understands it.
pub fn aliases<'a>(node: &Node<'a>) -> Vec<(&'a str, String)> {
    let wired = |is_kind: fn(&str) -> bool| -> Vec<&Socket<'a>> {
        node.inputs.iter().filter(|socket| !socket.source.is_open() && is_kind(socket.kind)).collect()
    };
    let is_known = |socket: &&Socket<'a>| PromptName::of(socket.name).is_some();
    let purpose = Purpose::of(node);
    let mut aliases = Vec::new();

    if purpose.encodes() {
        let texts = wired(|kind| kind == "STRING");
        let has_text = node.widgets.list.iter().filter_map(|it| PromptName::of(it.name.as_deref()?)).next().is_some();
        for socket in &texts {
            let is_all = texts.len() == 1 && !has_text && mentions(socket.name, &["string"]);
            match PromptName::of(socket.name) {
                Some(name) if !name.is_text => aliases.push((socket.name, format!("{}_text", socket.name))),
                None if is_all => aliases.push((socket.name, "text".to_owned())),
                _ => {}
            }
        }
    }

    let mut encoded = wired(|kind| is_conditioning(kind) || is_embedding(kind));
    encoded.retain(|socket| !is_about_more_than_text(socket.name));
    let passes_on = node.outputs.iter().any(|kind| is_conditioning(kind) || is_embedding(kind) || *kind == "GUIDER");
    if (purpose == Purpose::Sampler || passes_on) && !encoded.iter().any(is_known) {
        let has_negative = encoded.iter().any(|socket| role_of(socket.name) == Some(Role::Negative));
        let gathers = mentions(node.class, &["region", "combine", "concat", "blend", "mix", "couple", "average"]);
        for (place, socket) in encoded.iter().enumerate() {
            let alias = match role_of(socket.name) {
                Some(Role::Positive) => format!("positive_{place}"),
                Some(Role::Negative) => format!("negative_{place}"),
                None if has_negative && encoded.len() == 2 => "positive".to_owned(),
                None if encoded.len() == 1 && socket.kind != "CONDITIONING" => "text_embeds".to_owned(),
                None if encoded.len() == 1 || gathers => format!("conditioning_{place}"),
                None => continue,
            };
            aliases.push((socket.name, alias));
        }
    }

    let models = wired(is_model);
    let is_usual = |name: &str| ["model", "pipe", "pipeline", "tuple"].iter().any(|end| name.ends_with(end));
    if let ([model], Purpose::Sampler) = (&models[..], purpose)
        && !is_usual(model.name)
    {
        aliases.push((model.name, "model".to_owned()));
    }
    aliases
}
