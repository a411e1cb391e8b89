//! Samplers, settings, models and LoRAs in nodes that no table lists.

use promptarium_media::metadata::{Generation, Seed, Status};
use serde_json::{Value, json};

use super::fixtures::*;

fn settings() -> Value {
    json!({"seed": 3, "steps": 12, "cfg": 2.5, "sampler_name": "heun", "scheduler": "beta"})
}

fn assert_has_settings(found: &Generation) {
    assert_eq!((found.seed, found.steps, found.cfg), (Some(Seed(3)), Some(12), Some(2.5)));
    assert_eq!([found.sampler.as_deref(), found.scheduler.as_deref()], [Some("heun"), Some("beta")]);
    assert_eq!(found.positive.text.as_deref(), Some("a red fox"));
}

fn wired_from(input: &str, class: &str, inputs: Value) -> Graph {
    Graph::basic().with("source", class, inputs).wire("sampler", input, "source", 0)
}

fn bare_sampler(class: &str) -> Graph {
    let wires =
        json!({"model": ["loader", 0], "positive": ["good", 0], "negative": ["bad", 0], "latent": ["empty", 0]});
    Graph::basic().with("sampler", class, wires)
}

#[test]
fn settings_may_arrive_together_on_a_wire_of_any_name() {
    let graph = bare_sampler("Painter").with("recipe", "Recipe", settings());
    assert_has_settings(&graph.clone().wire("sampler", "how", "recipe", 0).resolve());
    assert_eq!(graph.wire("sampler", "hires_recipe", "recipe", 0).resolve().steps, None);
}

#[test]
fn a_sampler_with_built_in_settings_still_has_prompts() {
    let found = bare_sampler("OneClickSampler").resolve();
    assert_eq!((texts(&found), found.steps), ([Some("a red fox"), Some("blurry")], None));
}

#[test]
fn the_names_of_settings_and_bundles_may_be_in_any_case() {
    let pipe = json!({"model": ["loader", 0], "positive": ["good", 0], "negative": ["bad", 0]});
    let own = json!({
        "Seed": 3, "Total Steps": 12, "CFG": 2.5, "Sampler": "heun", "Scheduler": "beta", "MY_PIPE": ["pipe", 0],
    });
    let found = Graph::basic().with("pipe", "Pack", pipe).with("sampler", "Painter", own).resolve();
    assert_has_settings(&found);
    assert_eq!(found.model.as_deref(), Some("base.safetensors"));
}

#[test]
fn a_node_that_only_packs_a_samplers_inputs_is_no_pass() {
    let mut graph = Graph::basic()
        .with("pack", "BigPipeIn", settings())
        .wire("pack", "model", "loader", 0)
        .wire("pack", "latent", "empty", 0)
        .set("pack", "negative_prompt", json!("blurry"))
        .set("pack", "positive_prompt", json!("a red fox"))
        .with("unpack", "BigPipeOut", json!({"big_pipe": ["pack", 0]}));
    for (slot, name) in (1..).zip(["seed", "steps", "cfg", "sampler_name", "scheduler"]) {
        graph = graph.wire("sampler", name, "unpack", slot);
    }
    let found = graph.resolve();
    assert_has_settings(&found);
    assert_eq!(found.passes.len(), 1);
}

#[test]
fn the_workflow_tells_which_of_two_numbers_an_output_gives() {
    let graph = wired_from("steps", "Panel", json!({"steps": 30, "hires_steps": 9, "cfg": 2}));
    let workflow = json!({"nodes": [{"id": "source", "type": "Panel", "outputs": [{"name": "HIRES_STEPS"}]}]});
    let chunks = [text("prompt", &graph.bytes()), text("workflow", workflow.to_string().as_bytes())];
    assert_eq!(read(&png(&chunks, &[])).generation.steps, Some(9));
}

#[test]
fn a_slider_or_a_seed_box_gives_its_value_unless_it_may_change_it() {
    let slider = json!({"amount": 12, "min_value": 1, "max_value": 50, "step": 1});
    assert_eq!(wired_from("steps", "IntSlider", slider).resolve().steps, Some(12));
    assert_eq!(wired_from("steps", "IntScale", json!({"amount": 12, "by": 2})).resolve().steps, None);
    let seed = |mode| wired_from("seed", "SeedBox", json!({"seed": 3, "mode": mode})).resolve().seed;
    assert_eq!([seed("fixed"), seed("randomize")], [Some(Seed(3)), None]);
}

