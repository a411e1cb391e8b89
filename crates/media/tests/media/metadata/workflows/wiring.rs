//! Wires, and the nodes that only the editor knows.

use promptarium_media::metadata::{Seed, Status};
use serde_json::json;

use super::editor::{BAD, GOOD, LOADER, SAMPLER, Workflow};
use crate::metadata::fixtures::texts;

const COND: &str = "CONDITIONING";

#[test]
fn a_wire_wins_over_the_value_left_in_its_widget() {
    let found = Workflow::basic()
        .node(10, "PrimitiveNode", &["STRING"], json!(["an owl"]))
        .wire((10, 0), GOOD, "text", "STRING")
        .node(11, "PrimitiveNode", &["INT"], json!([99, "fixed"]))
        .wire((11, 0), SAMPLER, "seed", "INT")
        .resolve();
    assert_eq!((texts(&found)[0], found.seed, found.steps), (Some("an owl"), Some(Seed(99)), Some(20)));
}

#[test]
fn a_wire_from_a_lost_node_does_not_bring_the_stale_value_back() {
    let found = Workflow::basic().wire((99, 0), GOOD, "text", "STRING").resolve();
    assert_eq!(found.positive.status, Status::Unresolved);
}

#[test]
fn a_bypassed_node_passes_each_input_to_the_output_opposite() {
    let found = Workflow::basic()
        .node(10, "Swap", &[COND, COND], json!([]))
        .set(10, "mode", json!(4))
        .wire((GOOD, 0), 10, "negative", COND)
        .wire((BAD, 0), 10, "positive", COND)
        .wire((10, 0), SAMPLER, "positive", COND)
        .wire((10, 1), SAMPLER, "negative", COND)
        .node(11, "LoraLoaderModelOnly", &["MODEL"], json!(["ink.pt", 1]))
        .set(11, "mode", json!(4))
        .wire((LOADER, 1), 11, "clip", "CLIP")
        .wire((LOADER, 0), 11, "model", "MODEL")
        .wire((11, 0), SAMPLER, "model", "MODEL")
        .resolve();
    assert_eq!(texts(&found), [Some("a red fox"), Some("blurry")]);
    assert_eq!((found.model.as_deref(), found.loras.len()), (Some("base.safetensors"), 0));
}

#[test]
fn muted_nodes_and_notes_play_no_part() {
    let workflow = Workflow::basic()
        .node(9, "Note", &[], json!(["a long note on how to use this"]))
        .encoder(10, "an owl")
        .set(10, "mode", json!(2))
        .node(11, "Any Switch (rgthree)", &["*"], json!([]))
        .wire((10, 0), 11, "any_01", COND)
        .wire((GOOD, 0), 11, "any_02", COND)
        .wire((11, 0), SAMPLER, "positive", COND);
    assert_eq!(workflow.positive().as_deref(), Some("a red fox"));
}

#[test]
fn a_circle_of_reroutes_is_unresolved() {
    let workflow = Workflow::basic().node(10, "Reroute", &["*"], json!([])).wire((10, 0), 10, "", "*");
    assert_eq!(workflow.wire((10, 0), SAMPLER, "positive", COND).resolve().positive.status, Status::Unresolved);
}

#[test]
fn a_get_node_continues_at_the_one_set_node_of_its_name() {
    for (set, get) in [("SetNode", "GetNode"), ("easy setNode", "easy getNode")] {
        let with_setter = |workflow: Workflow, id, name: &str, origin: u64| {
            workflow.node(id, set, &["*"], json!([name])).wire((origin, 0), id, COND, COND)
        };
        let workflow =
            Workflow::basic().node(10, get, &[COND], json!(["wanted"])).wire((10, 0), SAMPLER, "positive", COND);
        let workflow = with_setter(with_setter(workflow, 11, "other", BAD), 12, "wanted", GOOD);
        assert_eq!(workflow.positive().as_deref(), Some("a red fox"));
        assert_eq!(with_setter(workflow, 13, "wanted", BAD).resolve().positive.status, Status::Unresolved);
    }
}

/// Both texts are on offer to a sampler with no wires for them.
fn broadcasting(class: &str) -> Workflow {
    let workflow = Workflow::basic().open(SAMPLER, "positive", COND).open(SAMPLER, "negative", COND);
    let send = |all: Workflow, (id, origin): (u64, u64)| {
        all.node(id, class, &[], json!([])).wire((origin, 0), id, "anything", "*")
    };
    [(10, GOOD), (11, BAD)].into_iter().fold(workflow, send)
}

#[test]
fn two_broadcasts_of_equal_rank_decide_nothing() {
    let found = broadcasting("Anything Everywhere").resolve();
    assert_eq!([found.positive.status, found.negative.status], [Status::Unresolved; 2]);
}

#[test]
fn broadcasts_follow_their_saved_links_and_their_patterns() {
    let link = |origin, slot| json!({"downstream": SAMPLER, "downstream_slot": slot, "upstream": origin, "upstream_slot": 0, "type": COND});
    let pattern = |pattern| json!({"ue_properties": {"input_regex": pattern}});
    let workflows = [
        broadcasting("Anything Everywhere").extra("ue_links", json!([link("3", 1), link("2", 2)])),
        broadcasting("Anything Everywhere").set(11, "properties", pattern("^neg")),
        broadcasting("Anything Everywhere?").values(10, json!([".*", "pos"])).values(11, json!(["KSamp", "neg"])),
        broadcasting("Prompts Everywhere").wire((BAD, 0), 10, "second", "*").set(11, "mode", json!(2)),
    ];
    for workflow in workflows {
        assert_eq!(texts(&workflow.resolve()), [Some("a red fox"), Some("blurry")]);
    }
}

#[test]
fn a_broadcast_stays_within_its_group_or_colour() {
    let put =
        |all: Workflow, (id, x): (u64, u64)| all.set(id, "pos", json!([x, 0])).set(id, "size", json!({"0": 9, "1": 9}));
    let mut placed = [(SAMPLER, 0), (10, 50), (11, 500)].into_iter().fold(broadcasting("Anything Everywhere"), put);
    placed.0["groups"] = json!([{"title": "first", "bounding": [0, 0, 100, 100]}]);
    for restriction in [json!({"group_restricted": 1}), json!({"color_restricted": true})] {
        let workflow = placed.clone().set(11, "color", json!("#322")).set(10, "properties", restriction.clone());
        assert_eq!(workflow.set(11, "properties", restriction).positive().as_deref(), Some("a red fox"));
    }
}

#[test]
fn the_id_of_a_link_that_a_broadcast_left_behind_is_no_wire() {
    let mut workflow = broadcasting("Anything Everywhere").set(11, "mode", json!(2));
    workflow.find(SAMPLER)["inputs"][1]["link"] = json!(99);
    assert_eq!(workflow.resolve().positive.status, Status::Unresolved);
    assert_eq!(workflow.extra("links_added_by_ue", json!([99])).positive().as_deref(), Some("a red fox"));
}
