use std::fs;

use crate::fixture::*;

#[test]
fn marks_reach_another_library_through_an_export() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["rate", "5", "output/fox.png"]);
    assert_eq!(sandbox.stdout(&["export", "all.json"]), "Exported to all.json.\n");
    assert_eq!(sandbox.stdout(&["export"]), fs::read_to_string(sandbox.path("all.json")).unwrap());
    assert_eq!(sandbox.json(&["export"])[0]["marks"][0]["rating"], 5);

    sandbox.stdout(&["--library", "other", "scan", "output", "--quick"]);
    assert!(sandbox.stdout(&["--library", "other", "import", "all.json"]).contains("Marked files: 1 added"));
    assert_eq!(sandbox.stdout(&["--library", "other", "search", "rating:5", "--count"]), "1\n");
}

#[test]
fn neither_a_dry_run_nor_a_bad_file_makes_a_library() {
    let sandbox = Sandbox::new();
    sandbox.save("good.txt", "# Birds\na heron\n");
    sandbox.save("bad.csv", "prompt,rating\na heron,6\n");

    let report = "Prompts: 1 added, 0 merged, 0 unchanged, 1 skipped\nskipped: line 1: it is a comment or a ruled line\n\
        This was a dry run; nothing was written.\n";
    assert_eq!(sandbox.stdout(&["import", "good.txt", "--dry-run"]), report);
    let refused = sandbox.run(&["import", "bad.csv"]);
    assert!(refused.status == 1 && refused.stderr.contains("`bad.csv`: line 2: `6` is not a rating"), "{refused}");
    assert!(!sandbox.path("library").exists());

    assert_eq!(sandbox.json(&["import", "good.txt"])[0]["tallies"][0]["added"], 1);
}

#[test]
fn a_search_prints_as_csv() {
    let sandbox = Sandbox::scanned();
    assert_eq!(sandbox.stdout(&["search", "red", "--csv"]).lines().count(), 3);
    assert_eq!(sandbox.stdout(&["search", "--csv", "--limit", "1"]).lines().count(), 2);
    assert_eq!(sandbox.run(&["search", "--csv", "--count"]).status, 2);
}
