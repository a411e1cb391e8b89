//! Samplers, their settings, and the choice among several.

use promptarium_media::metadata::{Generation, Reader, Seed, Status};
use serde_json::json;

use super::fixtures::*;

fn nodes(generation: &Generation) -> Vec<&str> {
    generation.passes.iter().map(|pass| &*pass.node).collect()
}

#[test]
fn an_unseen_sampler_is_recognised_by_its_inputs() {
    let mut graph = Graph::basic();
    graph.0["sampler"]["class_type"] = json!("Painter ");
    graph.0["extra"] = json!("not a node");
    let generation = graph.resolve();
    assert_eq!((generation.seed, &*generation.passes[0].class), (Some(Seed(7)), "Painter"));
}

#[test]
fn settings_are_followed_through_links() {
    let generation = Graph::basic()
        .with("seed", "Seed (rgthree)", json!({"seed": 0}))
        .with("config", "KSampler Config (rgthree)", json!({"steps_total": 30, "refiner_step": 24, "cfg": 2}))
        .with("unseen", "UnseenSettings", json!({"sampler_name": "lcm", "scheduler": "beta"}))
        .wire("sampler", "seed", "seed", 0)
        .wire("sampler", "steps", "config", 0)
        .wire("sampler", "cfg", "config", 2)
        .wire("sampler", "scheduler", "unseen", 1)
        .resolve();
    assert_eq!((generation.seed, generation.steps, generation.cfg), (Some(Seed(0)), Some(30), Some(2.0)));
    assert_eq!(generation.scheduler.as_deref(), Some("beta"));
}

#[test]
fn a_value_of_the_wrong_type_loses_only_itself() {
    for wrong in [json!({"a": 1}), json!([1, 2, 3]), json!(-1), json!(["gone", 0]), json!(2.5)] {
        let generation = Graph::basic().set("sampler", "seed", wrong.clone()).set("bad", "text", wrong).resolve();
        assert_eq!((generation.seed, generation.negative.status), (None, Status::Unresolved));
        assert_eq!((generation.steps, texts(&generation)[0]), (Some(20), Some("a red fox")));
    }
}

#[test]
fn a_custom_sampler_is_read_from_its_parts() {
    let graph = Graph::basic()
        .with("noise", "RandomNoise", json!({"noise_seed": 9}))
        .with("solver", "KSamplerSelect", json!({"sampler_name": "heun"}))
        .with(
            "schedule",
            "BasicScheduler",
            json!({"scheduler": "simple", "steps": 4, "denoise": 1, "model": ["loader", 0]}),
        )
        .with("split", "SplitSigmas", json!({"sigmas": ["schedule", 0], "step": 2}))
        .with("flux", "FluxGuidance", json!({"conditioning": ["good", 0], "guidance": 3.5}))
        .with("guider", "BasicGuider", json!({"model": ["loader", 0], "conditioning": ["flux", 0]}))
        .with(
            "sampler",
            "SamplerCustomAdvanced",
            json!({"noise": ["noise", 0], "guider": ["guider", 0], "sampler": ["solver", 0], "sigmas": ["split", 0]}),
        );
    let generation = graph.resolve();
    assert_eq!((generation.seed, generation.steps, generation.cfg), (Some(Seed(9)), Some(4), None));
    assert_eq!((generation.sampler.as_deref(), generation.scheduler.as_deref()), (Some("heun"), Some("simple")));
    assert_eq!((texts(&generation)[0], generation.negative.status), (Some("a red fox"), Status::Absent));

    let dual = json!({"cfg_conds": 3, "cond1": ["good", 0], "cond2": ["bad", 0], "negative": ["good", 0]});
    let generation = graph.with("guider", "DualCFGGuider", dual).with("noise", "DisableNoise", json!({})).resolve();
    assert_eq!(
        (texts(&generation), generation.cfg, generation.seed),
        ([Some("a red fox"), Some("blurry")], Some(3.0), None)
    );
}

