//! A1111 text, as its forks and other programs write it.

use promptarium_media::metadata::{Evidence, Generation, Lora, MAX_PROMPT_BYTES, Origin, PromptText, Seed, Status};
use proptest::option::of;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixtures::texts;
use super::generators::{loras, settings, with_strings};

const LINE: &str = "Steps: 20, Sampler: Euler a, CFG scale: 4.5, Seed: 7, Size: 512x768, Model: base";

fn parse(text: &str) -> Generation {
    with_strings(&[("parameters", text)]).generation
}

fn with(prompt: &str, more: &str) -> Generation {
    parse(&format!("{prompt}\n{LINE}, {more}"))
}

#[test]
fn the_prompts_are_whatever_stands_before_the_settings() {
    let cases = [
        ("a fox\n\nin snow\nNegative prompt: blurry\n\nsmall\n", [Some("a fox\n\nin snow"), Some("blurry\n\nsmall")]),
        ("a fox\r\nin snow\r\nNegative prompt: blurry\r\n", [Some("a fox\r\nin snow"), Some("blurry")]),
        ("a fox\n", [Some("a fox"), None]),
        ("a fox\nNegative prompt: \n", [Some("a fox"), Some("")]),
        ("Negative prompt: blurry\n", [None, Some("blurry")]),
        ("", [None, None]),
        (
            "{\"scene\": \"a fox\"}\nSteps: three, Model: tall\n",
            [Some("{\"scene\": \"a fox\"}\nSteps: three, Model: tall"), None],
        ),
        ("a fox, snow Negative prompt: blurry ", [Some("a fox, snow "), Some("blurry")]),
        ("a fox\nNegative prompt: ", [Some("a fox"), Some("")]),
        ("\u{feff}a fox\n", [Some("a fox"), None]),
    ];
    for (prompts, expected) in cases {
        for ending in ["", "\r\n\r\n", "\0", "\nTemplate: a {fox|owl}\nNegative Template: blurry"] {
            let generation = parse(&format!("{prompts}{LINE}{ending}"));
            assert_eq!(texts(&generation), expected, "{prompts:?} {ending:?}");
            assert_eq!(settings(&generation), "a1111 | 7 | 20 | 4.5 | Euler a | - | base");
        }
    }
}

#[test]
fn only_whole_keys_count_in_any_case_and_never_inside_a_value() {
    let generation = parse(
        r#"a fox
Hires steps: 5, Note: "\", Seed: 1, Steps: 2", Hashes: {"a": "}, Seed: 3"}, Flag, Model hash: 1a, steps: 20, CFG Scale: 4, Seed: 7, Model: [XL] base"#,
    );
    assert_eq!(settings(&generation), "a1111 | 7 | 20 | 4 | - | - | [XL] base");
    assert_eq!(generation.evidence.seed, Evidence { status: Status::Resolved, source: Some(Origin::Parameters) });
    assert_eq!(generation.evidence.sampler, Evidence::default());
}

#[test]
fn a_bad_value_loses_only_itself() {
    let generation = parse("a fox\nSteps: 20, Note: \"open, Sampler: Euler, CFG scale: nan, Seed: -1, Model: base");
    assert_eq!(settings(&generation), "a1111 | - | 20 | - | Euler | - | base");
    assert_eq!([generation.evidence.seed.status, generation.evidence.cfg.status], [Status::Unresolved; 2]);

    let long = with(&"x".repeat(MAX_PROMPT_BYTES + 1), "");
    assert_eq!((long.positive.status, long.steps), (Status::Unresolved, Some(20)));
    assert_eq!(long.warnings, ["the positive prompt is longer than 256 KiB"]);
}

#[test]
fn each_fork_is_read_in_its_own_terms() {
    let resources = r#"Civitai resources: [{"type":"checkpoint","modelName":"Base, XL"}]"#;
    let cases = [
        ("Sampler: DPM++ 2M SDE Karras", "a1111 | 7 | 20 | - | DPM++ 2M SDE | Karras | -"),
        ("Sampler: LCM, Schedule type: SGM Uniform", "a1111 | 7 | 20 | - | LCM | SGM Uniform | -"),
        ("Sampler: Euler, App: SD.Next, Sampler sigma: karras", "a1111 | 7 | 20 | - | Euler | karras | -"),
        ("Sampler: euler_sgm_uniform, Version: ComfyUI", "comfyui | 7 | 20 | - | euler | sgm_uniform | -"),
        (
            "Model: , Sampler: euler discrete, Unet: z.gguf, Version: stable-diffusion.cpp",
            "stable-diffusion.cpp | 7 | 20 | - | euler | discrete | z.gguf",
        ),
        (&format!("Sampler: Undefined, {resources}"), "civitai | 7 | 20 | - | - | - | Base, XL"),
    ];
    for (line, expected) in cases {
        assert_eq!(settings(&parse(&format!("a fox\nSteps: 20, Seed: 7, {line}"))), expected);
    }
    let next = with("a fox\nNegative prompt: blurry\nTemplate: a __pet__\nNegative template: x", "App: SD.Next");
    assert_eq!(texts(&next), [Some("a fox"), Some("blurry")]);
    let typed = r#"Raw prompt: "a fox,\nsnow", Raw negative prompt: , Version: Fooocus v2.5.5"#;
    let fooocus = with("cinematic a fox\nNegative prompt: anime", typed);
    assert_eq!((texts(&fooocus), fooocus.generator.as_deref()), ([Some("a fox,\nsnow"), Some("")], Some("fooocus")));
}

