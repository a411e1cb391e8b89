//! The model and the LoRAs of A1111 text, which each fork and save node lists in its own way.

use super::settings::Settings;
use crate::metadata::Lora;
use crate::metadata::comfy::tagged;
use crate::metadata::generators::fields::{Field, lora};
use crate::metadata::json::{Document, Json};

/// How far numbered keys, such as `Lora_0 Model name`, are counted.
const MAX_NUMBERED: usize = 64;

pub fn model(settings: &Settings<'_>) -> Field {
    settings.field(&["Model", "Unet"]).or(|| civitai(settings, &["checkpoint"]).pop().map(|model| model.name).into())
}

/// The LoRAs by the best list that the text has. The lists spell names differently, so none are mixed.
pub fn loras(prompt: &str, settings: &Settings<'_>) -> Vec<Lora> {
    let lists: [&dyn Fn() -> Vec<Lora>; 7] = [
        &|| listed(settings, "Lora weights", true),
        &|| in_prompt(prompt),
        &|| numbered(settings, |n| [format!("Lora_{n} Model name"), format!("Lora_{n} Strength model")]),
        &|| numbered(settings, |n| [format!("AddNet Model {n}"), format!("AddNet Weight A {n}")]),
        &|| listed(settings, "Lora hashes", false),
        &|| civitai(settings, &["lora", "locon", "lycoris", "dora"]),
        &|| hashed(settings),
    ];
    lists.iter().map(|list| list()).find(|loras| !loras.is_empty()).unwrap_or_default()
}

pub fn in_prompt(prompt: &str) -> Vec<Lora> {
    tagged(&prompt.replace("<lyco:", "<lora:"))
}

/// A list such as `ink: 0.8, wash: 1`.
fn listed(settings: &Settings<'_>, key: &str, has_strengths: bool) -> Vec<Lora> {
    let list = settings.get(key).unwrap_or_default();
    let entries = list.split(',').filter_map(|entry| entry.rsplit_once(':'));
    entries.map(|(name, value)| lora(name, has_strengths.then_some(value))).collect()
}

fn numbered(settings: &Settings<'_>, keys: impl Fn(usize) -> [String; 2]) -> Vec<Lora> {
    if !settings.keys().any(|key| key.starts_with("Lora_") || key.starts_with("AddNet ")) {
        return Vec::new();
    }
    let entry = |[name, strength]: [String; 2]| Some(lora(&settings.get(&name)?, settings.get(&strength).as_deref()));
    (0..MAX_NUMBERED).map(keys).filter_map(entry).collect()
}

/// The named resources of these types.
fn civitai(settings: &Settings<'_>, types: &[&str]) -> Vec<Lora> {
    from_json(settings, "Civitai resources", |list| {
        let entry = |resource: Json<'_>| {
            let text = |key| resource.get(key)?.scalar().map(String::from);
            let kind = text("type").or_else(|| Some(text("air")?.split(':').nth(3)?.to_owned()))?;
            let name = text("modelName").filter(|_| types.contains(&kind.to_lowercase().as_str()))?;
            Some(lora(&name, text("weight").as_deref()))
        };
        list.items().filter_map(entry).collect()
    })
}

fn hashed(settings: &Settings<'_>) -> Vec<Lora> {
    from_json(settings, "Hashes", |hashes| {
        let entry = |(key, _): (Json<'_>, _)| {
            let key = key.string()?;
            let (kind, name) = key.split_once(':')?;
            kind.eq_ignore_ascii_case("lora").then(|| lora(name, None))
        };
        hashes.members().filter_map(entry).collect()
    })
}

fn from_json(settings: &Settings<'_>, key: &str, read: impl Fn(Json<'_>) -> Vec<Lora>) -> Vec<Lora> {
    let Some(text) = settings.get(key) else { return Vec::new() };
    Document::parse(&text).map(|document| read(document.root())).unwrap_or_default()
}
