use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::Sandbox;
use crate::pictures::picture;

const FOX: &str = "output/fox.png";

#[test]
fn marks_are_set_found_and_cleared_even_on_a_file_saved_since_the_scan() {
    let sandbox = Sandbox::scanned();
    sandbox.save("output/new.png", picture("a hare", 9));
    sandbox.stdout(&["tag", "add", "Red Fox", FOX]);
    sandbox.stdout(&["favorite", FOX]);
    sandbox.stdout(&["note", "print this", FOX]);
    assert_snapshot!("rated", sandbox.run(&["rate", "5", FOX, "output/new.png"]));
    assert_eq!(sandbox.stdout(&["search", "--count", "tag:\"red fox\" rating:5 is:favorite note:print"]), "1\n");

    sandbox.stdout(&["tag", "remove", "RED FOX", FOX]);
    sandbox.stdout(&["favorite", "--off", FOX]);
    sandbox.stdout(&["note", "", FOX]);
    let cleared = sandbox.json(&["rate", "0", FOX]).remove(0);
    let marks = ["rating", "favorite", "tags", "note"].map(|mark| &cleared[mark]);
    assert_eq!(json!(marks), json!([null, false, [], null]));
}

#[test]
fn files_that_cannot_be_marked_are_named_and_fail_the_whole_command() {
    let sandbox = Sandbox::scanned();
    sandbox.save("outside.png", picture("a hare", 9));
    assert_snapshot!("refused", sandbox.run(&["rate", "5", FOX, "outside.png", "output/typo.png"]));
    assert_eq!(sandbox.run(&["rate", "6", FOX]).status, 2);
    assert_eq!(sandbox.run(&["tag", "add", " ", FOX]).status, 1);
    assert_eq!(sandbox.stdout(&["search", "--count", "rating:1..5 OR -is:untagged"]), "0\n");
}

#[test]
fn the_matches_of_a_search_are_marked_and_edits_are_undone_one_by_one() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["category", "Wild", FOX]);
    assert_eq!(sandbox.stdout(&["collection", "add", "Best", "--matching", "-owl"]), "Changed 2 images.\n");
    let fox = sandbox.json(&["search", "fox"]).remove(0);
    assert_eq!(json!([fox["category"], fox["collections"]]), json!(["Wild", ["Best"]]));
    assert_eq!(sandbox.json(&["undo", "--list"]).len(), 2);

    assert_eq!(sandbox.stdout(&["undo"]), "Undid: Add to the collection “Best”. Marks put back: 2.\n");
    assert_eq!(sandbox.json(&["undo"])[0]["title"], "Set the category “Wild”");
    assert_eq!(sandbox.stdout(&["search", "--count", "category:wild OR collection:best"]), "0\n");
    assert_eq!(sandbox.run(&["undo"]).status, 1);
    assert_eq!(sandbox.run(&["rate", "3"]).status, 2);
    assert_eq!(sandbox.run(&["rate", "3", FOX, "--matching", "fox"]).status, 2);
}

#[test]
fn a_match_that_cannot_be_marked_is_named_and_the_rest_are_marked() {
    let sandbox = Sandbox::scanned();
    std::fs::remove_file(sandbox.path(FOX)).unwrap();
    let ran = sandbox.run(&["rate", "3", "--matching", ""]);
    assert_eq!((ran.status, &*ran.stdout), (1, "Changed 2 images. 1 image could not be marked.\n"));
    assert!(ran.stderr.starts_with("warning: fox.png: the file is not there"), "{ran}");
}

#[test]
fn names_are_listed_and_renamed_and_a_merge_or_a_deletion_needs_consent() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["tag", "add", "red", "--matching", "red"]);
    sandbox.stdout(&["tag", "add", "fox", FOX]);
    sandbox.stdout(&["tags", "rename", "red", "Red"]);
    assert_eq!(
        sandbox.stdout(&["tags"]),
        "      2 images        0 prompts  Red\n      1 image         0 prompts  fox\n"
    );

    let unconfirmed = sandbox.run(&["tags", "rename", "fox", "red"]);
    assert!(unconfirmed.stderr.starts_with("This merges the tag `fox` into `Red`, on 1 image.\n"), "{unconfirmed}");
    assert_eq!((unconfirmed.status, sandbox.run(&["tags", "delete", "red"]).status), (1, 1));
    assert_eq!(sandbox.json(&["tags", "rename", "fox", "red", "--yes"])[0]["images"], 2);
    sandbox.stdout(&["tags", "delete", "red", "--yes"]);
    assert_eq!(sandbox.stdout(&["tags", "list"]), "");

    assert_eq!(sandbox.run(&["categories", "delete", "none", "--yes"]).status, 1);
    sandbox.stdout(&["collections", "create", "Best"]);
    assert_eq!(sandbox.stdout(&["collections"]), "      0 images  Best\n");
}
