//! Reading the entries of a host's history.

use promptarium_db_core::history::{Capture, Outcome, Provenance, Reason, RunPrompt};
use promptarium_jobs::{RunReport, read_history_entry};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SECRET: &str = "sk-not-for-the-library";

fn event(name: &str, mut data: Value) -> Value {
    (data["prompt_id"], data["timestamp"]) = (json!("job"), json!(1000));
    json!([format!("execution_{name}"), data])
}

fn node(class: &str, inputs: Value) -> Value {
    json!({"class_type": class, "inputs": inputs})
}

fn file(subfolder: &str, name: &str) -> Value {
    json!({"filename": name, "subfolder": subfolder, "type": "output"})
}

/// Node 6 encodes the text of `source`, node 3 samples and node 9 saves.
fn entry(source: Value, outputs: Value) -> Value {
    let sampler = json!({
        "seed": u64::MAX, "steps": 20, "cfg": 7, "sampler_name": "euler", "scheduler": "normal",
        "model": ["4", 0], "positive": ["6", 0], "negative": ["7", 0], "latent_image": ["5", 0],
    });
    let graph = json!({
        "1": source,
        "2": node("PreviewAny", json!({"source": ["1", 0]})),
        "3": node("KSampler", sampler),
        "4": node("CheckpointLoaderSimple", json!({"ckpt_name": "base.safetensors"})),
        "5": node("EmptyLatentImage", json!({"width": 8, "height": 8})),
        "6": node("CLIPTextEncode", json!({"text": ["1", 0], "clip": ["4", 1]})),
        "7": node("CLIPTextEncode", json!({"text": "", "clip": ["4", 1]})),
        "8": node("VAEDecode", json!({"samples": ["3", 0], "vae": ["4", 2]})),
        "9": node("SaveImage", json!({"images": ["8", 0], "filename_prefix": "x"})),
    });
    json!({
        "prompt": [0, "job", graph, {"api_key_comfy_org": SECRET}, ["9", "2"]],
        "outputs": outputs,
        "status": {"messages": [event("start", json!({})), event("success", json!({}))]},
    })
}

fn managed(texts: &[&str], files: usize) -> Value {
    let item = |raw: &&str| {
        let positive = json!({"raw": raw, "final": format!("photo of {raw}"), "prepend": "photo of", "append": ""});
        json!({"version": 1, "positive": positive, "category": "wild", "tags": " a, ,b"})
    };
    let files = Vec::from_iter((0..files).map(|index| file("", &format!("{index}.png"))));
    let outputs = json!({"1": {"promptarium": Vec::from_iter(texts.iter().map(item))}, "9": {"images": files}});
    entry(node("PromptManagerText", json!({"text": ["99", 0]})), outputs)
}

fn read(entry: &Value) -> RunReport {
    read_history_entry("job", &entry.to_string())
}

fn texts(prompt: &RunPrompt) -> [Option<&str>; 2] {
    [&prompt.raw, &prompt.effective].map(|text| text.as_ref().map(|text| text.text.as_str()))
}

fn prompts_of_files(report: &RunReport) -> Vec<Option<&str>> {
    report.generations.iter().map(|made| made.as_ref()?.positive.text.as_deref()).collect()
}

#[test]
fn the_outcome_comes_from_this_jobs_own_events() {
    let [success, error, interrupted] = ["success", "error", "interrupted"].map(|name| event(name, json!({})));
    for (messages, outcome, reason) in [
        (json!([success, success]), Outcome::Succeeded, None),
        (json!([error]), Outcome::Failed, None),
        (json!([interrupted]), Outcome::Interrupted, None),
        (json!([]), Outcome::Unknown, Some(Reason::MissingTerminal)),
        (json!([["execution_success", {"prompt_id": "other"}]]), Outcome::Unknown, Some(Reason::MissingTerminal)),
        (json!([success, error, success]), Outcome::Unknown, Some(Reason::ConflictingTerminal)),
        (json!([success, ["execution_error"]]), Outcome::Unknown, Some(Reason::InvalidEvidence)),
        (json!("[fine]"), Outcome::Unknown, Some(Reason::InvalidEvidence)),
        (json!(vec![&success; 1025]), Outcome::Unknown, Some(Reason::EvidenceLimit)),
    ] {
        let run = read(&json!({"status": {"messages": messages}})).run;
        assert_eq!((run.outcome, run.reason), (outcome, reason), "{messages}");
    }
}

