use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::Sandbox;
use crate::pictures::{CHECKPOINT, NEGATIVE, picture};

#[test]
fn a_file_is_described_without_a_library() {
    let sandbox = Sandbox::new();
    sandbox.save("two.png", picture("a fox,\r\nasleep", u64::MAX));
    sandbox.save("text.png", "text");
    assert_snapshot!(sandbox.run(&["inspect", "two.png", "text.png"]));
    assert!(!sandbox.path("library").exists());
}

#[test]
fn inspect_and_search_print_the_same_record() {
    let sandbox = Sandbox::new();
    sandbox.save("output/new.png", picture("a 狐", u64::MAX));
    sandbox.scan();
    let path = sandbox.path("output").join("new.png");
    let positive = json!({"status": "resolved", "text": "a 狐", "source": "graph"});
    let negative = json!({"status": "resolved", "text": NEGATIVE, "source": "graph"});
    let mut expected = json!({
        "path": path, "generator": "comfyui", "width": 16, "height": 16, "positive": positive, "negative": negative,
        "seed": "18446744073709551615", "steps": 20, "cfg": 7.0, "sampler": "euler", "scheduler": "normal",
        "model": CHECKPOINT, "loras": [], "warnings": [],
        "passes": [{
            "node": "3", "class": "KSampler", "positive": positive, "negative": negative,
            "seed": "18446744073709551615", "steps": 20, "cfg": 7.0, "sampler": "euler", "scheduler": "normal",
            "denoise": 1.0, "model": CHECKPOINT, "loras": [],
        }],
    });
    assert_eq!(sandbox.json(&["inspect", path.to_str().unwrap()]), [expected.clone()]);

    let found = sandbox.json(&["search", "狐"]);
    (expected["id"], expected["tags"]) = (json!(found[0]["id"].as_i64().unwrap()), json!([]));
    (expected["rating"], expected["favorite"]) = (json!(null), json!(false));
    assert_eq!(found, [expected]);
}

#[test]
fn a_missing_file_fails_the_command_but_not_the_files_after_it() {
    let ran = Sandbox::new().run(&["inspect", "--json", "absent.png", "output/fox.png"]);
    assert_eq!((ran.status, ran.stdout.lines().count()), (1, 1));
    assert!(ran.stdout.contains("a red fox") && ran.stderr.starts_with("error: cannot read `absent.png`: "), "{ran}");
}