#[test]
fn loras_come_from_the_best_list_there_is() {
    let cases = [
        ("<lora:ink:0.8> <lyco:wash> <lora:ink:1>", r#"Lora hashes: "ink: 1a""#, "ink 0.8, wash 1"),
        ("a fox", r#"Lora hashes: "ink: 12, wash: 2b""#, "ink -, wash -"),
        ("a fox", r#"Lora hashes: "ink: 12", Lora weights: "ink: -0.5""#, "ink -0.5"),
        ("a fox", "Lora_0 Model name: ink.safetensors, Lora_0 Strength model: 1.0", "ink.safetensors 1"),
        ("a fox", "AddNet Model 1: ink, AddNet Weight A 1: 0.6", "ink 0.6"),
        ("a fox", r#"Civitai resources: [{"type":"lora","weight":0.6,"modelName":"Ink"},{"type":"embed"}]"#, "Ink 0.6"),
        ("a fox", r#"Hashes: {"model": "1a", "LORA:ink": "2b"}"#, "ink -"),
        ("a fox\nNegative prompt: <lora:ink:1>", "", ""),
    ];
    for (prompt, more, expected) in cases {
        assert_eq!(loras(&with(prompt, more)), expected);
    }
}

#[test]
fn hires_and_adetailer_are_further_passes() {
    let generation = with(
        "a fox",
        "Denoising strength: 0.3, Hires upscale: 2, Hires steps: 10, Hires checkpoint: Use same checkpoint, \
         ADetailer model: face.pt, ADetailer prompt: \"[PROMPT], eyes\", ADetailer denoising strength: 0.4, \
         ADetailer model 2nd: hand.pt, ADetailer steps 2nd: 8",
    );
    let passes = generation.passes.iter();
    let passes: Vec<_> = passes
        .map(|pass| (&*pass.class, pass.positive.text.as_deref().unwrap(), pass.steps.unwrap(), pass.denoise))
        .collect();
    let expected = [
        ("Generation", "a fox", 20, None),
        ("Hires", "a fox", 10, Some(0.3)),
        ("ADetailer", "a fox, eyes", 20, Some(0.4)),
        ("ADetailer 2nd", "a fox", 8, None),
    ];
    assert_eq!(passes, expected);
    assert!(generation.passes.iter().all(|pass| pass.model.as_deref() == Some("base")));
}

#[test]
fn the_defaults_of_an_unwired_save_node_are_not_reported() {
    let generation = parse("unknown\nNegative prompt: unknown\nSteps: 20, Seed: 0, Model: other, Version: ComfyUI");
    assert_eq!(settings(&generation), "comfyui | - | - | - | - | - | -");
    assert_eq!(generation.positive.status, Status::Unresolved);
}

/// Each of these would take hours if the work grew with the square of the length.
#[test]
fn long_repetitive_texts_are_read_in_one_sweep() {
    for piece in ["a: \"", "a: {,", "a: [\n", "\n", ",", "Steps: ", " Negative prompt:", "<lora:", "<lora:a>"] {
        let generation = parse(&format!("x{0}\n{LINE}, {0}", piece.repeat(100_000)));
        assert_eq!(generation.seed, Some(Seed(7)), "{piece:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn copied_settings_parse_back_to_the_same_values(
        prompts in [of("[a-z猫:,\"(){} \n]{0,30}"), of("[a-z猫:,\"(){} \n]{0,30}")],
        (seed, steps, cfg) in (of(any::<u64>()), of(any::<u32>()), of(-1e3..1e3)),
        [sampler, scheduler, model] in [(); 3].map(|()| of("[A-D\"{\\[][A-D,:+\\\\\" \n]{0,9}[A-D\"]")),
        loras in prop::collection::btree_map("[A-D][A-D:/\\\\]{0,9}", of(-2.0..2.0), 0..4),
    ) {
        let [positive, negative] = prompts.map(|text| PromptText { text, ..PromptText::default() });
        let loras = loras.into_iter().map(|(name, strength)| Lora { name, strength }).collect();
        let seed = seed.map(Seed);
        let given = Generation { positive, negative, seed, steps, cfg, sampler, scheduler, model, loras, ..Generation::default() };
        let parsed = parse(&given.to_parameters(Some((512, 768))));
        prop_assert_eq!(texts(&parsed), texts(&given));
        prop_assert_eq!(settings(&Generation { generator: None, ..parsed.clone() }), settings(&given));
        prop_assert_eq!(parsed.loras, given.loras);
    }

    #[test]
    fn no_text_hides_the_settings_that_follow_it(noise in "(Steps: |Negative prompt:|Seed: 1|<lora:|[\"\\\\{}\\[\\],: \r\n]|\\PC){0,40}") {
        prop_assert_eq!(with(&noise, &noise.replace('\n', "")).steps, Some(20));
        prop_assert!(parse(&noise).positive.text.is_none_or(|text| noise.contains(&text)));
    }
}

#[test]
fn non_breaking_spaces_count_as_spaces_outside_the_prompts() {
    let written = "a fox\nNegative prompt: blurry\nSteps: 20, Scheduler type: beta, CFG scale: 5.5, Seed: 7";
    let found = parse(&written.replace(' ', "\u{a0}"));
    assert_eq!(texts(&found), [Some("a\u{a0}fox"), Some("blurry")]);
    assert_eq!((found.cfg, found.scheduler.as_deref()), (Some(5.5), Some("beta")));
}

#[test]
fn the_name_of_the_string_is_not_part_of_the_prompt() {
    assert_eq!(texts(&parse(&format!("parameters: a fox\n{LINE}")))[0], Some("a fox"));
}
