//! Files with several records, documents in envelopes, and the companions of videos.

use promptarium_media::metadata::{self, Damage, Generation, Origin, Reader, Seed, Status};
use serde_json::{Value, json};

use super::fixtures::{GIF, Graph, read, texts};
use super::generators::{settings, with_strings};

fn with_parameters(graph: &Graph, parameters: &str) -> Generation {
    with_strings(&[("parameters", parameters), ("prompt", &graph.0.to_string())]).generation
}

fn written(prompt: &str, seed: u64) -> String {
    format!("{prompt}\nNegative prompt: ugly\nSteps: 20, Sampler: DDIM, CFG scale: 9, Seed: {seed}, Model: other")
}

fn workflow() -> Value {
    let input = |name, link| json!({"name": name, "link": link});
    json!({"last_node_id": 3, "links": [[1, 1, 0, 2, 0, "CONDITIONING"], [2, 2, 0, 3, 0, "LATENT"]], "nodes": [
        {"id": 1, "type": "CLIPTextEncode", "widgets_values": ["a heron"]},
        {"id": 2, "type": "KSampler", "inputs": [input("positive", 1), input("model", 0)],
            "widgets_values": [5, "fixed", 20, 4.5, "euler", "normal", 1]},
        {"id": 3, "type": "SaveLatent", "inputs": [input("samples", 2)], "widgets_values": ["heron"]},
    ]})
}

#[test]
fn the_graph_outranks_the_parameters() {
    assert_eq!(with_parameters(&Graph::basic(), &written("an owl", 8)), Graph::basic().resolve());
}

#[test]
fn the_parameters_outrank_the_workflow_unless_they_are_placeholders() {
    let beside = |parameters: &str| with_strings(&[("workflow", &workflow().to_string()), ("parameters", parameters)]);
    let metadata = beside(&written("an owl", 8));
    assert_eq!(settings(&metadata.generation), "comfyui | 8 | 20 | 9 | DDIM | - | other");
    assert_eq!((metadata.graph, metadata.node_types.len()), (None, 3));
    let positive = beside(&written("unknown", 0)).generation.positive;
    assert_eq!((positive.text.as_deref(), positive.source), (Some("a heron"), Some(Origin::Workflow)));
}

#[test]
fn the_parameters_give_a_prompt_made_at_run_time() {
    let wildcards = Graph::basic().text_from("DPRandomGenerator", json!({"text": "a __pet__", "seed": 1}));
    let language_model = Graph::basic().text_from("OllamaGenerate", json!({"prompt": "a __pet__", "model": "x"}));
    for graph in [wildcards, language_model] {
        let generation = with_parameters(&graph, &written("a cat", 7));
        assert_eq!(texts(&generation), [Some("a cat"), Some("blurry")]);
        assert_eq!((generation.positive.source, generation.cfg), (Some(Origin::Parameters), Some(4.5)));
        assert!(generation.warnings.is_empty(), "{:?}", generation.warnings);
        for (prompt, seed) in [("a __pet__", 7), ("unknown", 0), ("", 7)] {
            assert_eq!(with_parameters(&graph, &written(prompt, seed)).positive, graph.resolve().positive);
        }
    }
}

#[test]
fn the_parameters_give_a_setting_unless_they_contradict_the_graph() {
    let graph = Graph::basic().wire("sampler", "cfg", "missing", 0);
    let generation = with_parameters(&graph, &written("a red fox", 7));
    assert_eq!((generation.cfg, generation.evidence.cfg.source), (Some(9.0), Some(Origin::Parameters)));
    assert_eq!(with_parameters(&graph, &written("a red fox", 8)).cfg, None);
}

#[test]
fn the_parameters_add_no_negative_or_cfg_to_a_sampler_that_has_none() {
    let mut graph = Graph::basic();
    graph.0["sampler"]["inputs"].as_object_mut().unwrap().retain(|name, _| name != "negative" && name != "cfg");
    let generation = with_parameters(&graph, &written("a red fox", 7));
    assert_eq!((texts(&generation), generation.cfg), ([Some("a red fox"), None], None));
}

#[test]
fn parameters_that_equal_one_rival_settle_the_matter() {
    let graph = Graph::basic().encoder("owl", "an owl").sampler("other", "owl", "empty", 9).saver("b", "other", "b");
    let generation = with_parameters(&graph, &written("an owl", 9));
    assert_eq!((texts(&generation)[0], generation.seed), (Some("an owl"), Some(Seed(9))));
    assert!(generation.rivals.is_empty());
    assert_eq!(with_parameters(&graph, &written("a cat", 9)).positive.status, Status::Ambiguous);
}

