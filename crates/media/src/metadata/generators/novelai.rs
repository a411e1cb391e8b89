//! NovelAI, whose settings are JSON under `Comment`, beside `Software`, `Description` and `Source`.

use super::fields::Field;
use super::record::Record;
use crate::metadata::Generation;
use crate::metadata::json::Json;

pub fn read(outer: &Record<'_>) -> Option<Generation> {
    let is_signed = outer.text(&["software"]).text().is_some_and(|name| name.starts_with("NovelAI"));
    Record::within(outer.get(&["comment"])?, |record| {
        // An editor may have put its own name under `Software`. Draw Things has `uc` too, beside `c`.
        let has_its_keys = record.has(&["uc"]) && record.has(&["scale"]) && !record.has(&["c"]);
        // In EXIF the comment holds the outer record once more, and is read as such.
        if !(is_signed || has_its_keys) || record.has(&["comment"]) {
            return None;
        }
        let mut fields = record.fields();
        let positive = fields.positive.or(|| outer.text(&["description"]));
        fields.positive = with_characters(positive, record.get(&["v4prompt"]));
        fields.negative = with_characters(fields.negative, record.get(&["v4negativeprompt"]));
        fields.model = outer.text(&["source"]);
        Some(fields.finish("novelai"))
    })
}

/// The scene's text, then a line for each character, as for any texts that are encoded apart.
fn with_characters(scene: Field, structured: Option<Json<'_>>) -> Field {
    let Some(caption) = structured.and_then(|prompt| prompt.get("caption")) else { return scene };
    let scene = scene.or(|| caption.get("base_caption").and_then(Json::string).into());
    let characters = caption.get("char_captions").into_iter().flat_map(Json::items);
    let characters = characters.filter_map(|character| character.get("char_caption")?.string());
    let mut lines: Vec<_> = scene.text().map(Into::into).into_iter().chain(characters).collect();
    lines.retain(|line| !line.trim().is_empty());
    if lines.is_empty() { scene } else { Field::Text(lines.join("\n")) }
}
