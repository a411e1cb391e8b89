//! Nodes of packs that no table knows.

use promptarium_media::metadata::{Seed, Status};
use serde_json::{Value, json};

use super::editor::{BAD, GOOD, LOADER, SAMPLER, SAVE, Workflow};
use crate::metadata::fixtures::texts;

const FOX: &str = "a red fox in deep snow";
const FAULTS: &str = "blurry, low quality";
const INSTRUCTION: &str = "You are an assistant that writes prompts";
const BOTH: [Option<&str>; 2] = [Some(FOX), Some(FAULTS)];

/// One encoder for both sides.
fn pair(values: Value) -> Workflow {
    Workflow::basic()
        .node(10, "Novel", &["CONDITIONING"; 2], values)
        .output_names(10, &["COND+", "COND-"])
        .wire((LOADER, 1), 10, "clip", "CLIP")
        .wire((10, 0), SAMPLER, "positive", "CONDITIONING")
        .wire((10, 1), SAMPLER, "negative", "CONDITIONING")
}

/// A loader, an encoder and a sampler with types of their own.
fn wrapper(prompts: Value, settings: Value) -> Workflow {
    Workflow::empty()
        .node(LOADER, "NovelLoader", &["NOVELMODEL"], json!(["maker/novel-2", "fp16"]))
        .node(GOOD, "NovelEncode", &["NOVEL_EMBEDS"], prompts)
        .node(SAMPLER, "NovelRun", &["LATENT"], settings)
        .wire((LOADER, 0), SAMPLER, "novel", "NOVELMODEL")
        .wire((GOOD, 0), SAMPLER, "novel_embeds", "NOVEL_EMBEDS")
        .node(SAVE, "SaveImage", &[], json!(["ComfyUI"]))
        .wire((SAMPLER, 0), SAVE, "images", "IMAGE")
}

fn alone(class: &str, values: Value) -> Workflow {
    let saver = Workflow::empty().node(SAVE, "SaveImage", &[], json!(["ComfyUI"]));
    saver.node(10, class, &["IMAGE"], values).wire((10, 0), SAVE, "images", "IMAGE")
}

#[test]
fn an_encoder_may_take_a_model_of_its_own() {
    let workflow = Workflow::basic()
        .node(10, "Novel", &["CONDITIONING"], json!(["雪地里的一只红狐狸", 1024]))
        .wire((LOADER, 1), 10, "glm_model", "GLMMODEL")
        .wire((10, 0), SAMPLER, "positive", "CONDITIONING");
    assert_eq!(workflow.positive().as_deref(), Some("雪地里的一只红狐狸"));
}

#[test]
fn an_encoder_for_several_models_has_a_text_for_each() {
    let workflow = Workflow::basic().set(GOOD, "type", json!("NovelFlux")).values(GOOD, json!(["fox", FOX, 3.5]));
    assert_eq!(workflow.positive(), Some(format!("fox\n{FOX}")));
    assert_eq!(workflow.values(GOOD, json!([FOX, FAULTS])).positive(), None);
}

#[test]
fn an_encoder_of_both_sides_has_the_positive_first() {
    for values in [json!([FOX, FAULTS]), json!(["a.safetensors", "Baked VAE", INSTRUCTION, FOX, FAULTS, "mean"])] {
        assert_eq!(texts(&pair(values).resolve()), BOTH);
    }
    assert_eq!(texts(&pair(json!(["", FAULTS])).resolve()), [Some(""), Some(FAULTS)]);
    assert_eq!(texts(&pair(json!([FOX])).resolve()), [Some(FOX), None]);
}

#[test]
fn faults_instructions_and_one_of_many_texts_are_never_the_positive() {
    for values in [json!([FAULTS, FOX]), json!([FAULTS]), json!([INSTRUCTION]), json!([FOX, FOX, FAULTS])] {
        assert_eq!(pair(values).resolve().positive.status, Status::Unresolved);
    }
}

#[test]
fn a_wired_side_wins_over_its_stale_text() {
    let workflow =
        pair(json!(["an old text of no use", FAULTS])).node(11, "PrimitiveString", &["STRING"], json!([FOX]));
    assert_eq!(texts(&workflow.wire((11, 0), 10, "pos", "STRING").resolve()), BOTH);
}

