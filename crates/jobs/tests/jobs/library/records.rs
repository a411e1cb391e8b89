//! The library gives back exactly what a file says.

use std::path::Path;

use promptarium_db_core::DocumentRole;
use promptarium_jobs::{FileRecord, generation, inspect};
use promptarium_media::metadata::{self, Generation, Status};
use serde_json::{Value, json};

use super::{Studio, counts};
use crate::pictures::{graph, png};

async fn assert_stored_as_inspected(studio: &Studio) {
    for image in studio.images("").await {
        assert_eq!(FileRecord::from(&image), inspect(&image.full_path).unwrap());
        let read = metadata::read(&image.full_path).unwrap();
        for (role, document) in [(DocumentRole::Graph, read.graph), (DocumentRole::Workflow, read.workflow)] {
            assert!(studio.library().document(image.id, role).await.unwrap() == document, "{}", image.path);
        }
    }
}

/// What the library says of a picture whose usual graph has been edited.
async fn stored(edit: impl FnOnce(&mut Value)) -> (Studio, Generation) {
    let mut nodes = serde_json::from_str(&graph("a fox", 7)).unwrap();
    edit(&mut nodes);
    let studio = Studio::new().await;
    studio.put("fox.png", png(1, &[("prompt", nodes.to_string().as_bytes())]));
    studio.rescan().await;
    assert_stored_as_inspected(&studio).await;
    let generation = generation(&studio.image("fox.png").await.facts);
    (studio, generation)
}

/// Adds a sampler with its own prompt, numbered from `id`, that refines the latent of node `latent`.
fn add_pass(nodes: &mut Value, id: u32, latent: &str, positive: &str, seed: u64) {
    let (sampler, encoder) = (id.to_string(), (id + 1).to_string());
    nodes[&encoder] = json!({"class_type": "CLIPTextEncode", "inputs": {"text": positive, "clip": ["4", 1]}});
    nodes[&sampler] = nodes["3"].clone();
    let inputs = &mut nodes[&sampler]["inputs"];
    (inputs["positive"], inputs["latent_image"], inputs["seed"]) =
        (json!([encoder, 0]), json!([latent, 0]), json!(seed));
}

/// Adds a second picture to the graph, so that the file does not say which is its own.
fn add_rival(nodes: &mut Value, positive: &str) {
    add_pass(nodes, 20, "5", positive, 8);
    nodes["22"] = json!({"class_type": "VAEDecode", "inputs": {"samples": ["20", 0], "vae": ["4", 2]}});
    nodes["23"] = json!({"class_type": "SaveImage", "inputs": {"filename_prefix": "ComfyUI", "images": ["22", 0]}});
}

#[tokio::test]
async fn odd_texts_and_the_largest_seed_are_stored_exactly() {
    for text in ["", "  A Fox\r\n", "before\0after", "狐 🦊 \"100%\""] {
        let (_, stored) = stored(|nodes| {
            (nodes["6"]["inputs"]["text"], nodes["3"]["inputs"]["seed"]) = (json!(text), json!(u64::MAX));
        })
        .await;

        assert_eq!(stored.positive.text.as_deref(), Some(text));
        assert_eq!(stored.seed.unwrap().0, u64::MAX);
    }
}

#[tokio::test]
async fn each_pass_keeps_its_own_prompt_and_seed() {
    let (_, stored) = stored(|nodes| {
        add_pass(nodes, 20, "3", "fine fur", 0);
        add_pass(nodes, 30, "20", "a fox", 7);
        nodes["8"]["inputs"]["samples"] = json!(["30", 0]);
    })
    .await;

    let passes: Vec<_> =
        stored.passes.iter().map(|pass| (pass.positive.text.as_deref().unwrap(), pass.seed.unwrap().0)).collect();
    assert_eq!(passes, [("a fox", 7), ("fine fur", 0), ("a fox", 7)]);
}

#[tokio::test]
async fn long_fractions_are_stored_exactly() {
    // ComfyUI's sliders leave values like these.
    for value in [0.9500000000000001, 0.9400000000000001, 0.21000000000000002, 0.10999999999999999] {
        let (_, stored) = stored(|nodes| nodes["3"]["inputs"]["denoise"] = json!(value)).await;

        assert_eq!(stored.passes[0].denoise, Some(value));
    }
}

#[tokio::test]
async fn a_template_stays_unresolved_and_is_searchable() {
    let (studio, stored) = stored(|nodes| {
        nodes["20"] =
            json!({"class_type": "DPRandomGenerator", "inputs": {"text": "a {red|grey} __animal__", "seed": 1}});
        nodes["6"]["inputs"]["text"] = json!(["20", 0]);
    })
    .await;

    assert_eq!((stored.positive.status, stored.positive.text), (Status::Unresolved, None));
    assert_eq!(studio.paths("grey").await, ["fox.png"]);
}

#[tokio::test]
async fn rival_prompts_stay_ambiguous_and_are_searchable() {
    let (studio, stored) = stored(|nodes| add_rival(nodes, "an owl")).await;

    assert_eq!((stored.positive.status, stored.positive.candidates.len()), (Status::Ambiguous, 2));
    assert_eq!(studio.paths("owl").await, ["fox.png"]);
}

#[tokio::test]
async fn rival_prompts_that_are_together_over_the_limit_do_not_fail_the_scan() {
    let (_, stored) = stored(|nodes| {
        nodes["6"]["inputs"]["text"] = json!("fox ".repeat(50_000));
        add_rival(nodes, &"owl ".repeat(50_000));
    })
    .await;

    assert_eq!(stored.positive.status, Status::Ambiguous);
}

#[tokio::test]
async fn workflows_of_several_megabytes_are_stored_whole() {
    let studio = Studio::new().await;
    let mut noise = 1_u64;
    for seed in 0..4 {
        // Text that will not compress, so that the files overflow what one thread may hold.
        let note: String = std::iter::repeat_with(|| {
            noise = noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            format!("{:08x}", noise >> 32)
        })
        .take(320_000)
        .collect();
        let (graph, workflow) = (graph("a fox", seed), format!(r#"{{"nodes":[],"extra":"{note}"}}"#));
        studio
            .put(format!("{seed}.png"), png(seed, &[("prompt", graph.as_bytes()), ("workflow", workflow.as_bytes())]));
    }

    assert_eq!(counts(&studio.rescan().await), [("added", 4)]);

    assert_eq!(studio.paths("fox has:workflow").await.len(), 4);
    assert_stored_as_inspected(&studio).await;
}

#[tokio::test]
async fn every_sample_is_stored_as_it_is_inspected() {
    let Some(samples) = std::env::var_os("PROMPTARIUM_SAMPLES") else {
        return eprintln!("skipped: PROMPTARIUM_SAMPLES is not set");
    };
    let studio = Studio::new().await;
    studio.add_source(Path::new(&samples)).await.unwrap();

    assert!(studio.rescan().await.summary.counters["added"] > 0);

    assert_stored_as_inspected(&studio).await;
    assert_eq!(studio.library().check().await.unwrap(), [""; 0]);
}
