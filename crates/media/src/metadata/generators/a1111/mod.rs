//! A1111 text: the prompt, perhaps a line that starts the negative, and a line of settings.
//!
//! Its forks, Fooocus, Civitai, stable-diffusion.cpp and many ComfyUI save nodes write it too.

mod resources;
mod settings;

use std::borrow::Cow;

use super::fields::{Field, Fields};
use crate::metadata::Generation;
use settings::Settings;

const NEGATIVE: &str = "Negative prompt:";
/// What a save node writes for a prompt that was never wired to it.
const PLACEHOLDER: &str = "unknown";
const DETAILERS: [&str; 8] = ["", " 2nd", " 3rd", " 4th", " 5th", " 6th", " 7th", " 8th"];

/// Reads `text`, which needs fewer marks of the format if it `is_named` as a generator's settings.
pub fn read(text: &str, is_named: bool) -> Option<Generation> {
    // Some save nodes put the name of the PNG chunk before its text when they write EXIF.
    let text = with_plain_spaces(text.strip_prefix("parameters: ").unwrap_or(text));
    let (prompts, settings, is_flat) = split(&text, is_named)?;
    let (positive, negative) = sides(prompts, &settings, is_flat);
    let is_placeholder = |side: Option<&str>| side.is_some_and(|text| text.trim() == PLACEHOLDER);
    let prompt = |side| if is_placeholder(side) { Field::Unusable } else { side.into() };

    // Fooocus puts its styles into the prompts, and keeps what was typed among the settings.
    let typed = |key, side| Field::from(settings.even_empty(key)).or(|| prompt(side));
    let mut fields = Fields {
        positive: typed("Raw prompt", positive),
        negative: typed("Raw negative prompt", negative),
        ..Fields::default()
    };
    // The settings of a save node with nothing wired to it are its defaults.
    if !(is_placeholder(positive) && settings.get("Seed").is_none_or(|seed| seed == "0")) {
        fields = Fields {
            seed: settings.field(&["Seed"]),
            steps: settings.field(&["Steps"]),
            cfg: settings.field(&["CFG scale", "CFG", "Guidance scale"]),
            sampler: settings.field(&["Sampler"]),
            scheduler: settings.field(&["Schedule type", "Sampler sigma", "Scheduler", "Scheduler type"]),
            model: resources::model(&settings),
            loras: resources::loras(positive.unwrap_or_default(), &settings),
            ..fields
        };
        let denoise = settings.field(&["Denoising strength", "Denoise"]);
        match hires(&settings) {
            Some(hires) => fields.later.push(("Hires".to_owned(), Fields { denoise, ..hires })),
            None => fields.denoise = denoise,
        }
        let detailers = DETAILERS.iter().filter_map(|unit| detailer(&settings, unit, positive));
        fields.later.extend(detailers);
    }
    Some(fields.finish(generator(&settings)))
}

/// Text copied from a web page has non-breaking spaces. Those in the prompts are left as they are.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{a0}') {
        return text.into();
    }
    let (prompts, settings) = text.split_at(text.rfind("Steps:").unwrap_or(text.len()));
    let prompts =
        prompts.replace("Negative\u{a0}prompt:", NEGATIVE).replace("Negative prompt:\u{a0}", "Negative prompt: ");
    (prompts + &settings.replace('\u{a0}', " ")).into()
}

/// The text before the settings, the settings, and whether the line breaks between them were lost.
fn split(text: &str, is_named: bool) -> Option<(Option<&str>, Settings<'_>, bool)> {
    let text_end = text.trim_end().len();
    let mut end = text_end;
    // Lines can follow the settings, such as the template of a wildcard extension.
    for line in text[..text_end].rsplit('\n') {
        let start = end - line.len();
        let is_last = end == text_end;
        if let Some(settings) = Settings::parse(line)
            && (settings.has("Steps") || !line.contains("Steps: "))
            && (settings.is_certain() || (is_named && is_last && settings.numbers() > 0))
        {
            return Some(((start > 0).then(|| without_break(&text[..start])), settings, false));
        }
        end = start.saturating_sub(1);
    }
    if let Some(start) = text.rfind("Steps: ")
        && let Some(settings) = Settings::parse(text[start..].lines().next()?).filter(Settings::is_certain)
    {
        return Some((Some(text[..start].trim_end()), settings, true));
    }
    (is_named && line_starting(text, NEGATIVE).is_some()).then(|| (Some(text), Settings::default(), false))
}

