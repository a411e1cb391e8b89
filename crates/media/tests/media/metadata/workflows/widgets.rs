//! Naming the values of widgets.

use promptarium_media::metadata::{Generation, Seed, Status};
use serde_json::json;

use super::editor::{BAD, GOOD, LOADER, SAMPLER, Workflow};
use crate::metadata::fixtures::texts;

fn assert_is_basic(found: &Generation) {
    assert_eq!(texts(found), [Some("a red fox"), Some("blurry")]);
    assert_eq!((found.seed, found.steps, found.cfg), (Some(Seed(7)), Some(20), Some(4.5)));
    let names = [&found.sampler, &found.scheduler, &found.model].map(Option::as_deref);
    assert_eq!(names, [Some("euler"), Some("normal"), Some("base.safetensors")]);
}

fn sampler(class: &str, values: serde_json::Value) -> Workflow {
    Workflow::basic().set(SAMPLER, "type", json!(class)).values(SAMPLER, values)
}

#[test]
fn every_form_of_the_entry_after_a_seed_is_skipped() {
    for control in [json!("fixed"), json!("increment"), json!(null), json!(true), json!(1)] {
        assert_is_basic(&sampler("KSampler", json!([7, control, 20, 4.5, "euler", "normal", 1])).resolve());
    }
    assert_is_basic(&sampler("KSampler", json!([7, 20, 4.5, "euler", "normal", 1])).resolve());
}

#[test]
fn a_seed_keeps_all_of_its_bits() {
    let workflow = sampler("KSampler", json!([u64::MAX, "fixed", 20, 4.5, "euler", "normal", 1]));
    assert_eq!(workflow.resolve().seed, Some(Seed(u64::MAX)));
}

#[test]
fn names_in_the_file_serve_for_any_class() {
    let named = json!({"cfg": 4.5, "scheduler": "normal", "steps": 20, "seed": 7, "sampler_name": "euler"});
    assert_is_basic(&sampler("Novel", named.clone()).resolve());
    assert_is_basic(&sampler("Novel", json!([1, 2, 3])).set(SAMPLER, "widgets_values_named", named).resolve());

    let sockets = [("cfg", "FLOAT"), ("scheduler", "COMBO"), ("seed", "INT"), ("steps", "INT"), ("sampler", "COMBO")];
    let workflow = sampler("Novel", json!([4.5, "normal", 7, "fixed", 20, "euler"]));
    assert_is_basic(&sockets.iter().fold(workflow, |all, (name, kind)| all.open(SAMPLER, name, kind)).resolve());
}

#[test]
fn versions_of_a_class_are_told_apart_by_their_values() {
    let old = json!(["Sample", 7, "fixed", 20, 4.5, "euler", "normal", 1, "auto", "true"]);
    let new = json!([7, null, 20, 4.5, "euler", "normal", 1, "auto", "true"]);
    for values in [old, new] {
        assert_is_basic(&sampler("KSampler (Efficient)", values).resolve());
    }
}

#[test]
fn unknown_classes_are_read_by_the_form_of_their_values() {
    let workflow = sampler("Novel", json!(["fast", 7, "fixed", 20, 4.5, "euler", "normal", 0.3]))
        .set(LOADER, "type", json!("NovelLoader"))
        .values(LOADER, json!(["fp8", "base.safetensors"]))
        .set(BAD, "type", json!("NovelEncoder"))
        .values(BAD, json!([0.5, "blurry"]))
        .node(10, "NovelTextBox", &["STRING"], json!(["a red fox"]))
        .values(GOOD, json!(["stale"]))
        .wire((10, 0), GOOD, "text", "STRING");
    assert_is_basic(&workflow.resolve());
}

#[test]
fn numbers_that_cannot_be_named_are_not_guessed() {
    let found = sampler("Novel", json!([3, 20, 4.5, 9])).resolve();
    assert_eq!((texts(&found)[0], found.seed, found.steps, found.cfg), (Some("a red fox"), None, None, None));
}

#[test]
fn an_unknown_encoder_with_two_strings_needs_a_sentence_first_and_then_a_word() {
    let workflow =
        Workflow::basic().set(GOOD, "type", json!("NovelEncoder")).values(GOOD, json!(["oil", "a fox in snow"]));
    assert_eq!(workflow.resolve().positive.status, Status::Unresolved);
    assert_eq!(workflow.values(GOOD, json!(["a fox in snow", "mean"])).positive().as_deref(), Some("a fox in snow"));
}

#[test]
fn a_node_that_adds_unnamed_text_to_conditioning_leaves_it_unresolved() {
    let workflow = Workflow::basic()
        .node(10, "NovelRegion", &["CONDITIONING"], json!(["left", "a grey owl"]))
        .wire((GOOD, 0), 10, "conditioning", "CONDITIONING")
        .wire((LOADER, 1), 10, "clip", "CLIP")
        .wire((10, 0), SAMPLER, "positive", "CONDITIONING");
    assert_eq!(workflow.resolve().positive.status, Status::Unresolved);
    assert_is_basic(&workflow.values(10, json!([64, 0.5])).resolve());
}

