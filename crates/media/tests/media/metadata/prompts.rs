//! Following conditioning and strings.

use promptarium_media::metadata::Status;
use serde_json::{Value, json};

use super::fixtures::*;

const BOTH: [Option<&str>; 2] = [Some("a red fox"), Some("blurry")];

#[test]
fn roles_come_from_the_wiring_and_the_record_has_its_documented_form() {
    let generation = Graph::basic().set("sampler", "seed", json!(u64::MAX)).resolve();
    let mut record = serde_json::to_value(&generation).unwrap();
    assert_eq!(serde_json::from_value(record.clone()).ok(), Some(generation));
    assert_eq!(record["passes"].take()[0]["node"], "sampler");
    assert_eq!(record["evidence"].take()["seed"], json!({"status": "resolved", "source": "graph"}));
    let expected = json!({
        "generator": "comfyui",
        "positive": {"status": "resolved", "text": "a red fox", "source": "graph"},
        "negative": {"status": "resolved", "text": "blurry", "source": "graph"},
        "seed": "18446744073709551615", "steps": 20, "cfg": 4.5, "sampler": "euler", "scheduler": "normal",
        "model": "base.safetensors", "loras": [], "evidence": null, "passes": null, "warnings": [],
    });
    assert_eq!(record, expected);
}

