//! What must hold for any workflow.

use promptarium_media::metadata::Generation;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::editor::{GOOD, LOADER, SAMPLER, Workflow};

/// A workflow with a primitive, a variable, a bypass and a broadcast.
fn varied() -> Workflow {
    Workflow::basic()
        .node(6, "PrimitiveNode", &["STRING"], json!(["an owl"]))
        .wire((6, 0), GOOD, "text", "STRING")
        .node(7, "SetNode", &["*"], json!(["good"]))
        .wire((GOOD, 0), 7, "value", "CONDITIONING")
        .node(8, "GetNode", &["CONDITIONING"], json!(["good"]))
        .node(9, "ConditioningZeroOut", &["CONDITIONING"], json!([]))
        .set(9, "mode", json!(4))
        .wire((8, 0), 9, "conditioning", "CONDITIONING")
        .wire((9, 0), SAMPLER, "positive", "CONDITIONING")
        .open(SAMPLER, "model", "MODEL")
        .node(10, "Anything Everywhere", &[], json!([]))
        .wire((LOADER, 0), 10, "MODEL", "*")
}

fn without_ids(workflow: &Workflow) -> Generation {
    let mut generation = workflow.resolve();
    generation.passes.iter_mut().for_each(|pass| pass.node = Default::default());
    generation
}

fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(item, key)| pointers(item, format!("{path}/{key}"), all))
        }
        Value::Object(members) => members.iter().for_each(|(key, item)| pointers(item, format!("{path}/{key}"), all)),
        _ => {}
    }
    all.push(path);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ids_order_titles_strays_and_reroutes_change_nothing(
        ids in Just((0..40u64).collect::<Vec<_>>()).prop_shuffle(),
        title in "\\PC{0,12}",
        rerouted in prop::collection::vec(any::<Index>(), 0..8),
    ) {
        let mut workflow = varied().encoder(11, &title).node(12, "Note", &[], json!([title]));
        for (id, link) in (20..).zip(rerouted) {
            let links = workflow.0["links"].as_array_mut().unwrap();
            let place = link.index(links.len());
            let link = &mut links[place];
            let origin = (link[1].take(), link[2].as_u64().unwrap());
            (link[1], link[2]) = (json!(id), json!(0));
            workflow = workflow.node(id, "Reroute", &["*"], json!([])).wire(origin, id, "", "*");
        }
        let renumber = |id: &mut Value| *id = json!(ids[id.as_u64().unwrap() as usize]);
        for link in workflow.0["links"].as_array_mut().unwrap() {
            renumber(&mut link[1]);
            renumber(&mut link[3]);
        }
        let nodes = workflow.0["nodes"].as_array_mut().unwrap();
        for node in nodes.iter_mut() {
            renumber(&mut node["id"]);
            node["title"] = json!(title);
        }
        nodes.sort_by_key(|node| node["id"].as_u64());

        let found = without_ids(&workflow);
        prop_assert_eq!(found.positive.text.as_deref(), Some("an owl"));
        prop_assert_eq!(found, without_ids(&varied()));
    }

    #[test]
    fn a_damaged_workflow_still_gives_a_well_formed_graph(swaps in prop::collection::vec(any::<[Index; 2]>(), 1..12)) {
        let Workflow(mut json) = varied();
        for [from, to] in swaps {
            let mut all = Vec::new();
            pointers(&json, String::new(), &mut all);
            all.pop();
            *json.pointer_mut(to.get::<String>(&all)).unwrap() = json.pointer(from.get::<String>(&all)).unwrap().clone();
        }
        let warnings = Workflow(json).resolve().warnings;
        prop_assert!(!warnings.iter().any(|warning| warning.contains("not valid JSON")), "{warnings:?}");
    }
}