#[test]
fn only_enabled_entries_of_lora_lists_count() {
    let entry = |on, name| json!({"on": on, "lora": name, "strength": 1});
    let power = json!([{}, {"type": "header"}, entry(false, "off.pt"), entry(true, "ink.pt"), ""]);
    let manager = json!(["<lora:other:1>", [{"name": "ink.pt", "strength": 1, "active": true}]]);
    let stack = json!(["simple", 1, "ink.pt", 1, 1, 1, "off.pt", 1, 1, 1]);
    for (class, values) in
        [("Power Lora Loader (rgthree)", power), ("Lora Loader (LoraManager)", manager), ("LoRA Stacker", stack)]
    {
        let workflow = Workflow::basic().node(10, class, &["MODEL"], values);
        let found = workflow.wire((LOADER, 0), 10, "model", "MODEL").wire((10, 0), SAMPLER, "model", "MODEL").resolve();
        assert_eq!(found.loras.iter().map(|lora| &lora.name).collect::<Vec<_>>(), ["ink.pt"], "{class}");
    }
}

#[test]
fn a_prompt_manager_joins_its_three_texts() {
    let values = json!(["fox", "animals", "tag", "query", "a red", "in snow", ""]);
    let workflow = Workflow::basic().set(GOOD, "type", json!("PromptManager")).values(GOOD, values);
    assert_eq!(workflow.positive().as_deref(), Some("a red fox in snow"));
}

#[test]
fn comments_go_and_choices_make_a_template() {
    let positive = |text: &str| Workflow::basic().values(GOOD, json!([text])).resolve().positive;
    assert_eq!(positive("a /* {b|c}\n */fox // owl\n1/2 /* open").text.as_deref(), Some("a fox \n1/2 /* open"));
    assert_eq!(positive(r"a \{b|c\}").status, Status::Resolved);
    let choice = positive("a {red|grey} fox");
    assert_eq!((choice.text, choice.template.as_deref()), (None, Some("a {red|grey} fox")));
}

#[test]
fn a_string_node_keeps_its_slashes() {
    let workflow = Workflow::basic().node(10, "PrimitiveStringMultiline", &["STRING"], json!(["a // b"]));
    assert_eq!(workflow.wire((10, 0), GOOD, "text", "STRING").positive().as_deref(), Some("a // b"));
}

#[test]
fn empty_values_saved_for_sockets_do_not_shift_the_others() {
    let workflow = Workflow::basic()
        .node(10, "PrimitiveString", &["STRING"], json!(["fox"]))
        .node(11, "JoinStrings", &["STRING"], json!(["", "", " and "]))
        .wire((10, 0), 11, "string1", "STRING")
        .wire((10, 0), 11, "string2", "STRING");
    assert_eq!(workflow.wire((11, 0), GOOD, "text", "STRING").positive().as_deref(), Some("fox and fox"));
}

#[test]
fn objects_that_scripts_add_to_the_values_are_looked_past() {
    let workflow = Workflow::basic().values(GOOD, json!([{"version": 1}, "a red fox"]));
    assert_is_basic(&workflow.values(LOADER, json!([{"content": "base.safetensors", "image": null}])).resolve());
}

#[test]
fn a_text_with_a_chosen_style_is_not_passed_off_as_the_prompt() {
    let styled = |style: &str| {
        Workflow::basic()
            .node(10, "easy positive", &["STRING"], json!(["an owl"]))
            .node(11, "easy stylesSelector", &["STRING", "STRING"], json!(["fooocus_styles", "", style]))
            .wire((10, 0), 11, "positive", "STRING")
            .wire((11, 0), GOOD, "text", "STRING")
    };
    assert_eq!([styled("").positive().as_deref(), styled("Watercolor").positive().as_deref()], [Some("an owl"), None]);
}

#[test]
fn an_unknown_custom_sampler_takes_its_settings_from_its_wires() {
    let parts = [
        (10, "RandomNoise", "noise", "NOISE", json!([7, "fixed"])),
        (11, "KSamplerSelect", "sampler", "SAMPLER", json!(["euler"])),
        (12, "BasicScheduler", "sigmas", "SIGMAS", json!(["normal", 20, 1])),
        (13, "CFGGuider", "guider", "GUIDER", json!([4.5])),
    ];
    let mut workflow = sampler("Novel", json!([5, 0.15])).set(SAMPLER, "inputs", json!([]));
    for (id, class, input, kind, values) in parts {
        workflow = workflow.node(id, class, &[kind], values).wire((id, 0), SAMPLER, input, kind);
    }
    let workflow = workflow.wire((LOADER, 0), 13, "model", "MODEL").wire((GOOD, 0), 13, "positive", "CONDITIONING");
    assert_is_basic(&workflow.wire((BAD, 0), 13, "negative", "CONDITIONING").resolve());
}
