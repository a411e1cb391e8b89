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
