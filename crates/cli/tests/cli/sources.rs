use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::Sandbox;

#[test]
fn a_source_is_added_without_a_scan_and_listed() {
    let sandbox = Sandbox::new();
    assert_snapshot!("added", sandbox.run(&["sources", "add", "output"]));
    sandbox.stdout(&["scan", "--quick"]);
    let expected =
        json!({"id": 1, "name": "output", "path": sandbox.path("output"), "online": true, "images": 3, "missing": 0});
    assert_eq!(sandbox.json(&["sources"]), [expected]);
}

#[test]
fn removing_a_source_shows_the_plan_needs_a_yes_and_leaves_the_files() {
    let sandbox = Sandbox::scanned();
    assert_snapshot!("unconfirmed", sandbox.run(&["sources", "remove", "1"]));
    assert_eq!(sandbox.stdout(&["search", "--count"]), "3\n");

    assert!(sandbox.json(&["sources", "remove", "1", "--yes"]).is_empty());
    assert_eq!(sandbox.stdout(&["search", "--count"]), "0\n");
    assert!(sandbox.path("output/fox.png").exists());
    assert_snapshot!("none", sandbox.run(&["sources"]));
}

#[test]
fn a_moved_source_is_relocated_and_scanned() {
    let sandbox = Sandbox::scanned();
    std::fs::rename(sandbox.path("output"), sandbox.path("moved")).unwrap();
    let refused = sandbox.run(&["sources", "relocate", "1", "moved/birds"]);
    assert!(refused.status == 1 && refused.stderr.contains("none of the source's files"), "{refused}");

    let lines = sandbox.json(&["sources", "relocate", "1", "moved"]);

    assert_eq!(lines[0]["path"], json!(sandbox.path("moved")));
    assert_eq!(lines[1]["status_line"], "No new files.");
    assert_eq!(sandbox.json(&["search", "fox"])[0]["path"], json!(sandbox.path("moved").join("fox.png")));
}
