//! Subgraphs and group nodes.

use promptarium_media::metadata::Status;
use serde_json::{Value, json};

use super::editor::{GOOD, LOADER, SAMPLER, Workflow};

const COND: &str = "CONDITIONING";

/// A subgraph from `clip` and `text` to conditioning, made by one node of this class.
fn subgraph(id: &str, class: &str) -> Value {
    let inner = Workflow::empty().node(GOOD, class, &[COND], json!(["inner"]));
    let Workflow(mut inner) = inner.wire((-10, 0), GOOD, "clip", "CLIP").wire((-10, 1), GOOD, "text", "STRING");
    let out = json!({"id": 9, "origin_id": GOOD, "origin_slot": 0, "target_id": -20, "target_slot": 0});
    inner["links"].as_array_mut().unwrap().push(out);
    inner["id"] = json!(id);
    inner["inputs"] = json!([{"name": "clip", "type": "CLIP"}, {"name": "text", "type": "STRING"}]);
    inner["outputs"] = json!([{"name": COND, "type": COND}]);
    inner
}

/// The positive comes from an instance of the first subgraph.
fn using(subgraphs: Vec<Value>, values: Value) -> Workflow {
    let mut workflow = Workflow::basic().set(GOOD, "type", subgraphs[0]["id"].clone()).values(GOOD, values);
    workflow.0["definitions"] = json!({"subgraphs": subgraphs});
    workflow
}

#[test]
fn a_wire_wins_over_the_instance_and_the_instance_over_the_inner_widget() {
    let with = |values| using(vec![subgraph("a", "CLIPTextEncode")], values);
    assert_eq!(with(json!([])).positive().as_deref(), Some("inner"));
    assert_eq!(with(json!(["outer"])).positive().as_deref(), Some("outer"));
    let wired = with(json!(["outer"])).node(10, "PrimitiveString", &["STRING"], json!(["wired"]));
    assert_eq!(wired.wire((10, 0), GOOD, "text", "STRING").positive().as_deref(), Some("wired"));
}

#[test]
fn proxies_give_the_order_of_the_values_on_an_instance() {
    let workflow = using(vec![subgraph("a", "CLIPTextEncode")], json!([null, "outer"]));
    let proxies = json!({"proxyWidgets": [["3", "other"], ["-1", "text"]]});
    assert_eq!(workflow.set(GOOD, "properties", proxies).positive().as_deref(), Some("outer"));
}

#[test]
fn values_that_do_not_match_the_inputs_of_a_subgraph_are_unresolved() {
    let workflow = using(vec![subgraph("a", "CLIPTextEncode")], json!(["one", "two"]));
    assert_eq!(workflow.resolve().positive.status, Status::Unresolved);
}

#[test]
fn a_value_reaches_through_nested_subgraphs() {
    let workflow = using(vec![subgraph("a", "b"), subgraph("b", "CLIPTextEncode")], json!(["outer"]));
    assert_eq!(workflow.positive().as_deref(), Some("outer"));
}

#[test]
fn a_subgraph_that_contains_itself_is_unresolved_and_the_rest_is_read() {
    let found = using(vec![subgraph("a", "b"), subgraph("b", "a")], json!([])).resolve();
    assert_eq!((found.positive.status, found.steps), (Status::Unresolved, Some(20)));
    assert!(found.warnings.iter().any(|warning| warning.contains("contains itself")));
}

#[test]
fn subgraphs_that_double_at_every_level_are_refused() {
    let level = |level: u32| {
        let nodes = [1, 2].map(|id| json!({"id": id, "type": format!("s{}", level + 1)}));
        json!({"id": format!("s{level}"), "nodes": nodes})
    };
    let found = using((0..30).map(level).collect(), json!([])).resolve();
    assert_eq!(found.positive.status, Status::Unresolved);
    assert!(found.warnings.iter().any(|warning| warning.contains("too large")));
}

#[test]
fn a_group_node_gives_its_own_values_and_wires_to_its_members() {
    let Workflow(mut group) = Workflow::empty()
        .node(0, "LoraLoader", &["MODEL", "CLIP"], json!(["old.pt", 1, 1]))
        .open(0, "model", "MODEL")
        .open(0, "clip", "CLIP")
        .node(1, "CLIPTextEncode", &[COND], json!(["old"]))
        .open(1, "clip", "CLIP");
    group["links"] = json!([[0, 1, 1, 0, 77, "CLIP"], [null, 0, 0, 0, 78, "MODEL"]]);
    for class in ["workflow/Styled", "workflow>Styled"] {
        let workflow = Workflow::basic()
            .extra("groupNodes", json!({"Styled": group}))
            .node(10, class, &["MODEL", COND], json!(["ink.pt", 0.5, 1, "an owl"]))
            .wire((LOADER, 0), 10, "model", "MODEL")
            .wire((LOADER, 1), 10, "clip", "CLIP")
            .wire((10, 0), SAMPLER, "model", "MODEL")
            .wire((10, 1), SAMPLER, "positive", COND);
        let found = workflow.resolve();
        assert_eq!(
            (found.positive.text.as_deref(), found.model.as_deref()),
            (Some("an owl"), Some("base.safetensors"))
        );
        assert_eq!(found.loras[0].name, "ink.pt");
        assert_eq!(workflow.values(10, json!(["an owl"])).resolve().positive.status, Status::Unresolved);
    }
}

#[test]
fn a_reroute_in_a_group_node_is_an_input_under_its_chosen_name() {
    let Workflow(mut group) = Workflow::empty()
        .node(0, "Reroute", &["*"], json!([]))
        .open(0, "", "*")
        .node(1, "FluxGuidance", &[COND], json!([3.5]))
        .open(1, "conditioning", COND);
    group["links"] = json!([[0, 0, 1, 0, 77, COND]]);
    group["config"] = json!({"0": {"input": {COND: {"name": "prompt"}}}});
    let workflow = Workflow::basic()
        .extra("groupNodes", json!({"Guided": group}))
        .node(10, "workflow>Guided", &[COND], json!([2]))
        .wire((GOOD, 0), 10, "prompt", COND)
        .wire((10, 0), SAMPLER, "positive", COND);
    assert_eq!(workflow.positive().as_deref(), Some("a red fox"));
}
