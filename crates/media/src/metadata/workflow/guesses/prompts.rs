//! The prompts among the values of a node that encodes them or makes a picture from them.

use super::forms::{is_prose, lists_faults, may_be_prompt, words};
use super::purpose::{is_conditioning, is_embedding, role_of};
use super::{Guess, Purpose};
use crate::metadata::comfy::{PromptName, Role, mentions};
use crate::metadata::workflow::node::Socket;

/// The only string of a node that offers presets is the name of one.
pub const PRESETS: &[&str] = &["preset", "pick", "choose", "style", "template", "select"];
/// What nodes are called whose text is drawn, searched for or run, and describes no new picture.
#[rustfmt::skip]
const NOT_GENERATING: &[&str] = &[
    "overlay", "draw", "label", "font", "watermark", "caption", "segment", "detect", "mask", "dino", "florence", "sam2",
    "sam3", "clipseg", "save", "preview", "show", "shader", "script", "ocr", "vqa", "chat", "describe", "addtext",
];
/// What nodes are called that make a picture from a prompt.
#[rustfmt::skip]
const GENERATING: &[&str] = &[
    "sampler", "generat", "imagegen", "videogen", "t2i", "t2v", "i2v", "txt2", "text2", "img2", "image2", "tovideo", "api",
];

type Text<'a> = (usize, &'a str);

