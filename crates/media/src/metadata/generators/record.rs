//! A JSON object of settings, and the many spellings of their names.

use super::fields::{Field, Fields, lora};
use crate::metadata::Lora;
use crate::metadata::comfy::tagged;
use crate::metadata::json::{Document, Json};

const POSITIVE: &[&str] = &["prompt", "positiveprompt"];
const NEGATIVE: &[&str] = &["negativeprompt", "negative", "uc"];
const STEPS: &[&str] = &["steps", "numinferencesteps"];
const CFG: &[&str] = &["cfgscale", "cfg", "truecfgscale", "guidancescale", "scale"];
const SAMPLER: &[&str] = &["sampler", "samplername", "ksamplername"];
const SCHEDULER: &[&str] = &["scheduler", "noiseschedule", "schedule"];
const MODEL: &[&str] =
    &["model", "basemodel", "basemodelname", "modelname", "usestablediffusionmodel", "stablediffusionmodel"];
/// The members that name a model or a LoRA that is given as an object.
const NAME: &[&str] = &["name", "modelname", "modelfilename", "model", "lora", "file"];

/// An object whose members are found by their letters and digits alone, in lower case.
pub struct Record<'a>(Json<'a>);

impl<'a> Record<'a> {
    /// Reads the object that is the whole of `text`.
    pub fn parse<T>(text: &str, read: impl FnOnce(&Record<'_>) -> Option<T>) -> Option<T> {
        let text = Some(text.trim()).filter(|text| text.starts_with('{'))?;
        let document = Document::parse(text).ok()?;
        (document.root().raw().len() == text.len()).then(|| read(&Record(document.root())))?
    }

    /// Reads an object, or a string that holds one.
    pub fn within<T>(json: Json<'_>, read: impl FnOnce(&Record<'_>) -> Option<T>) -> Option<T> {
        match json.string() {
            Some(text) => Self::parse(&text, read),
            None => read(&Record(json)),
        }
    }

    /// The prompts and settings under their usual names.
    pub fn fields(&self) -> Fields {
        Fields {
            positive: self.text(POSITIVE),
            negative: self.text(NEGATIVE),
            seed: self.scalar(&["seed"]),
            steps: self.scalar(STEPS),
            cfg: self.scalar(CFG),
            sampler: self.text(SAMPLER),
            scheduler: self.text(SCHEDULER),
            model: self.name(MODEL),
            loras: self.get(&["loras", "lora"]).map(loras).unwrap_or_default(),
            ..Fields::default()
        }
    }

    /// Whether it has a prompt and enough settings to rule out a chance likeness.
    pub fn is_generation(&self) -> bool {
        let settings = [NEGATIVE, &["seed"], STEPS, CFG, SAMPLER];
        self.has(POSITIVE) && settings.iter().filter(|names| self.has(names)).count() >= 2
    }

    /// The first of these members that is there and not null.
    pub fn get(&self, names: &[&str]) -> Option<Json<'a>> {
        names.iter().find_map(|name| {
            let is_it = |key: Json<'_>| {
                let letters = key.raw().bytes().filter(u8::is_ascii_alphanumeric);
                letters.map(|letter| letter.to_ascii_lowercase()).eq(name.bytes())
            };
            self.0.members().find(|(key, value)| is_it(*key) && !value.is_null()).map(|(_, value)| value)
        })
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.get(names).is_some()
    }

    /// A member that must be a string.
    pub fn text(&self, names: &[&str]) -> Field {
        self.field(names, |json| Some(json.string()?.into_owned()))
    }

    /// A member that is a number, or a number in a string.
    pub fn scalar(&self, names: &[&str]) -> Field {
        self.field(names, |json| Some(json.scalar()?.into_owned()))
    }

    /// A member that is a name, or an object with one.
    pub fn name(&self, names: &[&str]) -> Field {
        self.field(names, name)
    }

    /// LoRAs given as one list of names and another of strengths.
    pub fn paired_loras(&self, names: &[&str], strengths: &[&str]) -> Vec<Lora> {
        let [names, strengths] = [names, strengths].map(|member| self.get(member).map(list).unwrap_or_default());
        names.iter().enumerate().map(|(index, name)| lora(name, strengths.get(index).map(String::as_str))).collect()
    }

    fn field(&self, names: &[&str], read: impl Fn(Json<'_>) -> Option<String>) -> Field {
        self.get(names).map_or(Field::Absent, |json| read(json).map_or(Field::Unusable, Field::Text))
    }
}

fn name(json: Json<'_>) -> Option<String> {
    match json.string() {
        Some(name) => Some(name.into_owned()),
        None => name(Record(json).get(NAME)?),
    }
}

/// The items of an array, or of a string in which they are joined by commas or printed by Python.
fn list(json: Json<'_>) -> Vec<String> {
    let Some(text) = json.scalar() else {
        return json.items().map(|item| item.scalar().unwrap_or_default().into_owned()).collect();
    };
    let items = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(&text);
    items.split(',').map(|item| item.trim().trim_matches('\'').to_owned()).collect()
}

/// LoRAs as tags in a string, or as a list of names, objects or short arrays.
fn loras(json: Json<'_>) -> Vec<Lora> {
    let entry = |entry: Json<'_>| {
        let mut parts = entry.items().map(Json::scalar);
        let Some(first) = parts.next() else {
            return Some(lora(&name(entry)?, Record(entry).scalar(&["weight", "strength"]).text()));
        };
        let second = parts.next().flatten();
        // RuinedFooocus writes a hash, then the strength and the name in one string.
        match second.as_deref().and_then(|text| text.split_once(" - ")) {
            Some((strength, name)) => Some(lora(name, Some(strength))),
            None => Some(lora(&first?, second.as_deref())),
        }
    };
    match json.string() {
        // Early versions of RuinedFooocus write `<name:strength>`.
        Some(tags) => tagged(&tags.replace("<lora:", "<").replace('<', "<lora:")),
        None => json.items().filter_map(entry).collect(),
    }
}