#[test]
fn typed_sigmas_give_the_steps() {
    let graph = bare_sampler("SamplerCustom").with("list", "ManualSigmas", json!({"sigmas": "1.0, 0.7, 0.2, 0"}));
    assert_eq!(graph.wire("sampler", "sigmas", "list", 0).resolve().steps, Some(3));
}

#[test]
fn a_model_is_told_by_its_file_where_only_one_fits() {
    let model = |inputs| Graph::basic().with("loader", "Opener", inputs).resolve().model;
    assert_eq!(model(json!({"weights": "a.gguf", "vae_file": "v.safetensors"})).as_deref(), Some("a.gguf"));
    assert_eq!(model(json!({"first": "a.gguf", "second": "b.gguf"})), None);
    let picked = |is_random| {
        let picker = json!({"choice": "a.ckpt", "show": true, "random_model": is_random});
        Graph::basic().with("picker", "Gallery", picker).wire("loader", "ckpt_name", "picker", 0).resolve().model
    };
    assert_eq!([picked(false), picked(true)], [Some("a.ckpt".into()), None]);
}

#[test]
fn loras_are_found_under_other_names_and_in_json_text() {
    let list = json!([
        {"name": "ink.pt", "weight": 0.5, "enabled": true}, {"name": "off.pt", "weight": 1, "enabled": false},
    ]);
    for inputs in [
        json!({"stack_data": list.to_string()}),
        json!({"file": "ink.pt", "strength": 0.5}),
        json!({"LoRA_1": "ink.pt", "LoRA_1_scale": 0.5, "LoRA_2": "off.pt", "use_lora_2": false}),
        json!({"style_lora_name": "ink.pt", "style_lora_strength": 0.5, "face_lora": "off.pt", "face_lora_on": false}),
    ] {
        let found = wired_from("model", "FancyLoras", inputs.clone()).wire("source", "model", "loader", 0).resolve();
        let loras: Vec<_> = found.loras.iter().map(|lora| (&*lora.name, lora.strength)).collect();
        assert_eq!(loras, [("ink.pt", Some(0.5))], "{inputs}");
    }
}

#[test]
fn loras_that_a_schedule_picks_from_are_unresolved() {
    let inputs = json!({"model": ["loader", 0], "lora_list": ["list", 0], "schedule": "0, ink"});
    let graph = wired_from("model", "ScheduledLoras", inputs).with("list", "LoraList", json!({"lora_name1": "ink"}));
    let found = graph.resolve();
    assert_eq!((found.loras.len(), found.evidence.loras.status), (0, Status::Unresolved));
}

#[test]
fn an_output_of_an_unknown_class_counts_unless_a_saver_wrote_the_file() {
    let graph = Graph::basic()
        .with("save", "Compare", json!({"image_a": ["save-pixels", 0]}))
        .with("photo", "LoadImage", json!({"image": "photo.png"}))
        .with("other", "PreviewImage", json!({"images": ["photo", 0]}));
    assert_eq!(graph.resolve().steps, Some(20));
    let writer = json!({"images": ["photo", 0], "filename": "copy"});
    assert_eq!(graph.with("other", "ToDisk", writer).resolve().positive.status, Status::Absent);
}

#[test]
fn a_cascade_begins_at_its_first_stage() {
    let graph = Graph::basic()
        .sampler("first", "good", "empty", 3)
        .with(
            "staged",
            "StableCascade_StageB_Conditioning",
            json!({"conditioning": ["good", 0], "stage_c": ["first", 0]}),
        )
        .wire("sampler", "positive", "staged", 0);
    assert_eq!(graph.resolve().seed, Some(Seed(3)));
}

#[test]
fn whole_numbers_may_be_written_with_a_fraction() {
    let switch = json!({"select": 2.0, "input1": ["bad", 0.0], "input2": ["good", 0.0]});
    assert_eq!(texts(&wired_from("positive", "ImpactSwitch", switch).resolve())[0], Some("a red fox"));
}

#[test]
fn tags_that_a_saver_appends_are_not_part_of_the_prompt() {
    let graph = Graph::basic().text_from("ViewResult", json!({"any": ["writer", 0], "output": "a grey owl"})).with(
        "writer",
        "AskLLM",
        json!({"prompt": "describe a bird"}),
    );
    let written = b"a grey owl <lora:ink:1> <lora:wash:1>\nSteps: 20, Seed: 7, CFG scale: 4.5";
    let found = read(&png(&[text("parameters", written), text("prompt", &graph.bytes())], &[])).generation;
    assert_eq!(found.positive.text.as_deref(), Some("a grey owl"));
}
