//! Real files, against their model-labelled `expected.json`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use promptarium_media::Kind;
use promptarium_media::metadata::{self, Metadata};
use serde_json::Value;

const FIELDS: [&str; 10] =
    ["positive", "positive_contains", "negative", "seed", "steps", "cfg", "sampler", "scheduler", "model", "loras"];

/// Each labelled file's name, labels and metadata; none without the samples.
fn samples() -> Vec<(String, Value, Metadata)> {
    let Some(root) = std::env::var_os("PROMPTARIUM_SAMPLES").map(PathBuf::from) else {
        eprintln!("skipped: PROMPTARIUM_SAMPLES is not set");
        return Vec::new();
    };
    let mut samples = Vec::new();
    for folder in ["metadata", "comfyui-saves"].map(|name| root.join(name)) {
        let labels: serde_json::Map<_, _> =
            serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        for (name, labels) in labels {
            let metadata = metadata::read(folder.join(&name)).unwrap();
            samples.push((name, labels, metadata));
        }
    }
    assert!(samples.iter().any(|(.., metadata)| metadata.graph.is_some()));
    samples
}

fn agrees(field: &str, label: &Value, record: &Value) -> bool {
    let text = |side: &str| record[side]["text"].as_str().map(str::trim);
    let each = |list: &Value| list.as_array().unwrap().clone().into_iter();
    match field {
        "positive" | "negative" => text(field) == label.as_str().map(str::trim),
        "positive_contains" => {
            each(label).all(|part| text("positive").is_some_and(|text| text.contains(part.as_str().unwrap())))
        }
        "seed" => record[field].as_str() == label.as_u64().map(|seed| seed.to_string()).as_deref(),
        "cfg" if !label.is_null() => {
            record[field].as_f64().is_some_and(|cfg| (cfg - label.as_f64().unwrap()).abs() < 1e-4)
        }
        // SwarmUI's own record, which its label follows, leaves the extension out.
        "model" => {
            let [found, label] =
                [&record[field], label].map(|name| name.as_str().map(|name| name.trim_end_matches(".safetensors")));
            found == label
        }
        "loras" => {
            let found: BTreeSet<_> = each(&record[field]).map(|lora| lora["name"].to_string()).collect();
            found == each(label).map(|name| name.to_string()).collect()
        }
        _ => record[field] == *label,
    }
}

#[test]
fn every_file_with_an_api_graph_matches_its_labels() {
    let (mut files, mut fields, mut misses) = (0, 0, Vec::new());
    for (name, labels, metadata) in samples().into_iter().filter(|(.., metadata)| metadata.graph.is_some()) {
        let record = serde_json::to_value(metadata.generation).unwrap();
        files += 1;
        for (field, label) in FIELDS.iter().filter_map(|field| Some((field, labels.get(field)?))) {
            fields += 1;
            if !agrees(field, label, &record) {
                misses.push(format!("{name}: {field}: {} is not {label}", record[field.trim_end_matches("_contains")]));
            }
        }
    }
    println!("{} of {fields} labels in {files} files", fields - misses.len());
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn every_media_file_is_recognised_and_whole() {
    for (name, _, metadata) in
        samples().into_iter().filter(|(name, ..)| !name.ends_with(".svg") && !name.ends_with(".latent"))
    {
        assert_eq!(metadata.damage, None, "{name}");
        assert_eq!(metadata.width.is_some(), metadata.format.unwrap().kind() == Kind::Picture, "{name}");
    }
}
