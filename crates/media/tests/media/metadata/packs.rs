//! The ways of particular node packs.

use promptarium_media::metadata::{Seed, Status};
use serde_json::json;

use super::fixtures::*;

#[test]
fn a_pipe_overrides_a_side_under_any_name_and_leaves_the_other_alone() {
    for (unpacker, slot, name) in [("easy pipeOut", 2, "pos"), ("UnseenPipeSampler", 2, "optional_positive")] {
        let graph = Graph::basic()
            .with("first", "easy a1111Loader", json!({"ckpt_name": "x", "positive": "an owl", "negative": "dull"}))
            .with("out", unpacker, json!({"pipe": ["first", 0], name: ["good", 0]}))
            .wire("sampler", "positive", "out", slot)
            .wire("sampler", "negative", "out", slot + 1);
        assert_eq!(texts(&graph.resolve()), [Some("a red fox"), Some("dull")], "{unpacker}");
    }
}

#[test]
fn a_pipe_editor_adds_to_a_prompt_or_replaces_it() {
    for (mode, expected) in [("concat", "an owl\nsnow"), ("replace", "snow")] {
        let loader = json!({"ckpt_name": "x", "lora_name": "None", "positive": "an owl", "negative": "dull"});
        let edit = json!({"pipe": ["loader", 0], "optional_positive": "snow", "conditioning_mode": mode});
        let graph = Graph::basic().with("loader", "easy a1111Loader", loader).with("edit", "easy pipeEdit", edit);
        let graph = graph.with("sampler", "easy kSampler", json!({"pipe": ["edit", 0]}));
        assert_eq!(texts(&graph.resolve()), [Some(expected), Some("dull")]);
        assert_eq!(texts(&graph.wire("edit", "pos", "good", 0).resolve())[0], Some("an owl"));
    }
}

#[test]
fn a_pipe_loader_repeats_its_seed_and_texts_and_loads_tagged_loras() {
    let loader = json!({"ckpt_name": "x", "loras": "<lora:ink:1>", "positive": "an owl", "negative": "", "seed": 3});
    let graph = Graph::basic().with("loader", "ttN pipeLoader_v2", loader);
    let generation = graph.wire("good", "text", "loader", 10).wire("sampler", "seed", "loader", 7).resolve();
    assert_eq!((texts(&generation)[0], generation.seed), (Some("an owl"), Some(Seed(3))));
    assert_eq!(generation.loras[0].name, "ink");
}

#[test]
fn a_detailers_own_text_replaces_or_extends_the_positive() {
    for (wildcard, expected) in [("", "a red fox"), ("a face", "a face"), ("[CONCAT]a face", "a red fox\na face")] {
        assert_eq!(texts(&Graph::basic().set("sampler", "wildcard", json!(wildcard)).resolve())[0], Some(expected));
    }
}

#[test]
fn keyframes_are_never_reported_as_their_own_negative() {
    let schedule = |text| {
        let inputs = json!({"text": text, "pre_text": "ink", "clip": ["loader", 1]});
        Graph::basic().with("good", "BatchPromptSchedule", inputs).wire("sampler", "negative", "good", 1).resolve()
    };
    assert_eq!(texts(&schedule(r#""0": "owl""#)), [Some("ink\n\"0\": \"owl\""), Some("")]);
    assert_eq!(texts(&schedule(r#""0": "owl --neg fog""#)), [None, None]);
}

#[test]
fn a_wrapper_may_keep_its_negative_and_its_schedule_in_nodes_of_their_own() {
    let encoder =
        json!({"prompt": "a heron", "text_encoders": ["loader", 1], "clip_l": ["loader", 1], "hyvid_cfg": ["cfg", 0]});
    let sampler = json!({"model": ["loader", 0], "hyvid_embeds": ["texts", 0], "steps": 6, "seed": 1});
    let graph = Graph::basic()
        .with("cfg", "HyVideoCFG", json!({"negative_prompt": "still", "cfg": 2}))
        .with("texts", "HyVideoTextEncode", encoder)
        .with("sampler", "HyVideoSampler", sampler);
    let generation = graph.resolve();
    assert_eq!((texts(&generation), generation.cfg), ([Some("a heron"), Some("still")], Some(2.0)));

    let sampler =
        json!({"video_model": ["loader", 0], "positive": ["good", 0], "cfg": 1, "scheduler": ["schedule", 0]});
    let graph = graph.with("schedule", "Schedule", json!({"scheduler": "unipc", "steps": 9}));
    let generation = graph.with("sampler", "VideoSampler", sampler).resolve();
    assert_eq!((generation.steps, generation.scheduler.as_deref()), (Some(9), Some("unipc")));
    assert_eq!(generation.model.as_deref(), Some("base.safetensors"));
}

#[test]
fn tags_are_a_prompt_only_beside_lyrics() {
    let encoded = |inputs| Graph::basic().with("good", "UnseenEncode", inputs).resolve();
    assert_eq!(texts(&encoded(json!({"tags": "jazz", "lyrics": "la la"})))[0].map(str::len), Some(10));
    assert_eq!(texts(&encoded(json!({"text": "an owl", "tags": "HR"})))[0], Some("an owl"));
}

#[test]
fn a_hosted_service_has_nested_settings_and_the_model_that_wrote_its_prompt_is_no_pass() {
    let graph = Graph::basic()
        .with("writer", "ChatNode", json!({"prompt": "describe a heron", "model": "chat-1", "seed": 1}))
        .with("service", "HostedPainter", json!({"prompt": ["writer", 0], "model": "painter-2", "model.seed": 3}))
        .wire("save", "images", "service", 0);
    let generation = graph.resolve();
    assert_eq!((generation.positive.status, generation.seed), (Status::Unresolved, Some(Seed(3))));
}

#[test]
fn a_name_is_found_inside_an_object_and_behind_a_node_that_frees_memory() {
    let graph = Graph::basic()
        .set("loader", "ckpt_name", json!({"content": "base.safetensors", "image": null}))
        .with("free", "easy cleanGpuUsed", json!({"anything": ["loader", 0]}))
        .wire("sampler", "model", "free", 0);
    assert_eq!(graph.resolve().model.as_deref(), Some("base.safetensors"));
}

#[test]
fn a_service_may_take_an_instruction_or_words_to_speak() {
    for (class, name) in [("HostedEdit", "edit_instruction"), ("HostedTextToSpeech", "text")] {
        let graph = Graph::basic().with("service", class, json!({name: "an owl", "model": "one"}));
        assert_eq!(texts(&graph.wire("save", "images", "service", 0).resolve())[0], Some("an owl"), "{class}");
    }
}

#[test]
fn a_node_with_most_of_the_settings_holds_them_whatever_it_is_called() {
    let graph = Graph::basic().with("all", "ParameterGenerator", json!({"seed": 3, "steps": 9, "cfg": 2}));
    assert_eq!(graph.wire("sampler", "steps", "all", 4).resolve().steps, Some(9));
}
