use crate::fixture::Sandbox;

#[test]
fn a_saved_view_is_searched_narrowed_and_deleted() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["views", "add", "Plain", "-red"]);
    sandbox.stdout(&["views", "add", "Some", "fox"]);
    sandbox.stdout(&["views", "update", "some", "\"at dusk\" OR fox"]);
    sandbox.stdout(&["views", "rename", "some", "Either"]);
    sandbox.stdout(&["views", "move", "either", "1"]);
    assert_eq!(sandbox.stdout(&["views"]), "  1  Either\t\"at dusk\" OR fox\n  2  Plain\t-red\n");

    assert_eq!(sandbox.stdout(&["search", "--view", "either", "--count"]), "2\n");
    assert_eq!(sandbox.stdout(&["search", "--view", "either", "-dusk", "-fox", "--count"]), "0\n");
    assert!(sandbox.run(&["search", "--view", "nope"]).to_string().contains("there is no view named `nope`"));

    sandbox.run(&["views", "remove", "plain"]);
    assert_eq!(sandbox.json(&["views"]).len(), 2);
    sandbox.stdout(&["views", "remove", "plain", "--yes"]);
    assert_eq!(sandbox.json(&["views"]).len(), 1);
}

#[test]
fn each_facet_line_holds_a_term_that_finds_that_many() {
    let sandbox = Sandbox::scanned();
    let lines = sandbox.json(&["search", "red", "--facets"]);
    assert!(lines.iter().any(|line| line["facet"] == "model"), "{lines:?}");
    for line in lines {
        let count = sandbox.stdout(&["search", "red", line["term"].as_str().unwrap(), "--count"]);
        assert_eq!(count.trim(), line["count"].to_string(), "{line}");
    }
}
