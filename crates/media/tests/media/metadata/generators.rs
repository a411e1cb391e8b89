//! The generators that write JSON or XMP, and the texts that are no generator's.

use promptarium_media::metadata::{Generation, Metadata, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::fixtures::{Graph, png_with_pixels, read, text, texts};

pub fn with_strings(strings: &[(&str, &str)]) -> Metadata {
    let chunks: Vec<_> = strings.iter().map(|(name, string)| text(name, string.as_bytes())).collect();
    read(&png_with_pixels(&chunks, 2, &[]))
}

/// The generator, seed, steps, cfg, sampler, scheduler and model.
pub fn settings(generation: &Generation) -> String {
    let Generation { generator, seed, steps, cfg, sampler, scheduler, model, .. } = generation;
    let values = [spelt(generator), spelt(seed), spelt(steps), spelt(cfg), spelt(sampler), spelt(scheduler)];
    format!("{} | {}", values.join(" | "), spelt(model))
}

pub fn loras(generation: &Generation) -> String {
    let loras = generation.loras.iter().map(|lora| format!("{} {}", lora.name, spelt(&lora.strength)));
    loras.collect::<Vec<_>>().join(", ")
}

fn spelt(value: &Option<impl ToString>) -> String {
    value.as_ref().map_or("-".to_owned(), ToString::to_string)
}

#[track_caller]
fn check(strings: &[(&str, &str)], expected_settings: &str, expected_loras: &str) {
    let generation = with_strings(strings).generation;
    assert_eq!(texts(&generation), [Some("a fox"), Some("blurry")]);
    assert_eq!((&*settings(&generation), &*loras(&generation)), (expected_settings, expected_loras));
}

#[test]
fn a_json_dialect_is_chosen_by_its_keys_under_any_name() {
    let cases = [
        (
            json!({"sui_image_params": {"prompt": "a fox", "negativeprompt": "blurry", "seed": "7", "cfgscale": 4.5,
                "model": "xl/base", "loras": ["ink", "wash"], "loraweights": "0.8,1"}}),
            "swarmui | 7 | - | 4.5 | - | - | xl/base",
            "ink 0.8, wash 1",
        ),
        (
            json!({"prompt": "a fox", "full_prompt": ["cinematic a fox"], "negative_prompt": "blurry", "steps": 30,
                "seed": u64::MAX.to_string(), "guidance_scale": 4, "base_model": "base", "loras": [["ink", 0.1, "1a"]]}),
            "fooocus | 18446744073709551615 | 30 | 4 | - | - | base",
            "ink 0.1",
        ),
        (
            json!({"Prompt": "a fox", "Negative": "blurry", "cfg": 8, "sampler_name": "euler", "scheduler": "karras",
                "base_model_name": "base", "loras": [["1a", "0.5 - ink"]], "software": "RuinedFooocus"}),
            "fooocus | - | - | 8 | euler | karras | base",
            "ink 0.5",
        ),
        (
            json!({"Prompt": "a fox", "Negative": "blurry", "seed": 7, "loras": "Loras:<ink:0.5>,<None:1>",
                "software": "RuinedFooocus"}),
            "fooocus | 7 | - | - | - | - | -",
            "ink 0.5",
        ),
        (
            json!({"prompt": "a fox", "negative_prompt": "blurry", "seed": 0, "use_stable_diffusion_model": "base",
                "use_lora_model": ["ink"], "lora_alpha": [0.5]}),
            "easydiffusion | 0 | - | - | - | - | base",
            "ink 0.5",
        ),
        (
            json!({"prompt": "a fox", "negative_prompt": "blurry", "num_inference_steps": 24.0, "Model": "base"}),
            "other | - | 24 | - | - | - | base",
            "",
        ),
    ];
    for (record, settings, loras) in cases {
        for name in ["parameters", "Comment", "Description"] {
            check(&[(name, &record.to_string())], settings, loras);
        }
    }
}

#[test]
fn swarmui_outranks_its_graph_which_is_still_kept() {
    let record = json!({"sui_image_params": {"prompt": "an owl", "steps": 20, "refinercontrolpercentage": 0.3}});
    let metadata = with_strings(&[("prompt", &Graph::basic().0.to_string()), ("parameters", &record.to_string())]);
    assert_eq!(texts(&metadata.generation), [Some("an owl"), None]);
    assert_eq!(metadata.generation.passes[1].denoise, Some(0.3));
    assert_eq!(metadata.graph, Some(Graph::basic().bytes()));
}

#[test]
fn every_version_of_invokeai_is_read() {
    let current = |model: Value, lora: Value| {
        let record = json!({"positive_prompt": "a fox", "negative_prompt": "blurry", "seed": 7, "steps": 20,
            "cfg_scale": 4.5, "scheduler": "dpmpp_2m_k", "model": model, "loras": [lora]});
        check(
            &[("invokeai_metadata", &record.to_string())],
            "invokeai | 7 | 20 | 4.5 | dpmpp_2m_k | - | base",
            "ink 1",
        );
    };
    current(json!({"key": "1a", "name": "base"}), json!({"model": {"name": "ink"}, "weight": 1}));
    current(json!({"model_name": "base"}), json!({"lora": {"model_name": "ink"}, "weight": 1}));

    let weighted = json!([{"prompt": "a fox [blurry]", "weight": 1.0}]);
    for (prompt, key) in [(json!("a fox [blurry]"), "model_weights"), (weighted, "model_id")] {
        let record = json!({"model": "stable diffusion", key: "base",
            "image": {"prompt": prompt, "seed": 7, "steps": 20, "cfg_scale": 4.5, "sampler": "k_lms"}});
        check(&[("sd-metadata", &record.to_string())], "invokeai | 7 | 20 | 4.5 | k_lms | - | base", "");
    }
    check(&[("Dream", "\"a fox [blurry]\" -s 20 -S7 -C 4.5 -A k_lms")], "invokeai | 7 | 20 | 4.5 | k_lms | - | -", "");
}

#[test]
fn novelai_is_read_from_several_strings_or_from_one() {
    let comment = json!({"steps": 20, "sampler": "k_euler", "seed": 7, "scale": 4.5, "uc": "blurry"}).to_string();
    let strings = [("Description", "a fox"), ("Software", "NovelAI"), ("Source", "V3"), ("Comment", &comment)];
    let wrapped = Value::from_iter(strings).to_string();
    for strings in [&strings[..], &[("Software", "NovelAI"), ("Comment", &wrapped)]] {
        check(strings, "novelai | 7 | 20 | 4.5 | k_euler | - | V3", "");
    }
}

#[test]
fn each_novelai_character_adds_a_line() {
    let captions = |a, b| json!({"caption": {"char_captions": [{"char_caption": a}, {"char_caption": b}]}});
    let comment = json!({"prompt": "2girls", "uc": "blurry", "scale": 5,
        "v4_prompt": captions("red hair", "blue hair"), "v4_negative_prompt": captions("", "hat")});
    let generation = with_strings(&[("Comment", &comment.to_string())]).generation;
    assert_eq!(texts(&generation), [Some("2girls\nred hair\nblue hair"), Some("blurry\nhat")]);
}

#[test]
fn easy_diffusion_gives_each_setting_a_string() {
    let strings = [
        ("Prompt", "a fox"),
        ("Negative Prompt", "blurry"),
        ("Seed", "7"),
        ("Stable Diffusion model", "base"),
        ("LoRA model", "['ink', 'wash']"),
        ("LoRA Strength", "[0.5, 1]"),
    ];
    check(&strings, "easydiffusion | 7 | - | - | - | - | base", "ink 0.5, wash 1");
    let braces = with_strings(&[&[("prompt", "{red|grey} fox")], &strings[1..]].concat());
    assert_eq!((texts(&braces.generation)[0], &braces.graph), (Some("{red|grey} fox"), &None));
}

#[test]
fn draw_things_is_read_from_xmp() {
    let record = json!({"c": "a fox", "uc": "blurry", "seed": 7, "scale": 4.5, "sampler": "DPM++ 2M Karras",
        "model": "a&b.ckpt", "lora": [{"model": "ink.ckpt", "weight": 0.6}]});
    let record = record.to_string().replace('&', "&amp;").replace('"', "&quot;");
    let xmp = format!(
        "<x:xmpmeta><rdf:Description><dc:title>A title</dc:title><exif:UserComment><rdf:Alt>\
         <rdf:li xml:lang=\"x-default\">{record}</rdf:li></rdf:Alt></exif:UserComment></rdf:Description></x:xmpmeta>"
    );
    check(&[("xmp", &xmp)], "drawthings | 7 | - | 4.5 | DPM++ 2M | Karras | a&b.ckpt", "ink.ckpt 0.6");
}

#[test]
fn an_ordinary_description_or_comment_is_never_a_prompt() {
    let remarks = [
        "Created with GIMP",
        "Our stairs\nSteps: 20",
        "Holiday\nModel: Canon EOS, Size: 600x400",
        r#"{"prompt": "Say cheese", "steps": 3}"#,
        r#"{"nodes": [1, 2]}"#,
    ];
    for (name, remark) in ["Comment", "Description", "prompt"].iter().flat_map(|name| remarks.map(|it| (name, it))) {
        assert_eq!(with_strings(&[(name, remark)]).generation, Generation::default(), "{name}: {remark}");
    }
    assert_eq!(with_strings(&[("parameters", "None")]).generation, Generation::default());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_field_of_a_wrong_type_loses_only_that_field(
        index in 0..5_usize,
        wrong in prop::sample::select(vec![json!([1]), json!({"a": 1}), json!(true)]),
    ) {
        let mut record = json!({"prompt": "a fox", "seed": 7, "steps": 20, "cfgscale": 4.5, "model": "base"});
        record[["prompt", "seed", "steps", "cfgscale", "model"][index]] = wrong;
        let generation = with_strings(&[("parameters", &json!({"sui_image_params": record}).to_string())]).generation;
        let evidence = generation.evidence;
        let mut expected = [Status::Resolved; 5];
        expected[index] = Status::Unresolved;
        let found = [generation.positive.status, evidence.seed.status, evidence.steps.status, evidence.cfg.status, evidence.model.status];
        prop_assert_eq!(found, expected);
    }
}
