//! The generators that write one flat JSON object, told apart by its keys.

use super::SWARMUI;
use super::fields::{Field, Fields};
use super::record::Record;
use crate::metadata::Generation;
use crate::metadata::comfy::{finite, tagged};

/// Fooocus and its forks, Easy Diffusion, Draw Things, and any other object of usual settings.
pub fn read(record: &Record<'_>) -> Option<Generation> {
    let mut fields = record.fields();
    let mentions_fooocus = |name| record.text(&[name]).text().is_some_and(|text| text.contains("Fooocus"));
    let generator = if record.has(&["c"]) && record.has(&["uc"]) && record.has(&["seed", "steps"]) {
        fields.positive = record.text(&["c"]);
        "drawthings"
    } else if !record.is_generation() {
        return None;
    } else if record.has(&["usestablediffusionmodel", "stablediffusionmodel"]) {
        fields.loras = record.paired_loras(&["useloramodel", "loramodel"], &["loraalpha", "lorastrength"]);
        "easydiffusion"
    } else if record.has(&["admguidance", "fullprompt"]) || ["software", "version"].into_iter().any(mentions_fooocus) {
        "fooocus"
    } else {
        "other"
    };
    if fields.loras.is_empty() {
        fields.loras = fields.positive.text().map(tagged).unwrap_or_default();
    }
    Some(fields.finish(generator))
}

/// SwarmUI, whose record leaves out the settings that were not used.
pub fn swarmui(outer: &Record<'_>) -> Option<Generation> {
    Record::within(outer.get(&["suiimageparams"])?, |record| {
        let mut fields = Fields { loras: record.paired_loras(&["loras"], &["loraweights"]), ..record.fields() };
        let denoise = record.scalar(&["refinercontrolpercentage"]);
        if denoise.text().and_then(finite).is_some_and(|share| share > 0.0) {
            let model = record.text(&["refinermodel"]);
            let refiner = Fields {
                steps: record.scalar(&["refinersteps"]),
                cfg: record.scalar(&["refinercfgscale"]),
                sampler: record.text(&["refinersampler"]),
                scheduler: record.text(&["refinerscheduler"]),
                model: if model.text() == Some("(Use Base)") { Field::Absent } else { model },
                denoise,
                ..Fields::default()
            };
            fields.later.push(("Refiner".to_owned(), refiner));
        }
        Some(fields.finish(SWARMUI))
    })
}
