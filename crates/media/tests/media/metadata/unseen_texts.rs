//! Prompts that pass through nodes which the resolver has no entry for.

use serde_json::{Value, json};

use super::fixtures::*;

fn positive(graph: &Graph) -> Option<String> {
    graph.resolve().positive.text
}

fn through(class: &str, inputs: Value, slot: u32) -> Option<String> {
    positive(&Graph::basic().with("source", class, inputs).wire("good", "text", "source", slot))
}

fn on_both_sides(graph: Graph, id: &str, slot: u32) -> Graph {
    graph.wire("sampler", "positive", id, slot).wire("sampler", "negative", id, slot + 1)
}

#[test]
fn a_prompt_box_gives_its_text_unless_a_setting_could_change_it() {
    let boxed = |name: &str, value: Value| through("AcmeBox", json!({"my_prompt": "an owl", name: value}), 0);
    for (name, value) in [("title", json!("Mine")), ("suffix", json!("")), ("enabled", json!(true))] {
        assert_eq!(boxed(name, value).as_deref(), Some("an owl"), "{name}");
    }
    for (name, value) in [("suffix", json!("4k")), ("enabled", json!(false)), ("temperature", json!(0.7))] {
        assert_eq!(boxed(name, value), None, "{name}");
    }
    assert_eq!(boxed("engine", json!(["loader", 0])), None);
    assert_eq!(through("AcmeLLM", json!({"my_prompt": "describe an owl"}), 0), None);
    assert_eq!(through("AcmeBox", json!({"my_prompt": "an {owl|elk}"}), 0), None);
}

#[test]
fn a_node_with_both_texts_gives_each_side_its_own() {
    let pair = json!({"positive_prompt": "an owl", "negative_prompt": "dull", "width": 8, "height": 8, "seed": 1});
    let graph = Graph::basic().with("pair", "AcmeSetup", pair);
    let graph = graph.wire("good", "text", "pair", 3).wire("bad", "text", "pair", 4);
    assert_eq!(texts(&graph.resolve()), [Some("an owl"), Some("dull")]);

    let named = |name: &str| {
        let outputs = [json!({"name": "a"}), json!({"name": "b"}), json!({"name": "c"}), json!({"name": name})];
        let workflow = json!({"nodes": [{"id": "pair", "type": "AcmeSetup", "outputs": outputs}]}).to_string();
        let chunks = [text("prompt", &graph.bytes()), text("workflow", workflow.as_bytes())];
        read(&png(&chunks, &[])).generation.positive.text
    };
    assert_eq!(named("PROMPT-").as_deref(), Some("dull"));
    assert_eq!(named("filename"), None);
}

#[test]
fn a_tag_loader_passes_on_its_text_without_the_tags() {
    let loader = |text| through("AcmeLoraTags", json!({"model": ["loader", 0], "text": text}), 2);
    assert_eq!(loader("an owl<lora:ink:1>, snow").as_deref(), Some("an owl, snow"));
    assert_eq!(loader("<lora:ink:1>"), None);
}

#[test]
fn a_pipe_gives_the_nearest_text_of_each_side() {
    let graph = Graph::basic()
        .with("in", "AcmePipeIn", json!({"pos_text": "an elk", "neg_text": "dull"}))
        .with("edit", "AcmePipeEdit", json!({"acme_pipe": ["in", 0], "pos_text": "an owl"}))
        .with("out", "AcmePipeOut", json!({"acme_pipe": ["edit", 0]}));
    let graph = graph.wire("good", "text", "out", 5).wire("bad", "text", "out", 6);
    assert_eq!(texts(&graph.resolve()), [Some("an owl"), Some("dull")]);
}

#[test]
fn an_encoder_may_have_its_own_names_for_its_texts() {
    let inputs = json!({"clip": ["loader", 1], "positive_face": "an owl", "negative_face": "dull", "system_text": "x"});
    let graph = on_both_sides(Graph::basic().with("both", "AcmeFace", inputs), "both", 0);
    assert_eq!(texts(&graph.resolve()), [Some("an owl"), Some("dull")]);
}

#[test]
fn an_encoder_with_a_seed_expands_wildcards() {
    assert_eq!(positive(&Graph::basic().encoder("good", "an {owl|elk}").set("good", "seed", json!(1))), None);
}

#[test]
fn a_wire_of_any_name_is_followed_if_an_encoder_feeds_it() {
    let graph = Graph::basic()
        .with("mark", "AcmeMark", json!({"marks": ["good", 0], "target_text": "red"}))
        .with("finish", "AcmeFinish", json!({"marks": ["mark", 0]}))
        .wire("sampler", "positive", "finish", 0);
    assert_eq!(positive(&graph).as_deref(), Some("a red fox"));
    assert_eq!(positive(&graph.constant("good", json!("describe a fox"))), None);
}

#[test]
fn a_bundle_of_any_name_keeps_its_sides_apart() {
    let graph = Graph::basic()
        .encoder("worse", "dull")
        .with("pack", "AcmePack", json!({"positive": ["good", 0], "negative": ["bad", 0]}))
        .with("edit", "AcmeEdit", json!({"kit": ["pack", 0], "negative": ["worse", 0]}))
        .with("open", "AcmeOpen", json!({"kit": ["edit", 0]}));
    assert_eq!(texts(&on_both_sides(graph, "open", 2).resolve()), [Some("a red fox"), Some("dull")]);
}

