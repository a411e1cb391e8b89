//! What a node is for, by the types and names of its sockets.

use crate::metadata::comfy::{Role, mentions, writes_text};
use crate::metadata::workflow::node::{Node, Socket};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Encodes one side.
    Encoder,
    /// Encodes both sides, onto an output each.
    PairEncoder,
    /// Encodes one side or both, onto one output.
    BundleEncoder,
    /// Runs a model to make a picture, a latent or a sound.
    Sampler,
    /// Makes or changes a picture without a model: a hosted service, or a mere filter.
    Maker,
    Other,
}

impl Purpose {
    pub fn encodes(self) -> bool {
        matches!(self, Self::Encoder | Self::PairEncoder | Self::BundleEncoder)
    }

    pub fn of(node: &Node<'_>) -> Self {
        let count = node.outputs.iter().filter(|kind| is_conditioning(kind)).count();
        let has_sides = sides(node, is_conditioning).is_some();
        let is_loader = mentions(node.class, &["load"]);
        let has_encoder = node.inputs.iter().any(is_encoder);
        let has_model = node.inputs.iter().any(|socket| is_model(socket.kind));
        let passes_on = node.inputs.iter().any(|socket| is_conditioning(socket.kind) && socket.has_link());
        let has_picture = node.inputs.iter().any(|socket| socket.kind == "IMAGE" && socket.has_link());
        let can_encode = has_encoder
            || (!passes_on
                && ((has_model && !has_picture)
                    || mentions(node.class, &["encode", "prompt", "text"])
                    || (is_loader && count > 1)));
        let is_picture = |kind: &&str| matches!(*kind, "IMAGE" | "VIDEO" | "AUDIO") || kind.contains("LATENT");
        let makes_picture = node.outputs.first().is_some_and(is_picture);
        let is_sampler = has_model && mentions(node.class, &["sampler"]) && node.outputs.iter().any(is_picture);
        if is_sampler || (makes_picture && has_model && (count == 0 || passes_on)) {
            Self::Sampler
        } else if can_encode && (has_sides || (count == 2 && is_loader)) {
            Self::PairEncoder
        } else if can_encode && count > 0 {
            Self::Encoder
        } else if (can_encode && node.outputs.iter().any(|kind| is_embedding(kind)))
            || (is_loader && node.outputs.iter().any(|kind| mentions(kind, &["pipe", "_tuple"])))
        {
            Self::BundleEncoder
        } else if node.takes("CLIP") && matches!(node.outputs[..], [kind] if mentions(kind, &["cond", "region"])) {
            Self::Encoder
        } else if makes_picture && !is_loader && !writes_text(node.class) {
            Self::Maker
        } else {
            Self::Other
        }
    }
}

/// The slots of the first positive and negative outputs of a kind.
pub fn sides(node: &Node<'_>, is_kind: impl Fn(&str) -> bool) -> Option<[usize; 2]> {
    let slot = |role| {
        node.output_names().zip(&node.outputs).position(|(name, kind)| is_kind(kind) && role_of(name) == Some(role))
    };
    let (positive, negative) = (slot(Role::Positive)?, slot(Role::Negative)?);
    (positive < negative).then_some([positive, negative])
}

/// The side that a socket's name stands for.
pub fn role_of(name: &str) -> Option<Role> {
    let has = |words: [&str; 2]| name.split(['_', ' ']).any(|word| words.iter().any(|w| word.eq_ignore_ascii_case(w)));
    if has(["negative", "neg"]) || name.ends_with('-') || mentions(name, &["uncond"]) {
        Some(Role::Negative)
    } else {
        (has(["positive", "pos"]) || name.ends_with('+')).then_some(Role::Positive)
    }
}

pub fn is_conditioning(kind: &str) -> bool {
    mentions(kind, &["conditioning", "_cond"]) && !is_list(kind)
}

/// Encoded text in a type of a pack's own.
pub fn is_embedding(kind: &str) -> bool {
    mentions(kind, &["embed"]) && !is_about_more_than_text(kind) && !is_list(kind)
}

pub fn is_about_more_than_text(name: &str) -> bool {
    mentions(name, &["image", "img", "vision", "audio", "face", "pose", "control", "ref", "talk", "adapter", "camera"])
}

pub fn is_model(kind: &str) -> bool {
    const HELPERS: &[&str] = &["upscale", "style", "control", "vae", "sam_", "motion", "detect", "llm", "patch"];
    mentions(kind, &["model", "pipe", "_tuple", "transformer", "unet"]) && !mentions(kind, HELPERS) && !is_list(kind)
}

fn is_encoder(socket: &Socket<'_>) -> bool {
    !socket.has_widget
        && [socket.kind, socket.name].iter().any(|word| mentions(word, &["clip", "t5", "encoder", "tokenizer"]))
        && !mentions(socket.kind, &["vision", "audio", "region"])
}

/// Early editors saved a widget's choices as its type.
fn is_list(kind: &str) -> bool {
    kind.contains(',')
}
