//! The LoRAs that one node applies or stacks.

use super::files::is_weights_file;
use super::graph::{Input, Node, Value, widget_items};
use super::model::brings_loras;
use super::names::{mentions, numbered};
use super::numbers::{finite, whole_number};
use super::rules::Rule;
use super::switches::as_boolean;
use super::tracer::Tracer;
use crate::metadata::Lora;
use crate::metadata::json::{Document, Json};

const TAGGED_TEXTS: &[&str] = &["populated_text", "positive_populated_text", "text", "prompt", "prompt_g"];
const SWITCHES: &[&str] = &["switch", "enabled", "enable", "on", "active", "toggle", "enablelora"];
const SIMPLE_STRENGTHS: &[&str] = &["lorastrength", "lorawt", "loraweight", "strength", "weight", "scale"];
const MODEL_STRENGTHS: &[&str] = &["strengthmodel", "modelstrength", "loramodelstrength", "modelweight", "modelstr"];
const CLIP_STRENGTHS: &[&str] = &["strengthclip", "clipstrength", "loraclipstrength", "clipweight", "clipstr"];

impl<'a> Tracer<'a> {
    /// The entries that are switched on; `None` is one whose name cannot be traced.
    ///
    /// With `reads_tags`, `<lora:…>` in its text counts too.
    pub fn loras(&self, node: Node<'a>, reads_tags: bool) -> Vec<Option<Lora>> {
        let is_loader = mentions(node.class(), &["lora"]);
        let is_entry = |input: &Input<'_>| mentions(input.name, &["lora"]) && !brings_loras(input);
        let traced = |text: &str| -> Vec<_> { tagged(text).into_iter().map(Some).collect() };
        let tags = |names| self.known(node, names).map_or_else(Vec::new, |text| traced(&text));
        if !node.inputs.iter().any(is_entry) {
            let tagged = if reads_tags { tags(TAGGED_TEXTS) } else { Vec::new() };
            if !tagged.is_empty() || !is_loader {
                return tagged;
            }
        }
        if ["toggle", "switch", "enabled", "enable", "use_lora", "enable_lora", "lora_enabled"]
            .iter()
            .any(|name| self.flag(node, name) == Some(false))
            || self.flag(node, "bypass") == Some(true)
        {
            return Vec::new();
        }
        let (mut loras, mut listed) = (Vec::new(), Vec::new());
        for input in node.inputs.iter().filter(|input| (is_loader || is_entry(input)) && !brings_loras(input)) {
            match (Field::of(input.name), input.value) {
                (_, Value::Literal(json)) if json.is_string() && json.raw().starts_with(['[', '{']) => {
                    self.spend(json.raw().len() / 8);
                    // Such a text is often the editor's copy of entries that are inputs too.
                    listed.extend(json.string().map(|text| from_text(&text)).unwrap_or_default());
                }
                (Field { stem, .. }, value)
                    if stem == "lorasyntax"
                        || (stem == "loras" && matches!(value, Value::Literal(json) if json.is_string())) =>
                {
                    loras.extend(self.text(value).known().map_or(vec![None], |text| traced(&text)));
                }
                (Field { stem, .. }, Value::Literal(list)) if stem == "loras" => {
                    self.spend(list.raw().len() / 8);
                    loras.extend(widget_items(list).filter_map(from_object).map(Some));
                }
                (_, Value::Literal(object)) if is_entry(input) && object.members().next().is_some() => {
                    self.spend(object.raw().len() / 8);
                    loras.extend(from_object(object).map(Some));
                }
                (Field { stem, number }, _) if stem == "lora" || stem == "loraname" => {
                    loras.extend(self.entry(node, input, number));
                }
                (Field { number, .. }, Value::Literal(json))
                    if is_weights_file(json.raw())
                        && (is_loader || input.name.starts_with("lora"))
                        && (is_entry(input)
                            || matches!(numbered(input.name).0, "file" | "file_" | "name" | "name_")) =>
                {
                    loras.extend(self.entry(node, input, number));
                }
                _ => {}
            }
            if self.is_exhausted() {
                break;
            }
        }
        if loras.is_empty() {
            loras.extend(listed.into_iter().map(Some));
        }
        if node.rule() == Rule::Wildcards {
            loras.extend(tags(&["positive"]));
        }
        loras
    }

