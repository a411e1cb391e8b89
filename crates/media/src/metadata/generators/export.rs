//! A record written out as A1111 text, which most other tools can read.

use crate::metadata::Generation;

impl Generation {
    /// The known prompts and settings as A1111 text, for a picture of this width and height.
    ///
    /// The prompts are kept as they are, and the LoRAs go under `Lora weights`.
    pub fn to_parameters(&self, size: Option<(u32, u32)>) -> String {
        let loras = self.loras.iter().map(|lora| match lora.strength {
            Some(strength) => format!("{}: {strength}", lora.name),
            None => format!("{}:", lora.name),
        });
        let settings = [
            ("Steps", self.steps.map(|steps| steps.to_string())),
            ("Sampler", self.sampler.clone()),
            ("Schedule type", self.scheduler.clone()),
            ("CFG scale", self.cfg.map(|cfg| cfg.to_string())),
            ("Seed", self.seed.map(|seed| seed.to_string())),
            ("Size", size.map(|(width, height)| format!("{width}x{height}"))),
            ("Model", self.model.clone()),
            ("Lora weights", joined(loras, ", ")),
        ];
        let settings = settings.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", quoted(value?))));
        let negative = self.negative.text.as_ref().map(|text| format!("Negative prompt: {text}"));
        let lines = [self.positive.text.clone(), negative, joined(settings, ", ")];
        joined(lines.into_iter().flatten(), "\n").unwrap_or_default()
    }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> Option<String> {
    parts.reduce(|all, part| all + separator + &part)
}

fn quoted(value: String) -> String {
    let is_plain = !value.contains([',', ':', '\n', '\r']) && !value.starts_with(['"', '{', '[']);
    if is_plain { value } else { serde_json::Value::String(value).to_string() }
}