impl<'a> Guess<'_, 'a> {
    pub(super) fn prompts(&mut self) {
        let (positive, negative) = match self.purpose {
            _ if self.has_unknown_text_wire() => return,
            Purpose::Encoder => return self.one_side(),
            Purpose::PairEncoder | Purpose::BundleEncoder => self.both_sides().unzip(),
            Purpose::Sampler | Purpose::Maker if self.generates() && !self.takes_encoded() => self.both_sides().unzip(),
            _ => return,
        };
        let is_encoder = self.purpose.encodes();
        // Where a side is wired, its value is stale.
        let is_typed = |role| !self.text_wires().any(|it| role_of(it.name).unwrap_or(Role::Positive) == role);
        let positive = positive.filter(|_| is_typed(Role::Positive));
        let negative = negative.flatten().filter(|_| is_typed(Role::Negative));
        self.name(positive, if is_encoder { "text" } else { "prompt" });
        self.name(negative, "negative_prompt");
    }

    /// Whether a prompt is typed into the node or reaches it in any form.
    pub(super) fn has_prompt(&self) -> bool {
        self.takes_encoded()
            || self.text_wires().next().is_some()
            || mentions(self.node.class, &["sampler"])
            || (self.candidates().iter().any(|(_, text)| is_prose(text)) && !mentions(self.node.class, NOT_GENERATING))
    }

    fn one_side(&mut self) {
        if self.text_wires().next().is_some() || mentions(self.node.class, PRESETS) {
            return;
        }
        let texts = self.candidates();
        let prose: Vec<_> = texts.iter().copied().filter(|(_, text)| is_prose(text)).collect();
        let is_one_side = |one: &str, other: &str| lists_faults(one) == lists_faults(other);
        match (&texts[..], &prose[..]) {
            ([(only, text)], _) if self.may_be_terse() || is_prose(text) || text.is_empty() => {
                self.name(Some(*only), "text")
            }
            // A model with several text encoders takes a text for each.
            ([(first, one), (second, other), ..], _)
                if mentions(self.node.class, &["sdxl", "flux", "sd3", "hidream"])
                    && (one == other || (is_prose(other) && is_one_side(one, other)))
                    && prose.iter().all(|(place, _)| place <= second) =>
            {
                self.name(Some(*first), "text_1");
                self.name(Some(*second), "text_2");
            }
            // Single words after a sentence are choices, such as how to weigh it.
            ([(first, _), ..], [(place, _)]) if first == place => self.name(Some(*place), "text"),
            ([(first, _), rest @ ..], []) if self.may_be_terse() && rest.iter().all(|(_, text)| text.is_empty()) => {
                self.name(Some(*first), "text");
            }
            _ => {}
        }
    }

    /// The places of the positive and the negative, which comes second in nearly every node.
    fn both_sides(&self) -> Option<(usize, Option<usize>)> {
        let texts = self.candidates();
        let is_pair = self.purpose == Purpose::PairEncoder;
        let is_encoder = self.purpose.encodes();
        let is_typed = |text: &str| is_prose(text) || lists_faults(text) || (is_encoder && words(text) > 2);
        let prose: Vec<_> = (0..texts.len()).filter(|index| is_typed(texts[*index].1)).collect();
        let next_to = |index: usize, other: usize| {
            texts.get(other).copied().filter(|(place, _)| place.abs_diff(texts[index].0) == 1)
        };
        let (positive, negative): (Text<'a>, Option<Text<'a>>) = match prose[..] {
            _ if is_pair && texts.len() == 2 && self.may_be_terse() => (texts[0], Some(texts[1])),
            [first, second] if lists_faults(texts[second].1) || (is_encoder && next_to(first, second).is_some()) => {
                (texts[first], Some(texts[second]))
            }
            [only] if lists_faults(texts[only].1) => (next_to(only, only.checked_sub(1)?)?, Some(texts[only])),
            // After an empty text, it may be either side.
            [only] if only > 0 && next_to(only, only - 1).is_some_and(|(_, text)| text.is_empty()) => return None,
            [only] if is_encoder || self.purpose == Purpose::Sampler || words(texts[only].1) > 4 => {
                let is_text = |text: &str| text.is_empty() || (is_pair && text.contains(' '));
                (texts[only], next_to(only, only + 1).filter(|(_, text)| is_text(text)))
            }
            [] if is_encoder && texts.len() == 1 && self.may_be_terse() => (texts[0], None),
            _ => return None,
        };
        let is_doubtful = lists_faults(positive.1) || positive.1.contains("<style:");
        (!is_doubtful).then_some((positive.0, negative.map(|(place, _)| place)))
    }

    /// Whether a word or two are its prompt rather than a choice: it has nothing else to encode.
    fn may_be_terse(&self) -> bool {
        let has_more =
            |kind: &str| is_conditioning(kind) || kind.contains("PIPE") || matches!(kind, "IMAGE" | "LATENT");
        !mentions(self.node.class, &["load"]) && !self.node.inputs.iter().any(|it| it.has_link() && has_more(it.kind))
    }

    fn candidates(&self) -> Vec<Text<'a>> {
        self.strings().into_iter().filter(|(_, text)| may_be_prompt(text)).collect()
    }

    fn generates(&self) -> bool {
        let has_font = self.values.iter().any(|value| mentions(value.raw(), &[".ttf", ".otf", ".ttc"]));
        let has_seed = self.names.iter().flatten().any(|name| name.ends_with("seed"));
        (has_seed || mentions(self.node.class, GENERATING)) && !has_font && !mentions(self.node.class, NOT_GENERATING)
    }

    fn takes_encoded(&self) -> bool {
        let is_encoded = |kind| is_conditioning(kind) || is_embedding(kind) || matches!(kind, "GUIDER" | "BASIC_PIPE");
        self.node.inputs.iter().any(|socket| socket.has_link() && is_encoded(socket.kind))
    }

    /// The wired strings, other than keys and the names of things.
    fn text_wires(&self) -> impl Iterator<Item = &Socket<'a>> {
        const OTHERS: &[&str] = &["key", "name", "path", "model", "url", "version", "system", "ratio", "size"];
        self.node.inputs.iter().filter(|it| it.kind == "STRING" && it.has_link() && !mentions(it.name, OTHERS))
    }

    /// Its stale value could be taken for a prompt.
    fn has_unknown_text_wire(&self) -> bool {
        self.text_wires().any(|socket| PromptName::of(socket.name).is_none())
    }
}