#[test]
fn the_headline_is_the_first_pass_on_the_pictures_path() {
    let generation = Graph::basic()
        .encoder("other", "a depth map")
        .sampler("depth", "other", "empty", 1)
        .with("map", "VAEDecode", json!({"samples": ["depth", 0]}))
        .with("control", "ControlNetApply", json!({"conditioning": ["good", 0], "image": ["map", 0]}))
        .wire("sampler", "positive", "control", 0)
        .encoder("detail", "fur")
        .sampler("refiner", "detail", "sampler", 8)
        .set("refiner", "add_noise", json!("disable"))
        .saver("save", "refiner", "ComfyUI")
        .sampler("idle", "other", "empty", 2)
        .resolve();
    assert_eq!(nodes(&generation), ["depth", "sampler", "refiner"]);
    assert_eq!(
        (texts(&generation)[0], generation.seed, generation.passes[2].seed),
        (Some("a red fox"), Some(Seed(7)), None)
    );
}

#[test]
fn a_pass_without_text_yields_to_one_with_text() {
    let turn = json!({"clip_vision": ["loader", 1], "init_image": ["photo", 0]});
    let graph = Graph::basic().with("photo", "LoadImage", json!({})).with("good", "StableZero123_Conditioning", turn);
    assert_eq!(graph.resolve().positive.status, Status::Absent);
    let generation =
        graph.encoder("owl", "an owl").sampler("second", "owl", "sampler", 8).saver("save", "second", "x").resolve();
    assert_eq!((texts(&generation)[0], generation.seed), (Some("an owl"), Some(Seed(8))));
}

#[test]
fn the_file_name_chooses_among_save_nodes_and_otherwise_the_prompt_is_ambiguous() {
    let file = Graph::basic()
        .encoder("owl", "an owl")
        .sampler("second", "owl", "empty", 8)
        .saver("owls", "second", "birds/ComfyUI_owl")
        .png();
    let mut reader = Reader::default();
    let mut named = |name: &str| reader.read_bytes(&file, name.as_ref()).unwrap().generation;
    assert_eq!(nodes(&named("ComfyUI_00001_.png")), ["sampler"]);
    assert_eq!(nodes(&named("ComfyUI_owl_00001_.png")), ["second"]);
    let renamed = named("renamed.png");
    assert_eq!((renamed.positive.status, texts(&renamed)), (Status::Ambiguous, [None, Some("blurry")]));
    assert_eq!(renamed.positive.candidates, ["a red fox", "an owl"]);
    assert_eq!((renamed.seed, renamed.steps), (None, Some(20)));
}

#[test]
fn a_batch_has_one_seed_and_the_next_run_has_its_own() {
    let mut reader = Reader::default();
    for (number, seed) in [7, 7, 7, 7, 8].into_iter().enumerate() {
        let file = Graph::basic().set("sampler", "seed", json!(seed)).png();
        let metadata = reader.read_bytes(&file, format!("ComfyUI_0000{number}_.png").as_ref()).unwrap();
        assert_eq!(metadata.generation.seed, Some(Seed(seed)));
        assert_eq!(metadata, read(&file));
    }
}

#[test]
fn a_hosted_service_is_a_pass_and_its_key_stays_out() {
    let inputs = json!({"model": "painter-2", "model.prompt": "a heron", "system_prompt": "be brief", "seed": 3, "api_key": "sk-secret"});
    let generation =
        Graph::basic().with("service", "HostedPainter", inputs).wire("save", "images", "service", 0).resolve();
    assert_eq!((texts(&generation), generation.model.as_deref()), ([Some("a heron"), None], Some("painter-2")));
    let leaky = Graph::basic().text_from("Unseen", json!({"api_key": "sk-secret"})).resolve();
    assert!(!format!("{generation:?} {leaky:?}").contains("secret"));
}