fn sides<'a>(prompts: Option<&'a str>, settings: &Settings<'_>, is_flat: bool) -> (Option<&'a str>, Option<&'a str>) {
    let Some(mut prompts) = prompts else { return (None, None) };
    // SD.Next puts the templates before the settings.
    if settings.has("App") {
        for label in ["Negative template:", "Template:"] {
            prompts = line_starting(prompts, label).map_or(prompts, |start| without_break(&prompts[..start]));
        }
    }
    let Some(start) = line_starting(prompts, NEGATIVE).or_else(|| prompts.find(NEGATIVE).filter(|_| is_flat)) else {
        return (Some(prompts), None);
    };
    let negative = &prompts[start + NEGATIVE.len()..];
    ((start > 0).then(|| without_break(&prompts[..start])), Some(negative.strip_prefix(' ').unwrap_or(negative)))
}

/// Where `label` first starts a line, perhaps an indented one.
fn line_starting(text: &str, label: &str) -> Option<usize> {
    let starts_line = |before: &str| matches!(before.trim_end_matches([' ', '\t']).as_bytes(), [] | [.., b'\n']);
    text.match_indices(label).map(|(start, _)| start).find(|start| starts_line(&text[..*start]))
}

fn without_break(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}

fn hires(settings: &Settings<'_>) -> Option<Fields> {
    let is_on = ["Hires upscale", "Hires resize", "Hires upscaler", "First pass size"].map(|key| settings.has(key));
    is_on.contains(&true).then(|| Fields {
        positive: settings.field(&["Hires prompt"]),
        negative: settings.field(&["Hires negative prompt"]),
        // Zero steps stand for as many as in the first pass.
        steps: settings.get("Hires steps").filter(|steps| steps != "0").into(),
        cfg: settings.field(&["Hires CFG Scale"]),
        sampler: settings.field(&["Hires sampler"]),
        scheduler: settings.field(&["Hires schedule type"]),
        model: settings.field(&["Hires checkpoint"]),
        loras: resources::in_prompt(&settings.get("Hires prompt").unwrap_or_default()),
        ..Fields::default()
    })
}

fn detailer(settings: &Settings<'_>, unit: &str, positive: Option<&str>) -> Option<(String, Fields)> {
    let field = |name: &str| settings.field(&[&format!("ADetailer {name}{unit}")]);
    field("model").text()?;
    // `[PROMPT]` stands for the main prompt.
    let own = field("prompt").text().map(|text| text.replacen("[PROMPT]", positive.unwrap_or_default(), 1));
    let fields = Fields {
        loras: resources::in_prompt(own.as_deref().unwrap_or_default()),
        positive: own.into(),
        negative: field("negative prompt"),
        steps: field("steps"),
        cfg: field("CFG scale"),
        sampler: field("sampler"),
        scheduler: field("scheduler"),
        denoise: field("denoising strength"),
        model: field("checkpoint"),
        ..Fields::default()
    };
    Some((format!("ADetailer{unit}"), fields))
}

fn generator(settings: &Settings<'_>) -> &'static str {
    match settings.get("Version") {
        Some(version) if version.contains("Fooocus") => "fooocus",
        Some(version) if version.contains("ComfyUI") => "comfyui",
        Some(version) if version.contains("stable-diffusion.cpp") => "stable-diffusion.cpp",
        None if settings.has("Civitai resources") && !settings.has("Model hash") => "civitai",
        _ => "a1111",
    }
}