#[test]
fn a_choice_on_a_node_that_passes_both_sides_on_is_no_text() {
    let workflow = pair(json!([1, "object removal"])).wire((GOOD, 0), 10, "positive", "CONDITIONING");
    let found = workflow.wire((BAD, 0), 10, "negative", "CONDITIONING").resolve();
    assert_eq!(texts(&found), [Some("a red fox"), Some("blurry")]);
}

#[test]
fn a_wrapper_is_read_by_the_types_of_its_sockets() {
    let found = wrapper(json!([FOX, FAULTS, 1]), json!([768, 768, 7, "fixed", 25, 5, "EulerScheduler"])).resolve();
    assert_eq!((texts(&found), found.seed, found.steps, found.cfg), (BOTH, Some(Seed(7)), Some(25), Some(5.0)));
    assert_eq!((found.model.as_deref(), found.scheduler.as_deref()), (Some("maker/novel-2"), Some("EulerScheduler")));
}

#[test]
fn steps_and_scale_are_found_beside_a_seed_or_a_name() {
    for (values, steps, cfg) in [
        (json!([25, 6, 7, "fixed"]), Some(25), Some(6.0)),
        (json!([7, "fixed", 6.5, 25, "euler"]), Some(25), Some(6.5)),
        (json!([123_456_789, 25, 6, "euler"]), Some(25), Some(6.0)),
        (json!(["euler", "karras", 25, 6, 1]), Some(25), Some(6.0)),
        (json!([848, 480, 49, 30, 6, 9, 7, "fixed"]), Some(30), Some(6.0)),
        (json!([7, "fixed", 25, 1, 3.5]), Some(25), None),
        (json!([30, true, 7, "fixed", 9, 5, 6]), None, None),
    ] {
        let found = wrapper(json!([FOX]), values.clone()).resolve();
        assert_eq!((found.steps, found.cfg), (steps, cfg), "{values}");
    }
}

#[test]
fn a_node_that_makes_a_picture_from_a_seed_and_a_sentence_has_a_prompt() {
    let found = alone("Novel", json!([FOX, FAULTS, "16:9", 7, "fixed"])).resolve();
    assert_eq!((texts(&found), found.seed), (BOTH, Some(Seed(7))));
}

#[test]
fn text_that_is_drawn_or_searched_for_is_no_prompt() {
    for (class, values) in [
        ("Novel", json!([FOX, 0.5])),
        ("Novel", json!([FOX, "serif.ttf", 7, "fixed"])),
        ("NovelSegment", json!([FOX, 7, "fixed"])),
    ] {
        assert_eq!(alone(class, values).positive(), None, "{class}");
    }
}

#[test]
fn a_box_of_prompts_gives_a_text_on_each_output() {
    let with = |values| {
        Workflow::basic()
            .node(10, "Novel", &["LATENT", "STRING", "STRING"], values)
            .output_names(10, &["samples", "positive", "negative"])
            .wire((10, 1), GOOD, "text", "STRING")
            .wire((10, 2), BAD, "text", "STRING")
    };
    assert_eq!(texts(&with(json!([FOX, FAULTS, "1:1 (square)"])).resolve()), BOTH);
    assert_eq!(with(json!([FOX, FAULTS, "watercolour"])).positive(), None);
    assert_eq!(with(json!(["a {red|grey} fox", FAULTS])).positive(), None);
}

#[test]
fn a_joining_node_is_read_if_its_only_value_is_a_separator() {
    let with = |value| {
        Workflow::basic()
            .node(10, "Novel", &["STRING"], json!([FOX]))
            .node(11, "NovelConcat", &["STRING"], json!(["", "", value]))
            .wire((10, 0), 11, "text1", "STRING")
            .wire((10, 0), 11, "text2", "STRING")
            .wire((11, 0), GOOD, "text", "STRING")
    };
    assert_eq!([with(", ").positive(), with("after").positive()], [Some(format!("{FOX}, {FOX}")), None]);
}

#[test]
fn regions_are_gathered_under_any_name() {
    let workflow = Workflow::basic()
        .encoder(10, "an owl")
        .node(11, "NovelRegions", &["CONDITIONING"], json!([1, "constant"]))
        .wire((GOOD, 0), 11, "inside", "CONDITIONING")
        .wire((10, 0), 11, "outside", "CONDITIONING")
        .wire((11, 0), SAMPLER, "positive", "CONDITIONING");
    assert_eq!(workflow.positive().as_deref(), Some("a red fox\nan owl"));
}

