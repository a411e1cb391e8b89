//! Models and LoRAs.

use serde_json::{Value, json};

use super::fixtures::*;

fn patched(graph: Graph, class: &str, inputs: Value) -> Graph {
    graph.with("patch", class, inputs).wire("patch", "model", "loader", 0).wire("sampler", "model", "patch", 0)
}

fn loras(graph: &Graph) -> Vec<(String, f64)> {
    let generation = graph.resolve();
    assert_eq!(generation.model.as_deref(), Some("base.safetensors"));
    generation.loras.into_iter().map(|lora| (lora.name, lora.strength.unwrap())).collect()
}

#[test]
fn only_loras_that_are_switched_on_count() {
    let listed =
        json!([{"name": "ink", "strength": "-0.5", "active": true}, {"name": "off", "strength": 1, "active": false}]);
    let cases = [
        ("LoraLoader", json!({"lora_name": "ink", "strength_model": -0.5, "strength_clip": 1})),
        (
            "Lora Loader Stack (rgthree)",
            json!({"lora_01": "None", "strength_01": 1, "lora_02": "ink", "strength_02": -0.5, "lora_03": "off", "strength_03": 0}),
        ),
        (
            "Power Lora Loader (rgthree)",
            json!({"lora_1": {"on": false, "lora": "off", "strength": 1}, "lora_2": {"on": true, "lora": "ink", "strength": -0.5}}),
        ),
        ("Lora Loader (LoraManager)", json!({"text": "<lora:stale:1>", "loras": listed})),
        ("Lora Loader (LoraManager)", json!({"loras": {"__value__": listed}})),
        ("LoraTagLoader", json!({"text": "a fox <lora:ink:-0.5>"})),
    ];
    for (class, inputs) in cases {
        assert_eq!(loras(&patched(Graph::basic(), class, inputs)), [("ink".into(), -0.5)], "{class}");
    }
}

#[test]
fn stacks_chain_in_the_order_of_application() {
    let comfyroll =
        json!({"switch_1": "Off", "lora_name_1": "off", "switch_2": "On", "lora_name_2": "ink", "model_weight_2": 0.5});
    let easy = json!({
        "toggle": true, "mode": "simple", "num_loras": 1, "optional_lora_stack": ["first", 0],
        "lora_1_name": "wash", "lora_1_strength": 0.25, "lora_1_model_strength": 1, "lora_2_name": "hidden",
    });
    let stacks = Graph::basic().with("first", "CR LoRA Stack", comfyroll).with("second", "easy loraStack", easy);
    let graph = patched(stacks, "CR Apply LoRA Stack", json!({"lora_stack": ["second", 0]}));
    assert_eq!(loras(&graph), [("ink".into(), 0.5), ("wash".into(), 0.25)]);
    assert_eq!(loras(&graph.set("second", "toggle", json!(false))), [("ink".into(), 0.5)]);
}

#[test]
fn loras_off_the_path_and_tags_in_a_plain_encoder_load_nothing() {
    let graph = patched(Graph::basic().encoder("good", "<lora:tag:1>"), "LoraLoader", json!({"lora_name": "ink"}))
        .with("switch", "ComfySwitchNode", json!({"switch": false, "on_true": ["patch", 0], "on_false": ["loader", 0]}))
        .wire("sampler", "model", "switch", 0);
    assert_eq!(loras(&graph), []);
}

#[test]
fn a_patch_with_a_file_of_its_own_is_not_the_model() {
    assert_eq!(loras(&patched(Graph::basic(), "AnimateDiffLoader", json!({"model_name": "motion.ckpt"}))), []);
}