#[test]
fn a_failure_keeps_its_node_and_type_and_no_secret() {
    let mut failed = managed(&["a fox"], 0);
    let details = json!({
        "node_id": "3", "node_type": "KSampler", "exception_type": "ValueError",
        "exception_message": SECRET, "traceback": [SECRET], "current_inputs": {"key": [SECRET], "odd": "NaN"},
    });
    failed["status"]["messages"][1] = event("error", details);
    let run = read_history_entry("job", &failed.to_string().replace("\"NaN\"", "NaN")).run;
    assert_eq!(run.diagnostics.exception_type.as_deref(), Some("ValueError"));
    assert!(!format!("{run:?}").contains(SECRET));
}

#[test]
fn only_places_inside_the_hosts_folder_are_kept() {
    for (subfolder, name, kept) in [
        ("", "a.png", Some("")),
        ("2026\\may", "a.png", Some("2026/may")),
        ("../x", "a.png", None),
        ("x\\..\\..", "a.png", None),
        ("/etc", "a.png", None),
        ("C:", "a.png", None),
        ("", "../a.png", None),
        ("", "", None),
    ] {
        let run = read(&json!({"outputs": {"9": {"any_list": [true, file(subfolder, name)]}}})).run;
        assert_eq!(run.outputs.unwrap().first().map(|output| output.subfolder.as_str()), kept, "{subfolder} {name}");
        assert_eq!(run.outputs_state, kept.is_none().then_some(Capture::Partial));
    }
}

#[test]
fn a_managers_report_gives_the_typed_and_the_encoded_text() {
    let mut entry = managed(&["a fox"], 2);
    let report = read(&entry);
    let [context] = &report.run.contexts.as_ref().unwrap()[..] else { panic!() };
    assert_eq!(texts(&context.positive), [Some("a fox"), Some("photo of a fox")]);
    assert_eq!(context.positive.effective.as_ref().unwrap().provenance, Provenance::Recorded);
    assert_eq!((texts(&context.negative), context.seed), ([Some(""); 2], Some(u64::MAX)));
    assert_eq!(prompts_of_files(&report), [Some("photo of a fox"); 2]);
    assert_eq!(report.run.saves[0].tags, ["a", "b"]);

    entry["status"]["messages"][0] = event("cached", json!({"nodes": ["1", "2", "9"]}));
    let run = read(&entry).run;
    assert!(run.cached && run.outputs.unwrap()[0].cached);
    assert_eq!((run.saves[0].tags.len(), &run.saves[0].category), (0, &None));
}

#[test]
fn a_manager_is_saved_as_a_prompt_unless_it_is_a_negative_with_no_labels() {
    let mut entry = managed(&["a fox"], 1);
    entry["prompt"][2]["6"]["inputs"]["text"] = json!("an owl");
    assert_eq!(read(&entry).run.saves[0].positive, "a fox");
    entry["prompt"][2]["7"]["inputs"]["text"] = json!(["1", 0]);
    assert_eq!(read(&entry).run.saves[0].tags, ["a", "b"]);
    for label in ["tags", "category"] {
        entry["outputs"]["1"]["promptarium"][0][label] = json!("");
    }
    let run = read(&entry).run;
    assert_eq!((run.saves.len(), texts(&run.contexts.unwrap()[0].negative)[0]), (0, Some("a fox")));
}

#[test]
fn a_file_that_one_run_wrote_twice_is_given_neither_prompt() {
    let mut entry = managed(&["a fox", "an owl"], 2);
    assert_eq!(prompts_of_files(&read(&entry)), [Some("photo of a fox"), Some("photo of an owl")]);
    entry["outputs"]["9"]["images"] = json!([file("", "same.png"), file("", "same.png")]);
    assert_eq!(prompts_of_files(&read(&entry)), [None, None]);
}