#[test]
fn a_sampler_may_take_both_sides_on_one_wire() {
    let inputs = json!({"model": ["loader", 0], "latent": ["empty", 0], "seed": 1, "steps": 9, "embeds": ["both", 0]});
    let graph = Graph::basic().with("both", "AcmeEncode", json!({"prompt": "an owl", "negative_prompt": "dull"}));
    assert_eq!(texts(&graph.with("sampler", "AcmeSampler", inputs).resolve()), [Some("an owl"), Some("dull")]);
}

#[test]
fn keyframes_are_gathered_along_their_schedule() {
    let frame = json!({"clip": ["loader", 1], "text": "an owl", "schedule": ["good", 2]});
    let graph = Graph::basic().with("frame", "AcmeFrame", frame).wire("sampler", "positive", "frame", 0);
    assert_eq!(positive(&graph).as_deref(), Some("a red fox\nan owl"));
    let headless = json!({"clip": ["loader", 1], "prepend_text": "an owl"});
    assert_eq!(positive(&graph.with("frame", "ADE_PromptScheduling", headless)), None);
}

#[test]
fn an_unknown_choice_does_not_matter_where_all_branches_have_one_text() {
    for class in ["AcmeSwitch", "AcmeOneOf"] {
        let graph = Graph::basic()
            .with("guided", "FluxGuidance", json!({"conditioning": ["good", 0]}))
            .with("choice", class, json!({"way1": ["good", 0], "way2": ["guided", 0]}))
            .wire("sampler", "positive", "choice", 0);
        assert_eq!(positive(&graph).as_deref(), Some("a red fox"), "{class}");
        assert_eq!(positive(&graph.wire("guided", "conditioning", "bad", 0)), None, "{class}");
    }
}

#[test]
fn a_switch_for_both_sides_gives_the_chosen_pair() {
    let inputs = json!({"select": 2, "positive1": ["bad", 0], "positive2": ["good", 0], "negative2": ["bad", 0]});
    let graph = on_both_sides(Graph::basic().with("choice", "AcmeSwitch", inputs), "choice", 0);
    assert_eq!(texts(&graph.resolve()), [Some("a red fox"), Some("blurry")]);
}

#[test]
fn a_join_takes_neither_a_flag_nor_a_separators_name_for_text() {
    let join = |name: &str, value: Value| {
        through("AcmeJoin", json!({"text1": "an", "text2": "owl", "sep": "space", name: value}), 0)
    };
    assert_eq!(join("strip", json!(true)).as_deref(), Some("an owl"));
    assert_eq!(join("sep", json!("comma")), None);
    assert_eq!(join("ending", json!("in snow")), None);
}

#[test]
fn a_join_of_one_part_needs_no_separator() {
    assert_eq!(through("AcmeJoin", json!({"text1": "an owl", "text2": ""}), 0).as_deref(), Some("an owl"));
    assert_eq!(through("AcmeJoin", json!({"text1": "an owl", "text2": "snow"}), 0), None);
}

#[test]
fn plain_words_are_replaced_and_what_may_be_a_pattern_is_not() {
    let replaced = |old| through("AcmeReplace", json!({"text": "an owl", "old": old, "new": "elk"}), 0);
    assert_eq!((replaced("owl").as_deref(), replaced("o.l")), (Some("an elk"), None));
}

#[test]
fn a_styler_without_a_style_changes_nothing() {
    let styled = |style| through("AcmeStyler", json!({"text_positive": "an owl", "style": style}), 0);
    assert_eq!((styled("None").as_deref(), styled("ink")), (Some("an owl"), None));
}

#[test]
fn the_name_of_a_stored_prompt_is_not_a_prompt() {
    assert_eq!(through("AcmeBox", json!({"prompt_group": "birds"}), 0), None);
    assert_eq!(through("AcmePresets", json!({"my_prompt": "Night birds"}), 0), None);
}

#[test]
fn a_switch_may_have_its_own_name_for_its_selector_or_none() {
    let inputs = json!({"text_selection": 2, "text1": "an elk", "text2": "an owl"});
    assert_eq!(through("AcmeSwitch", inputs, 0).as_deref(), Some("an owl"));
    let graph = Graph::basic().constant("owl", json!("an owl")).text_from("AcmeSwitch", json!({"any3": ["owl", 0]}));
    assert_eq!(positive(&graph).as_deref(), Some("an owl"));
}

#[test]
fn a_sampler_may_have_its_own_name_for_its_text() {
    let inputs =
        json!({"model": ["loader", 0], "latent": ["empty", 0], "seed": 1, "steps": 9, "scene_prompt": "an owl"});
    assert_eq!(positive(&Graph::basic().with("sampler", "AcmeSampler", inputs)).as_deref(), Some("an owl"));
}

#[test]
fn a_saved_step_without_text_does_not_rival_the_picture_made_from_it() {
    let graph = Graph::basic().encoder("blank", "").sampler("invert", "blank", "empty", 1);
    let graph = graph.wire("sampler", "latent_image", "invert", 0).saver("step", "invert", "ComfyUI");
    assert_eq!(positive(&graph).as_deref(), Some("a red fox"));
}

#[test]
fn the_text_of_one_side_never_stands_in_for_the_other() {
    let encoded = |inputs: Value| {
        on_both_sides(Graph::basic().with("both", "AcmeDual", inputs).wire("both", "clip", "loader", 1), "both", 0)
            .resolve()
    };
    assert_eq!(texts(&encoded(json!({"pos_text": "an owl"}))), [Some("an owl"), None]);
    assert_eq!(texts(&encoded(json!({"scene": "an owl", "neg_text": "dull"}))), [None, Some("dull")]);
    let unusual = json!({"scene_prompt": "an owl", "neg_text": "dull"});
    assert_eq!(texts(&encoded(unusual)), [Some("an owl"), Some("dull")]);
}