    /// An entry whose name, strength and switch are separate inputs that share a number.
    fn entry(&self, node: Node<'a>, input: &Input<'a>, number: Option<u32>) -> Option<Option<Lora>> {
        self.spend(node.weight())?;
        let name = self.file_name(input.value);
        if name.as_ref().is_some_and(|name| !is_file(name)) {
            return None;
        }
        let fields = node.inputs.iter().map(|input| (Field::of(input.name), input.value));
        let siblings: Vec<_> = fields.filter(|(field, _)| field.number == number).collect();
        // The siblings of `style_lora_name` are `style_lora_strength` and the like.
        let own = Field::of(input.name).stem;
        let own = own.strip_suffix("name").unwrap_or(&own);
        let is_own = |stem: &str, stems: &[&str]| stem.strip_prefix(own).is_some_and(|rest| stems.contains(&rest));
        let sibling = |stems: &[&str]| {
            let (_, value) =
                siblings.iter().find(|(field, _)| stems.contains(&&*field.stem) || is_own(&field.stem, stems))?;
            self.text(*value).known()
        };

        let count = self.known(node, &["num_loras", "lora_count"]).and_then(|count| whole_number(&count));
        let is_off = sibling(SWITCHES)
            .or_else(|| sibling(&[&format!("use{own}")]))
            .is_some_and(|state| as_boolean(&state) == Some(false));
        if is_off || count.is_some_and(|count| number.map(u64::from) > Some(count)) {
            return None;
        }
        let strength = |stems| sibling(stems).and_then(|text| finite(&text));
        let is_simple = self.known(node, &["mode", "input_mode"]).is_some_and(|mode| mode == "simple");
        let (on_model, on_clip) = match strength(MODEL_STRENGTHS) {
            Some(on_model) if !is_simple => (Some(on_model), strength(CLIP_STRENGTHS)),
            _ => (strength(SIMPLE_STRENGTHS), None),
        };
        name.map_or(Some(None), |name| applied(&name, on_model, on_clip).map(Some))
    }
}

/// An input's name taken apart: `lora_2_name` and `lora_name_2` are both `loraname` and 2.
struct Field {
    stem: String,
    number: Option<u32>,
}

impl Field {
    fn of(name: &str) -> Self {
        let digits = name.trim_matches(|letter: char| !letter.is_ascii_digit());
        Self {
            stem: name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphabetic(), ""),
            number: digits.parse().ok(),
        }
    }
}

/// An entry of rgthree's Power Lora Loader or of LoRA Manager.
fn from_object(entry: Json<'_>) -> Option<Lora> {
    let member = |names: &[&str]| names.iter().find_map(|name| entry.get(name)?.scalar());
    let strength = |names: &[&str]| finite(&member(names)?);
    if member(&["on", "active", "enabled"]).is_some_and(|state| as_boolean(&state) == Some(false)) {
        return None;
    }
    let on_model = strength(&["strength", "strength_model", "model_strength", "weight"]);
    let on_clip = strength(&["strengthTwo", "clipStrength", "strength_clip", "clip_strength"]);
    applied(&member(&["lora", "lora_name", "name", "file"])?, on_model, on_clip)
}

/// The entries of a loader with an editor of its own, which keeps them as JSON in a string.
fn from_text(text: &str) -> Vec<Lora> {
    let Ok(document) = Document::parse(text) else { return Vec::new() };
    let list = document.root().get("loras").unwrap_or(document.root());
    list.items().filter_map(from_object).filter(|lora| lora.strength.is_some()).collect()
}

/// The `<lora:name:strength>` tags of a text.
pub fn tagged(text: &str) -> Vec<Lora> {
    let tag = |rest: &str| {
        let mut fields = rest.split_once('>')?.0.split(':');
        applied(fields.next()?, fields.next().map_or(Some(1.0), finite), fields.next().and_then(finite))
    };
    text.split("<lora:").skip(1).filter_map(tag).collect()
}

/// ComfyUI does not load a LoRA whose strengths are all zero.
fn applied(name: &str, on_model: Option<f64>, on_clip: Option<f64>) -> Option<Lora> {
    let is_idle = on_model == Some(0.0) && on_clip.unwrap_or(0.0) == 0.0;
    (is_file(name) && !is_idle).then(|| Lora { name: name.to_owned(), strength: on_model })
}

fn is_file(name: &str) -> bool {
    !name.is_empty() && !name.eq_ignore_ascii_case("none")
}