#[test]
fn a_queued_manager_is_not_taken_for_one_that_a_saver_overwrote() {
    let report = read(&entry(node("PromptManagerText", json!({"text": "a fox", "prepend_text": "a"})), json!({})));
    assert_eq!(texts(&report.run.contexts.unwrap()[0].positive), [Some("a fox"), Some("a a fox")]);
}

#[test]
fn the_files_of_a_list_run_get_prompts_only_if_their_order_is_certain() {
    let mut entry = managed(&["a fox", "an owl"], 2);
    assert_eq!(read(&entry).run.contexts.unwrap().len(), 2);
    assert_eq!(prompts_of_files(&read(&entry)), [Some("photo of a fox"), Some("photo of an owl")]);
    assert_eq!(prompts_of_files(&read(&managed(&["a fox", "an owl"], 3))), [None; 3]);

    let mut batched = managed(&["a fox", "an owl"], 4);
    batched["prompt"][2]["5"]["inputs"]["batch_size"] = json!(2);
    assert_eq!(prompts_of_files(&read(&batched))[1..3], [Some("photo of a fox"), Some("photo of an owl")]);

    entry["prompt"][2]["10"] = node("ShuffleImages", json!({"images": ["8", 0]}));
    entry["prompt"][2]["9"]["inputs"]["images"] = json!(["10", 0]);
    assert_eq!(prompts_of_files(&read(&entry)), [None; 2]);
}

#[test]
fn a_shown_text_counts_only_where_it_is_the_one_that_was_encoded() {
    let outputs = json!({"2": {"text": ["shown"]}, "9": {"images": [file("", "a.png")]}});
    let writer = node("LLMWriter", json!({"prompt": "write something"}));
    for (source, shown, encoded, expected) in [
        (&writer, "1", "6", Some("shown")),
        (&writer, "4", "6", None),
        (&writer, "1", "1", None),
        (&node("PrimitiveString", json!({"value": "typed"})), "1", "6", Some("typed")),
    ] {
        let mut entry = entry(source.clone(), outputs.clone());
        entry["prompt"][2]["2"]["inputs"]["source"] = json!([shown, 0]);
        entry["prompt"][2]["3"]["inputs"]["positive"] = json!([encoded, 0]);
        if encoded == "1" {
            entry["prompt"][2]["6"].take();
        }
        assert_eq!(prompts_of_files(&read(&entry)), [expected], "{source} {shown} {encoded}");
    }
}

/// Replaces the value that is reached by taking `steps` down the tree.
fn damage(value: &mut Value, steps: &[usize], with: Value) {
    let child = steps.first().and_then(|step| match value {
        Value::Array(items) => Some(step % items.len().max(1)).and_then(|index| items.get_mut(index)),
        Value::Object(members) => Some(step % members.len().max(1)).and_then(|index| members.values_mut().nth(index)),
        _ => None,
    });
    match child {
        Some(child) => damage(child, &steps[1..], with),
        None => *value = with,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_entry_is_read_without_a_panic_or_a_secret(
        changes in prop::collection::vec((prop::collection::vec(0..64usize, 2..8), 0..8usize), 1..6),
        cut in prop::option::weighted(0.1, 0..1000usize),
    ) {
        let odd = [json!(null), json!([]), json!({}), json!(".."), json!(-1), json!(u64::MAX), json!(["3", 0]), json!([[]])];
        let mut entry = managed(&["a fox", "an owl"], 2);
        for (steps, with) in changes {
            damage(&mut entry, &steps, odd[with].clone());
        }
        let text = entry.to_string();
        let RunReport { run, generations } = read_history_entry("job", cut.and_then(|cut| text.get(..cut)).unwrap_or(&text));
        prop_assert_eq!(run.outputs.iter().flatten().count(), generations.len());
        prop_assert_eq!(run.outcome == Outcome::Unknown, run.reason.is_some());
        let stored = format!("{run:?}");
        prop_assert!(!stored.contains(SECRET));
    }
}
