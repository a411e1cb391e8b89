//! The files of models and LoRAs among a node's values.

use super::forms::{is_hosted_model, is_model_file, is_repository};
use super::purpose::is_model;
use super::{Guess, Purpose};
use crate::metadata::comfy::mentions;
use crate::metadata::json::Json;
use crate::metadata::workflow::widgets::{Names, settings};

/// Names the entries of rgthree's Power Lora Loader and the lists of LoRA Manager, which have no fixed place.
pub fn name_lists<'a>(values: &[Json<'a>], names: &mut Names<'a>) {
    for (place, _) in values.iter().enumerate().filter(|(_, value)| value.get("lora").is_some()) {
        names[place] = Some(format!("lora_{place}").into());
    }
    for (key, name) in [("name", "loras"), ("text", "toggle_trigger_words")] {
        let is_entry = |item: Json<'a>| item.get("active").and(item.get(key)).is_some();
        // An earlier one was left behind by an older version of the node.
        if let Some(place) = values.iter().rposition(|value| value.items().next().is_some_and(is_entry)) {
            names[place] = Some(name.into());
        }
    }
}

impl Guess<'_, '_> {
    pub(super) fn files(&mut self) {
        let node = self.node;
        let gives_model = node.outputs.iter().any(|kind| is_model(kind));
        let takes_model = node.inputs.iter().any(|socket| is_model(socket.kind) && socket.has_link());
        if mentions(node.class, &["lora"]) && (takes_model || node.takes("MODEL") || !gives_model) {
            self.loras();
        } else if !takes_model && (gives_model || self.purpose == Purpose::PairEncoder) {
            // A loader of several files names the model first.
            let first = self.values.iter().position(|value| value.is_string());
            let is_name = |name: &str| is_model_file(name) || is_repository(name);
            let file = self.only(|_, value| is_model_file(value.raw()));
            self.name(first.filter(|place| is_name(self.values[*place].raw())).or(file), "model_name");
        } else if self.purpose == Purpose::Maker {
            self.name(self.only(|_, value| is_hosted_model(value.raw())), "model");
        }
    }

    fn loras(&mut self) {
        // Nothing says which entry a switch belongs to.
        if self.values.iter().any(|value| matches!(value.raw(), "false" | "Off" | "off" | "disable")) {
            return;
        }
        let files: Vec<_> = settings(self.values).filter(|(_, value)| is_model_file(value.raw())).collect();
        if let [(file, _)] = files[..] {
            self.name(Some(file), "lora_name");
            self.name(self.number(file + 1).map(|_| file + 1), "strength_model");
            self.name(self.number(file + 1).and(self.number(file + 2)).map(|_| file + 2), "strength_clip");
        } else if files.first().is_some_and(|(first, _)| (0..*first).all(|place| self.number(place).is_none())) {
            // A number before them would be a count, beyond which entries are only hidden.
            for (file, _) in files {
                self.names[file] = Some(format!("lora_name_{file}").into());
            }
        }
    }
}
