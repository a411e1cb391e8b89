use crate::fixture::Sandbox;

#[test]
fn a_clean_up_prints_its_plan_needs_consent_and_leaves_rows_out() {
    let sandbox = Sandbox::scanned();
    for file in ["output/fox.png", "output/birds/owl.png"] {
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    assert_eq!(sandbox.json(&["maintain"])[2]["count"], 2);
    let unconfirmed = sandbox.run(&["maintain", "missing-files"]);
    assert!(unconfirmed.status == 1 && unconfirmed.stdout.contains("birds/owl.png"), "{unconfirmed}");

    let first = sandbox.json(&["maintain", "missing-files", "--dry-run"]).remove(0);
    let done = sandbox.stdout(&["maintain", "missing-files", "--except", &first["id"].to_string(), "--yes"]);
    assert!(done.contains("Forgot 1 missing file."), "{done}");
    assert_eq!(sandbox.json(&["maintain", "missing-files", "--dry-run"])[0], first);
    assert!(sandbox.stdout(&["maintain", "compact", "--yes"]).contains("Compacted the database"));
    sandbox.stdout(&["check"]);
}
