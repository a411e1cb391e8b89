//! Real files, against their model-labelled `expected.json`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use promptarium_media::Kind;
use promptarium_media::metadata::{self, Metadata};
use serde_json::Value;

const FIELDS: [&str; 11] = [
    "generator",
    "positive",
    "positive_contains",
    "negative",
    "seed",
    "steps",
    "cfg",
    "sampler",
    "scheduler",
    "model",
    "loras",
];

/// Each labelled file's name, labels and metadata; none without the samples.
fn samples() -> Vec<(String, Value, Metadata)> {
    let Some(root) = std::env::var_os("PROMPTARIUM_SAMPLES").map(PathBuf::from) else {
        eprintln!("skipped: PROMPTARIUM_SAMPLES is not set");
        return Vec::new();
    };
    let mut samples = Vec::new();
    for folder in ["metadata", "metadata/graphs", "comfyui-saves"].map(|name| root.join(name)) {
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

/// A model's name without its folders and extension, in lower case.
fn stem(name: &Value) -> Option<String> {
    let name = name.as_str()?.trim().rsplit(['/', '\\']).next()?;
    let mut stems = [".safetensors", ".ckpt", ".gguf", ".sft", ".pt", ".pth"].into_iter();
    Some(stems.find_map(|extension| name.strip_suffix(extension)).unwrap_or(name).to_lowercase())
}

fn agrees(field: &str, label: &Value, record: &Value) -> bool {
    let text = |side: &str| record[side]["text"].as_str().map(str::trim);
    let each = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter();
    let spelt = |value: &Value| value.to_string().trim_matches('"').to_lowercase();
    match field {
        "positive" => text(field).unwrap_or_default() == label.as_str().unwrap_or_default().trim(),
        // An empty negative and an unknown one differ.
        "negative" => text(field) == label.as_str().map(str::trim),
        "positive_contains" => {
            each(label).all(|part| text("positive").is_some_and(|text| text.contains(part.as_str().unwrap())))
        }
        "cfg" if !label.is_null() => {
            record[field].as_f64().is_some_and(|cfg| (cfg - label.as_f64().unwrap()).abs() < 1e-4)
        }
        "model" => stem(&record[field]) == stem(label),
        "loras" => {
            let found: BTreeSet<_> = each(&record[field]).map(|lora| stem(&lora["name"])).collect();
            found == each(label).map(|name| stem(&name)).collect()
        }
        _ => spelt(&record[field]) == spelt(label),
    }
}

#[test]
fn every_file_matches_its_labels() {
    let (mut files, mut fields, mut misses) = (0, 0, Vec::new());
    for (name, labels, metadata) in samples() {
        let record = serde_json::to_value(metadata.generation).unwrap();
        files += 1;
        for (field, label) in FIELDS.iter().filter_map(|field| Some((field, labels.get(field)?))) {
            fields += 1;
            if !agrees(field, label, &record) {
                let [found, label] = [&record[field.trim_end_matches("_contains")], label].map(Value::to_string);
                misses.push(format!("{name}: {field}: {found:.120} is not {label:.120}"));
            }
        }
    }
    println!("{} of {fields} labels in {files} files", fields - misses.len());
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn every_file_is_recognised_and_whole() {
    for (name, _, metadata) in samples() {
        let is_document = [".svg", ".latent", ".json"].iter().any(|extension| name.ends_with(extension));
        assert_eq!((metadata.damage, metadata.format.is_none()), (None, is_document), "{name}");
        if metadata.format.is_some_and(|format| format.kind() == Kind::Picture) {
            assert!(metadata.width.is_some(), "{name}");
        }
    }
}