#[test]
fn a_video_wrapper_takes_both_texts_from_one_wire() {
    let graph = Graph::basic()
        .with("loader", "WanVideoModelLoader", json!({"model": "wan.safetensors"}))
        .with("t5", "LoadT5", json!({"model_name": "t5.safetensors"}))
        .with(
            "texts",
            "WanVideoTextEncode",
            json!({"positive_prompt": "a heron", "negative_prompt": "still", "t5": ["t5", 0]}),
        )
        .with(
            "sampler",
            "WanVideoSampler",
            json!({"model": ["loader", 0], "text_embeds": ["texts", 0], "steps": 6, "seed": 1}),
        );
    let generation = graph.resolve();
    assert_eq!(
        (texts(&generation), generation.model.as_deref()),
        ([Some("a heron"), Some("still")], Some("wan.safetensors"))
    );
    let one_text = graph.with("texts", "HyVideoTextEncode", json!({"prompt": "a heron", "text_encoders": ["t5", 0]}));
    assert_eq!(texts(&one_text.resolve()), [Some("a heron"), None]);
}

#[test]
fn pipes_loaders_and_chained_samplers_hand_on_what_a_sampler_lacks() {
    let loader =
        json!({"ckpt_name": "easy.safetensors", "lora_name": "None", "positive": "a heron", "negative": "dull"});
    let piped = Graph::basic()
        .with("loader", "easy a1111Loader", loader.clone())
        .with("settings", "easy preSampling", json!({"pipe": ["loader", 0], "steps": 20, "cfg": 7, "seed": 7}))
        .with("sampler", "easy kSampler", json!({"pipe": ["settings", 0], "image_output": "Preview"}));
    let efficient = Graph::basic()
        .with("loader", "Efficient Loader", loader)
        .wire("sampler", "positive", "loader", 1)
        .wire("sampler", "negative", "loader", 2);
    let link = json!({"sampler_name": "res_2m", "cfg": 2, "latent_image": ["sampler", 0]});
    let chained = efficient.clone().with("link", "Chainsampler", link).saver("save", "link", "x");
    for (graph, count) in [(piped, 1), (efficient, 1), (chained, 2)] {
        let passes = graph.resolve().passes;
        assert_eq!(passes.len(), count);
        for pass in passes {
            let found = [&pass.positive.text, &pass.negative.text, &pass.model].map(Option::as_deref);
            assert_eq!((found, pass.steps), ([Some("a heron"), Some("dull"), Some("easy.safetensors")], Some(20)));
        }
    }
}

#[test]
fn a_graph_that_samples_nothing_has_no_prompt() {
    let generation = Graph::basic().with("photo", "LoadImage", json!({})).wire("save", "images", "photo", 0).resolve();
    assert_eq!(generation, Generation { generator: Some("comfyui".into()), ..Generation::default() });
}

#[test]
fn the_pictures_size_chooses_among_save_nodes_with_one_prefix() {
    let graph = Graph::basic()
        .with("larger", "LatentUpscaleBy", json!({"samples": ["sampler", 0], "scale_by": 1.5}))
        .sampler("hires", "good", "larger", 8)
        .saver("large", "hires", "ComfyUI");
    let mut reader = Reader::default();
    for (side, passes) in [(512u32, 1), (768, 2), (100, 2)] {
        let mut file = graph.png();
        file[16..24].copy_from_slice(&side.to_be_bytes().repeat(2));
        let generation = reader.read_bytes(&file, "ComfyUI_00001_.png".as_ref()).unwrap().generation;
        assert_eq!((generation.passes.len(), generation.seed), (passes, Some(Seed(7))), "{side}");
    }
}

#[test]
fn a_pack_may_have_its_own_names_for_its_models() {
    let generation = Graph::basic()
        .with("bad", "Restore_conditioner", json!({"negative_prompt": "dull"}))
        .with("good", "Chat3", json!({"text": "a heron", "chat3_model": ["loader", 1]}))
        .with(
            "sampler",
            "Restore",
            json!({"seed": 1, "steps": 2, "restore_model": ["loader", 0], "positive": ["good", 0]}),
        )
        .wire("sampler", "negative", "bad", 0)
        .resolve();
    assert_eq!((texts(&generation), generation.steps), ([Some("a heron"), Some("dull")], Some(2)));
}
