//! What holds for any graph and any file.

use promptarium_media::metadata::{Generation, Reader};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::fixtures::*;

/// A graph with several passes and save nodes, a context, a switch, joined strings and a LoRA.
fn rich() -> Graph {
    Graph::basic()
        .constant("subject", json!("a heron"))
        .text_from("StringConcatenate", json!({"string_a": ["subject", 0], "string_b": "reeds", "delimiter": ", "}))
        .with("lora", "LoraLoader", json!({"lora_name": "ink", "strength_model": 0.5, "model": ["loader", 0]}))
        .with("switch", "ComfySwitchNode", json!({"switch": true, "on_true": ["lora", 0], "on_false": ["loader", 0]}))
        .with("context", "Context (rgthree)", json!({"model": ["switch", 0], "positive": ["good", 0]}))
        .wire("sampler", "model", "context", 1)
        .wire("sampler", "positive", "context", 4)
        .sampler("hires", "good", "sampler", 8)
        .saver("large", "hires", "large")
        .encoder("owl", "an owl")
        .sampler("other", "owl", "empty", 9)
        .saver("owls", "other", "owls")
}

fn resolve(graph: &str) -> Generation {
    let file = png_with_pixels(&[text("prompt", graph.as_bytes())], 2, &[]);
    Reader::default().read_bytes(&file, "x.png".as_ref()).unwrap().generation
}

fn without_ids(mut generation: Generation) -> Generation {
    generation.passes.iter_mut().for_each(|pass| pass.node.clear());
    generation.rivals.iter_mut().for_each(String::clear);
    generation
}

fn links(graph: &mut Value) -> Vec<&mut Value> {
    let nodes = graph.as_object_mut().unwrap().values_mut();
    nodes
        .flat_map(|node| node["inputs"].as_object_mut().unwrap().values_mut())
        .filter(|value| value.is_array())
        .collect()
}

fn ids() -> Vec<String> {
    rich().0.as_object().unwrap().keys().cloned().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ids_order_titles_and_unconnected_nodes_change_nothing(
        numbering in Just(ids()).prop_shuffle(),
        order in Just(ids()).prop_shuffle(),
        title in "Positive|Negative|\\PC*",
        extra in prop::sample::select(vec!["CLIPTextEncode", "KSampler", "SaveImage", "LoraLoader", "PromptManager"]),
    ) {
        let number = |id: &str| format!("{}", numbering.iter().position(|other| other == id).unwrap() * 7);
        let mut graph = rich().0;
        for link in links(&mut graph) {
            link[0] = json!(number(link[0].as_str().unwrap()));
        }
        let inputs = json!({"text": "stray", "seed": 1, "steps": 1, "lora_name": "stray", "filename_prefix": "x"});
        let mut nodes = vec![format!(r#""1": {}"#, json!({"class_type": extra, "inputs": inputs}))];
        for id in &order {
            graph[id]["_meta"]["title"] = json!(title);
            nodes.push(format!(r#""{}": {}"#, number(id), graph[id]));
        }
        let changed = resolve(&format!("{{{}}}", nodes.join(", ")));
        prop_assert_eq!(changed.passes.len(), 3);
        prop_assert_eq!(without_ids(changed), without_ids(rich().resolve()));
    }

    #[test]
    fn any_prompt_and_seed_come_back_exactly(prompt in any::<Vec<char>>(), seed in any::<u64>()) {
        let prompt = String::from_iter(prompt);
        let generation = resolve(&Graph::basic().encoder("good", &prompt).set("sampler", "seed", json!(seed)).0.to_string());
        prop_assert_eq!((generation.positive.text, generation.seed.map(|seed| seed.0)), (Some(prompt), Some(seed)));
    }

    #[test]
    fn any_rewiring_ends_with_a_record(changes in prop::collection::vec((any::<Index>(), any::<Index>(), 0..6), 1..20)) {
        let (mut graph, ids) = (rich().0, ids());
        for (link, node, slot) in changes {
            **link.get_mut(&mut links(&mut graph)) = json!([node.get(&ids), slot]);
        }
        prop_assert_eq!(resolve(&graph.to_string()).generator, Some("comfyui".to_owned()));
    }

    #[test]
    fn a_changed_or_shortened_file_is_never_an_error(
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 0..6),
        length in prop::option::of(any::<Index>()),
    ) {
        let workflow = chunk(b"iTXt", &[b"workflow\0\x01\0\0\0", &deflate(b"{}")[..]].concat());
        let with_graph = png_with_pixels(&[text("prompt", &rich().bytes())], 10, &[]);
        for mut file in [with_graph, png_with_pixels(&[], 10, &[workflow]), jpeg(true), turned_webp(), GIF.to_vec()] {
            for (place, byte) in &changes {
                *place.get_mut(&mut file) = *byte;
            }
            file.truncate(length.map_or(usize::MAX, |length| length.index(file.len())));
            let metadata = read(&file);
            prop_assert!(metadata.format.is_some() || metadata.damage.is_some());
        }
    }
}