#[test]
fn bare_nan_is_accepted_and_the_prompt_is_untouched() {
    let prompt = " a jar labelled NaN: NaN,\n\"Infinity\" \\ ";
    let graph = Graph::basic().encoder("good", prompt).0.to_string().replace("4.5", "NaN");
    let graph = graph.replace(r#""_meta""#, r#""is_changed": [NaN, Infinity, -Infinity], "_meta""#);
    let generation = read(&png(&[text("prompt", graph.as_bytes())], &[])).generation;
    assert_eq!((texts(&generation)[0], generation.cfg), (Some(prompt), None));
}

#[test]
fn a_zeroed_positive_is_an_empty_negative_and_a_partly_zeroed_negative_survives() {
    let zeroed = |source| Graph::basic().with("zero", "ConditioningZeroOut", json!({"conditioning": [source, 0]}));
    assert_eq!(texts(&zeroed("good").wire("sampler", "negative", "zero", 0).resolve()), [Some("a red fox"), Some("")]);
    let combined = zeroed("bad").with(
        "both",
        "ConditioningCombine",
        json!({"conditioning_1": ["zero", 0], "conditioning_2": ["bad", 0]}),
    );
    assert_eq!(texts(&combined.wire("sampler", "negative", "both", 0).resolve()), BOTH);
}

#[test]
fn the_output_slot_chooses_the_side() {
    let through = |positive, negative| {
        Graph::basic()
            .with("pair", "UnseenPair", json!({"positive": ["good", 0], "negative": ["bad", 0]}))
            .wire("sampler", "positive", "pair", positive)
            .wire("sampler", "negative", "pair", negative)
            .resolve()
    };
    assert_eq!(texts(&through(0, 1)), BOTH);
    assert_eq!(texts(&through(1, 2)), BOTH, "a node may return something else first");
    assert_eq!(texts(&through(1, 0)), [Some("blurry"), Some("a red fox")], "crossed wires are what ran");
}

#[test]
fn combined_texts_are_gathered_once_each() {
    let graph = Graph::basic()
        .with("xl", "CLIPTextEncodeSDXL", json!({"text_g": "a red fox", "text_l": "snow", "clip": ["loader", 1]}))
        .with("all", "ConditioningCombine", json!({"conditioning_1": ["good", 0], "conditioning_2": ["xl", 0]}))
        .wire("sampler", "positive", "all", 0);
    assert_eq!(texts(&graph.resolve())[0], Some("a red fox\nsnow"));
}

#[test]
fn string_nodes_are_evaluated() {
    let cases = [
        ("Unseen Text Box", json!({"Text": "owl"}), "owl"),
        ("ShowText|pysssss", json!({"text": ["a", 0], "text_0": "from an earlier run"}), " Owl"),
        ("StringConcatenate", json!({"string_a": ["a", 0], "string_b": "", "delimiter": ", "}), " Owl, "),
        ("UnseenJoin", json!({"text10": "c", "text2": "b", "text1": "a", "separator": "-"}), "a-b-c"),
        (
            "Text Concatenate",
            json!({"text_a": ["a", 0], "text_b": "", "text_c": "c", "delimiter": "\\n", "clean_whitespace": "true"}),
            "Owl\nc",
        ),
        (
            "StringFunction|pysssss",
            json!({"action": "append", "tidy_tags": "yes", "text_a": "a,", "text_b": "b"}),
            "a, b",
        ),
        ("StringReplace", json!({"string": ["a", 0], "find": "O", "replace": "Fo"}), " Fowl"),
        ("StringTrim", json!({"string": ["a", 0], "mode": "Both"}), "Owl"),
        ("CaseConverter", json!({"string": ["a", 0], "mode": "lowercase"}), " owl"),
        ("JsonExtractString", json!({"json_string": r#"{"bird": "owl"}"#, "key": "bird"}), "owl"),
        ("Text Multiline", json!({"text": "# note\nowl"}), "owl"),
        ("easy stylesSelector", json!({"styles": "fooocus", "positive": ["a", 0], "select_styles": ""}), " Owl"),
        ("ImpactWildcardProcessor", json!({"wildcard_text": "__bird__", "populated_text": "owl", "seed": 1}), "owl"),
        (
            "PromptManagerText",
            json!({"prepend_text": " pre, ", "text": " mid  ", "append_text": " post ", "tags": "x"}),
            "pre,  mid   post",
        ),
    ];
    for (class, inputs, expected) in cases {
        let generation = Graph::basic().constant("a", json!(" Owl")).text_from(class, inputs).resolve();
        assert_eq!(texts(&generation)[0], Some(expected), "{class}");
    }
}

#[test]
fn only_the_chosen_branch_of_a_switch_is_followed() {
    let cases = [
        ("ComfySwitchNode", json!({"switch": ["yes", 0], "on_true": ["good", 0], "on_false": ["bad", 0]}), BOTH[0]),
        ("ImpactConditionalBranch", json!({"cond": false, "tt_value": ["bad", 0], "ff_value": ["good", 0]}), BOTH[0]),
        ("ImpactSwitch", json!({"select": 2, "input1": ["bad", 0], "input2": ["good", 0]}), BOTH[0]),
        ("Any Switch (rgthree)", json!({"any_02": ["good", 0], "any_03": ["bad", 0]}), BOTH[0]),
        ("ComfySwitchNode", json!({"switch": ["coin", 0], "on_true": ["good", 0], "on_false": ["bad", 0]}), None),
        ("UnseenSwitch", json!({"which": "left", "conditioning_a": ["good", 0], "conditioning_b": ["bad", 0]}), None),
    ];
    for (class, inputs, expected) in cases {
        let graph = Graph::basic().constant("yes", json!(true)).with("coin", "RandomBoolean", json!({"seed": 1}));
        let generation = graph.with("switch", class, inputs).wire("sampler", "positive", "switch", 0).resolve();
        assert_eq!(texts(&generation)[0], expected, "{class}");
    }
}

#[test]
fn an_instruction_is_never_shown_as_the_prompt() {
    let cases = [
        ("TextGenerate", json!({"prompt": "describe a fox", "clip": ["loader", 1]})),
        ("OllamaChat", json!({"prompt": "describe a fox"})),
        ("Unseen", json!({"text": "describe a fox", "temperature": 0.7})),
        ("Load Text File", json!({"file_path": "fox.txt"})),
    ];
    for (class, inputs) in cases {
        let generation = Graph::basic().text_from(class, inputs).resolve();
        assert_eq!((generation.positive.status, texts(&generation)), (Status::Unresolved, [None, Some("blurry")]));
        assert_eq!(
            generation.warnings,
            [format!("the positive prompt is made by `{class}` at run time and is not in the file")]
        );
    }
}

#[test]
fn wildcards_make_a_template_even_after_joining() {
    let graph = Graph::basic()
        .with("random", "DPRandomGenerator", json!({"text": "a {red|grey} __animal__", "seed": 1}))
        .text_from("StringConcatenate", json!({"string_a": ["random", 0], "string_b": "snow", "delimiter": ", "}));
    let positive = graph.resolve().positive;
    assert_eq!((positive.status, positive.text), (Status::Unresolved, None));
    assert_eq!(positive.template.as_deref(), Some("a {red|grey} __animal__, snow"));
}

#[test]
fn a_bundle_gives_its_own_value_or_else_its_parents() {
    let cases = [
        ("Context (rgthree)", "base_ctx", "Context (rgthree)", 4),
        ("EditBasicPipe", "basic_pipe", "FromBasicPipe", 3),
    ];
    for (bundle, parent, unpacker, slot) in cases {
        let graph = Graph::basic()
            .encoder("old", "an owl")
            .with("first", bundle, json!({"positive": ["old", 0], "negative": ["bad", 0]}))
            .with("second", bundle, json!({parent: ["first", 0], "positive": ["good", 0]}))
            .with("third", unpacker, json!({parent: ["second", 0]}))
            .wire("sampler", "positive", "third", slot)
            .wire("sampler", "negative", "third", slot + 1);
        assert_eq!(texts(&graph.resolve()), BOTH, "{bundle}");
    }
}

fn manager(text: &str, prepend: &str) -> Value {
    json!({"text": text, "prepend_text": prepend, "append_text": "", "clip": ["loader", 1]})
}

#[test]
fn texts_that_the_python_prompt_manager_overwrote_come_from_the_workflow() {
    let damaged = Graph::basic().with("good", "PromptManager", manager("photo, a fox", "photo,")).with(
        "bad",
        "PromptManager",
        manager("photo, a fox", ""),
    );
    let workflow = json!({"nodes": [
        {"id": "good", "type": "PromptManager", "widgets_values": ["a fox"]},
        {"id": "bad", "type": "PromptManager", "widgets_values": ["blurry"]},
    ]});
    let file = png(&[text("prompt", &damaged.bytes()), text("workflow", workflow.to_string().as_bytes())], &[]);
    assert_eq!(texts(&read(&file).generation), [Some("photo, a fox"), Some("blurry")]);
    assert_eq!(texts(&damaged.resolve()), [None, None], "without the workflow, neither side is known");
}

#[test]
fn a_lone_manager_does_not_double_its_prepend() {
    for stored in ["a fox", "photo, a fox"] {
        let generation = Graph::basic().with("good", "PromptManager", manager(stored, "photo,")).resolve();
        assert_eq!(texts(&generation)[0], Some("photo, a fox"));
    }
}

#[test]
fn a_manager_pair_gives_each_side_on_its_slot() {
    let graph = Graph::basic().with("good", "PromptManagerPair", manager("a fox", "photo,")).set(
        "good",
        "negative_text",
        json!("dull"),
    );
    assert_eq!(texts(&graph.wire("sampler", "negative", "good", 1).resolve()), [Some("photo, a fox"), Some("dull")]);
}

#[test]
fn active_trigger_words_come_before_the_text() {
    let words = json!([{"text": "ink", "active": true}, {"text": "oil", "active": false}]);
    let graph = Graph::basic()
        .with("words", "TriggerWord Toggle (LoraManager)", json!({"toggle_trigger_words": {"__value__": words}}))
        .with("good", "Prompt (LoraManager)", json!({"text": "a fox", "trigger_words1": ["words", 0]}));
    assert_eq!(texts(&graph.resolve())[0], Some("ink, a fox"));
}