#[test]
fn a_schedule_keeps_its_keyframes_between_wired_texts() {
    let workflow = Workflow::basic()
        .set(GOOD, "type", json!("ADE_PromptScheduling"))
        .values(GOOD, json!(["0 = \"snow\"", "stale", "", false, "lerp"]))
        .node(10, "PrimitiveNode", &["STRING"], json!(["a fox"]))
        .wire((10, 0), GOOD, "prepend_text", "STRING");
    assert_eq!(workflow.positive().as_deref(), Some("a fox\n0 = \"snow\""));
}

#[test]
fn copies_of_get_and_set_nodes_join_by_name() {
    let workflow = Workflow::basic()
        .node(10, "SetNode_x", &["*"], json!(["good"]))
        .node(11, "GetNode_x", &["CONDITIONING"], json!(["good"]))
        .wire((GOOD, 0), 10, "value", "*")
        .wire((11, 0), SAMPLER, "positive", "CONDITIONING");
    assert_eq!(workflow.positive().as_deref(), Some("a red fox"));
}

#[test]
fn links_hold_where_their_numbers_are_written_as_floats() {
    let mut workflow = Workflow::basic();
    for link in workflow.0["links"].as_array_mut().unwrap() {
        link.as_array_mut().unwrap()[..5].iter_mut().for_each(|number| *number = json!(number.as_f64()));
    }
    assert_eq!(texts(&workflow.resolve()), [Some("a red fox"), Some("blurry")]);
}

#[test]
fn a_wired_text_is_not_the_whole_beside_one_that_has_no_name() {
    let workflow = Workflow::basic()
        .set(GOOD, "type", json!("Novel"))
        .node(10, "PrimitiveString", &["STRING"], json!(["a fox"]))
        .wire((10, 0), GOOD, "text", "STRING");
    assert_eq!(workflow.clone().values(GOOD, json!([FOX, 1])).positive().as_deref(), Some("a fox"));
    assert_eq!(workflow.values(GOOD, json!([FOX, FOX])).positive(), None);
    let workflow = pair(json!([FOX, FAULTS, ""])).node(11, "PrimitiveString", &["STRING"], json!(["photo"]));
    assert_eq!(workflow.wire((11, 0), 10, "prepend_positive", "STRING").positive(), None);
}

#[test]
fn an_encoder_with_both_sides_wired_may_display_its_texts() {
    let workflow = pair(json!([FOX, FOX, FOX]))
        .node(11, "PrimitiveString", &["STRING"], json!([FOX]))
        .node(12, "PrimitiveString", &["STRING"], json!([FAULTS]))
        .wire((11, 0), 10, "pos", "STRING")
        .wire((12, 0), 10, "neg", "STRING");
    assert_eq!(texts(&workflow.resolve()), BOTH);
}

#[test]
fn common_choices_and_the_flags_of_a_text_box_are_looked_past() {
    let workflow = Workflow::basic().set(GOOD, "type", json!("Novel")).values(GOOD, json!(["bf16", FOX]));
    assert_eq!(workflow.positive().as_deref(), Some(FOX));
    let workflow = Workflow::basic().node(10, "NovelMultiline", &["STRING"], json!([FOX, true, ""]));
    assert_eq!(workflow.wire((10, 0), GOOD, "text", "STRING").positive().as_deref(), Some(FOX));
}

#[test]
fn a_hosted_model_is_known_by_its_family() {
    assert_eq!(alone("NovelApi", json!(["flux-pro", FOX])).resolve().model.as_deref(), Some("flux-pro"));
}

#[test]
fn a_stack_of_loras_is_listed_unless_a_switch_or_a_count_may_hide_some() {
    let count = |values| {
        let workflow = Workflow::basic().node(10, "NovelLoras", &["MODEL"], values);
        workflow.wire((LOADER, 0), 10, "model", "MODEL").wire((10, 0), SAMPLER, "model", "MODEL").resolve().loras.len()
    };
    let stacks = [json!(["a.pt", 1, "b.pt", 1]), json!(["a.pt", true, "b.pt", false]), json!([1, "a.pt", "b.pt"])];
    assert_eq!(stacks.map(count), [2, 0, 0]);
}
