use std::fs;

use crate::fixture::Sandbox;

#[test]
fn duplicates_are_listed_removed_by_rule_and_not_emptied_unknowingly() {
    let sandbox = Sandbox::new();
    sandbox.save("output/birds/fox.png", fs::read(sandbox.path("output/fox.png")).unwrap());
    sandbox.stdout(&["scan", "output", "--quick"]);
    let groups = sandbox.json(&["duplicates"]);
    assert_eq!((groups.len(), groups[0]["files"].as_array().unwrap().len()), (1, 2));

    assert_eq!(sandbox.run(&["duplicates", "--yes"]).status, 2);
    assert_eq!(sandbox.run(&["duplicates", "--remove", "--prefer", "output/brids", "--yes"]).status, 1);
    let unconfirmed = sandbox.run(&["duplicates", "--remove", "--keep", "oldest"]);
    assert!(unconfirmed.status == 1 && unconfirmed.stderr.contains("This moves 1 file"), "{unconfirmed}");
    assert!(sandbox.json(&["trash"]).is_empty());

    sandbox.stdout(&["duplicates", "--remove", "--prefer", "output/birds", "--yes"]);
    assert!(!sandbox.path("output/fox.png").exists() && sandbox.json(&["duplicates"]).is_empty());
    fs::remove_file(sandbox.path("output/birds/fox.png")).unwrap();
    assert!(sandbox.run(&["trash", "empty"]).stderr.contains("no other copy is left"));
}
