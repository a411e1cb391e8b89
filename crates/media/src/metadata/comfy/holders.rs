//! Unknown nodes that give back a text that they were given: prompt boxes, pipes and LoRA tag loaders.

use super::constants::{transforms, writes_text};
use super::graph::{Input, Link, Node, Value};
use super::names::{MODEL_FILES, Role, loose_prompt, mentions, side_named};
use super::switches::as_boolean;
use super::text::Text;
use super::tracer::{Tracer, bundle_of};

/// Outputs that are strings and yet no prompt.
#[rustfmt::skip]
const OTHER_STRINGS: &[&str] = &[
    "file", "path", "name", "help", "trigger", "meta", "json", "info", "param", "loras", "hash", "style", "log",
];
/// Inputs that only change how a node looks or what it prints.
#[rustfmt::skip]
const COSMETIC: &[&str] = &[
    "title", "label", "font", "console", "print", "debug", "log_", "preview", "button", "unique_id", "node_id",
    "control_after", "speak_and", "token_count",
];
/// What nodes are called whose string is the name of a prompt that is kept elsewhere.
const LOOKS_UP: &[&str] = &["select", "preset", "pick", "choos", "librar", "database", "histor", "gallery", "fetch"];
/// Settings that a node may hand out beside its prompts.
const SETTINGS: &[&str] = &["width", "height", "steps", "cfg", "sampler_name", "scheduler", "denoise", "batch_size"];
/// The longest chain of unknown pipes, which also ends a circle.
const MAX_PIPES: usize = 100;

impl<'a> Tracer<'a> {
    /// The text on an output of an unknown node, if nothing about the node could have changed it.
    pub fn held_text(&self, node: Node<'a>, slot: usize) -> Option<Text<'a>> {
        let is_pipe = mentions(node.class(), &["pipe", "context", "bus"]) && !mentions(node.class(), &["pipeline"]);
        // A styler changes nothing while no style is chosen.
        let is_styler = mentions(node.class(), &["styler"]) && node.has(&["style"]);
        let may_write = !is_styler && (writes_text(node.class()) || mentions(node.class(), LOOKS_UP));
        if may_write || !(is_pipe || node.inputs.iter().any(|input| loose_prompt(input).is_some())) {
            return None;
        }
        let name = self.output_name(Link { node: node.index, slot });
        if name.is_some_and(|name| mentions(name, OTHER_STRINGS)) {
            return None;
        }
        let role = name.and_then(side_named).unwrap_or(if slot == 0 { Role::Positive } else { self.side.get() });
        if is_pipe {
            return self.piped_text(node, role).filter(|_| slot > 0 || name.and_then(side_named).is_some());
        }
        let value = text_input(node, slot, role)?.value;
        if mentions(node.class(), &["lora"]) {
            let text = self.string(value).map(without_tags).expanded();
            // Without other words the text is only a list of LoRAs, and the output their trigger words.
            let has_words = text.source().map_or(true, |text| text.contains(char::is_alphanumeric));
            let reads_tags = node.has(&["model"]) && !node.inputs.iter().any(|input| mentions(input.name, &["lora"]));
            return (has_words && reads_tags && slot > 0).then_some(text);
        }
        let has_settings = node.inputs.iter().filter(|input| SETTINGS.contains(&input.name)).count() > 1;
        let is_encoder = slot > 0 && node.has(&["clip"]);
        let is_harmless = |input: &Input<'a>| match input.value {
            _ if loose_prompt(input).is_some() || mentions(input.name, COSMETIC) => true,
            _ if is_encoder && input.name == "clip" => true,
            _ if has_settings && [SETTINGS, MODEL_FILES, &["seed"]].concat().contains(&input.name) => true,
            Value::Literal(json) if mentions(input.name, &["enable", "active"]) => as_boolean(json.raw()) == Some(true),
            Value::Literal(json) => matches!(json.raw(), "" | "false" | "none" | "None" | "base" | "No Style"),
            _ => false,
        };
        let is_typed = matches!(value, Value::Literal(_));
        let has_sides = node.inputs.iter().filter_map(loose_prompt).count() > 1;
        // A text that is wired in is there to be changed, unless the node has another use for it.
        let passes = is_encoder
            || is_styler
            || has_settings
            || (is_typed && (slot == 0 || has_sides))
            || (slot == 0 && mentions(node.class(), &["tostring", "to string", "totext", "to text", "input"]));
        (passes && (is_styler || !transforms(node.class())) && node.inputs.iter().all(is_harmless))
            .then(|| self.string(value).expanded())
    }

    /// The nearest text of one side along a chain of pipes.
    fn piped_text(&self, node: Node<'a>, role: Role) -> Option<Text<'a>> {
        let mut holder = node;
        for _ in 0..MAX_PIPES {
            if transforms(holder.class()) || holder.is_incomplete() {
                return None;
            }
            // A bare `positive` that is wired is conditioning.
            let mut texts = holder.inputs.iter().filter(|input| {
                loose_prompt(input).is_some_and(|name| name.role.unwrap_or(Role::Positive) == role)
                    && (!input.is_wired() || mentions(input.name, &["text", "prompt", "string"]))
            });
            if let Some(text) = texts.next() {
                let text = self.string(text.value);
                // An empty box may stand for "keep what the pipe has".
                return (texts.next().is_none() && (text.source() != Ok("") || role == Role::Negative)).then_some(text);
            }
            let parent = self.maker(bundle_of(holder)?)?;
            holder = self.visit(parent.index)?;
        }
        None
    }
}

/// The only text of a node, or else the only one of this side.
fn text_input<'a>(node: Node<'a>, slot: usize, role: Role) -> Option<&'a Input<'a>> {
    let mut texts: Vec<_> = node.inputs.iter().filter_map(|input| Some((input, loose_prompt(input)?))).collect();
    if texts.len() > 1 {
        texts.retain(|(_, name)| name.role.unwrap_or(Role::Positive) == role);
    } else if slot > 0 {
        texts.retain(|(_, name)| name.role.is_none_or(|own| own == role));
    }
    if let [(input, _)] = texts[..] { Some(input) } else { None }
}

fn without_tags(text: &str) -> String {
    let mut pieces = text.split("<lora:");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |kept, piece| match piece.split_once('>') {
        Some((_, rest)) => kept + rest,
        None => kept + "<lora:" + piece,
    })
}
