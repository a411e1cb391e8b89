use serde_json::json;

use crate::fixture::Sandbox;

#[test]
fn prompts_are_saved_edited_found_and_archived() {
    let sandbox = Sandbox::scanned();
    let saved =
        sandbox.json(&["prompt", "add", "a red hen", "--tag", "Farm", "--tag", "old", "--rating", "4"]).remove(0);
    let id = &*saved["prompt"]["id"].to_string();
    sandbox.stdout(&["prompt", "reword", id, "a red cock"]);
    sandbox.stdout(&["prompt", "edit", id, "--category", "Birds", "--notes", "try", "--untag", "OLD"]);
    sandbox.stdout(&["prompt", "negative", id, ""]);

    let found = sandbox.json(&["prompts", "red", "-fox", "--sort", "name", "--all"]);
    let fields = ["text", "category", "tags", "rating", "notes"].map(|field| &found[0][field]);
    assert_eq!((found.len(), json!(fields)), (2, json!(["a red cock", "Birds", ["Farm"], 4, "try"])));
    let details = "0 images; rated 4; category: Birds; tags: Farm";
    assert_eq!(sandbox.stdout(&["prompts", "tag:farm"]), format!("{id}\ta red cock\t{details}\n"));
    assert!(sandbox.stdout(&["prompt", "show", id]).ends_with(": 0 images\n(empty)\n"));

    assert_eq!(sandbox.stdout(&["prompt", "archive", "--matching", "red"]), "Changed 3.\n");
    assert_eq!(sandbox.stdout(&["prompts", "--count"]), "1\n");
}

#[test]
fn deleting_needs_a_yes_and_spares_everything_if_one_prompt_has_images() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["prompt", "add", "a red hen", "--negative", "fog"]);
    let refused = sandbox.run(&["prompt", "delete", "--matching", "red", "--yes"]);
    assert!(
        refused.status == 1 && refused.stderr.contains("(a red fox) must stay: images were made with it"),
        "{refused}"
    );
    let unconfirmed = sandbox.run(&["prompt", "delete", "--matching", "hen"]);
    assert!(unconfirmed.status == 1 && unconfirmed.stderr.contains("1 prompt and 1 variant"), "{unconfirmed}");
    assert_eq!(sandbox.run(&["prompt", "delete"]).status, 2);
    assert_eq!(sandbox.stdout(&["prompts", "--count"]), "4\n");

    sandbox.stdout(&["prompt", "delete", "--matching", "hen", "--yes"]);
    assert_eq!(sandbox.stdout(&["prompts", "--count"]), "3\n");
}