#[test]
fn a_civitai_graph_that_only_upscales_gives_the_original_prompt() {
    let mut graph = Graph(json!({})).with("load", "LoadImage", json!({"image": "x.png"})).saver("save", "load", "x");
    graph.0["extraMetadata"] = json!({"prompt": "a fox", "negativePrompt": "blurry", "cfgScale": 5}).to_string().into();
    let generation = with_strings(&[("comment", &graph.0.to_string())]).generation;
    assert_eq!((texts(&generation), generation.cfg), ([Some("a fox"), Some("blurry")], Some(5.0)));
}

#[test]
fn documents_come_out_of_their_envelopes_byte_for_byte() {
    let graph = format!("{:#}", Graph::basic().0).replace("1.0", "NaN");
    let workflow = format!("{:#}", workflow());
    let quoted = |text: &str| Value::from(text).to_string();
    let both = format!(r#"{{"prompt": {}, "workflow": {workflow}}}"#, quoted(&graph));
    let request = format!(r#"{{"prompt": {graph}, "extra_data": {{"extra_pnginfo": {{"workflow": {workflow}}}}}}}"#);
    let files: [&[(&str, &str)]; 5] = [
        &[("comment", &both)],
        &[("description", &quoted(&both))],
        &[("prompt", &request)],
        &[("prompt", &quoted(&graph)), ("workflow", &quoted(&workflow))],
        &[("comment", &workflow), ("comment", &graph)],
    ];
    for strings in files {
        let metadata = with_strings(strings);
        assert_eq!(texts(&metadata.generation)[0], Some("a red fox"));
        assert_eq!(metadata.graph.as_deref(), Some(graph.as_bytes()));
        assert_eq!(metadata.workflow.as_deref(), Some(workflow.as_bytes()));
    }
}

#[test]
fn a_bare_json_file_is_a_graph_or_a_workflow_or_not_media() {
    assert_eq!(read(&Graph::basic().bytes()).graph, Some(Graph::basic().bytes()));
    let workflow = workflow().to_string();
    assert_eq!(texts(&read(workflow.as_bytes()).generation)[0], Some("a heron"));
    let cut = read(&workflow.as_bytes()[..workflow.len() - 1]).generation;
    assert!(cut.warnings[0].contains("is not valid JSON"), "{:?}", cut.warnings);
    assert_eq!(read(br#"{"error": "not found"}"#).damage, Some(Damage::NotMedia));
}

#[test]
fn a_broken_graph_gives_way_to_the_workflow_with_a_warning() {
    let generation = with_strings(&[("prompt", "{\"1\": {"), ("workflow", &workflow().to_string())]).generation;
    assert_eq!(texts(&generation)[0], Some("a heron"));
    assert!(generation.warnings.iter().any(|warning| warning.starts_with("the graph cannot be read")));
}

#[test]
fn a_video_takes_the_graph_of_a_companion_that_saves_videos() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = json!({"filename_prefix": "clip", "images": ["save-pixels", 0]});
    std::fs::write(folder.path().join("clip_1.png"), Graph::basic().with("save", "VHS_VideoCombine", inputs).png())
        .unwrap();
    std::fs::write(folder.path().join("still_1.png"), Graph::basic().png()).unwrap();
    let mp4 = b"\0\0\0\x10ftypisom\0\0\0\0";
    let cases: [(_, &[u8], _); 5] = [
        ("clip_1.mp4", mp4, Some("a red fox")),
        ("clip_1-audio.mp4", mp4, Some("a red fox")),
        ("clip_1.gif", GIF, Some("a red fox")),
        ("still_1.mp4", mp4, None),
        ("alone.mp4", mp4, None),
    ];
    for (name, bytes, expected) in cases {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let metadata = metadata::read(&path).unwrap();
        assert_eq!(
            (texts(&metadata.generation)[0], metadata.graph.is_some()),
            (expected, expected.is_some()),
            "{name}"
        );

        let upload = std::fs::File::open(&path).unwrap();
        assert_eq!(Reader::default().read_alone(&upload, bytes.len() as u64, path.as_os_str()).unwrap().graph, None);
    }
}
