use std::fs;

use insta::{assert_snapshot, with_settings};
use serde_json::json;

use crate::fixture::Sandbox;
use crate::pictures::picture;

#[test]
fn a_scan_says_what_it_did_and_a_damaged_file_does_not_fail_it() {
    let sandbox = Sandbox::new();
    sandbox.save("output/broken.png", "text");
    assert_snapshot!("first", sandbox.run(&["scan", "output"]));

    fs::remove_file(sandbox.path("output/fox.png")).unwrap();
    sandbox.save("output/new.png", picture("new", 9));
    assert_snapshot!("second", sandbox.run(&["scan"]));

    with_settings!({filters => vec![(r"\d{4}-\d\d-\d\d \d\d:\d\d", "TIME")]}, {
        assert_snapshot!("jobs", sandbox.run(&["jobs"]));
        assert_snapshot!("report", sandbox.run(&["jobs", "1"]));
    });
}

#[test]
fn a_quick_scan_leaves_the_previews_for_later() {
    let sandbox = Sandbox::new();
    let [scan] = &sandbox.json(&["scan", "output", "--quick"])[..] else { panic!("one job was expected") };
    assert_eq!(json!([scan["kind"], scan["state"], scan["counters"]["added"]]), json!(["scan", "finished", 3]));
    assert_eq!(sandbox.json(&["previews"])[0]["counters"]["generated"], 3);

    fs::remove_dir_all(sandbox.path("library/previews")).unwrap();
    assert_eq!(sandbox.stdout(&["previews"]), "Made 3 previews.\n");
    assert_eq!(sandbox.json(&["jobs"]).len(), 3);
    assert_eq!(sandbox.json(&["jobs", "1"])[0]["groups"]["added"]["count"], 3);
}

#[test]
fn many_failures_are_cut_short_with_a_pointer_to_the_report() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|number| sandbox.save(&format!("output/{number}.png"), "text"));
    let ran = sandbox.run(&["scan", "output", "--quick"]);
    assert_eq!((ran.status, ran.stderr.lines().count()), (0, 11));
    assert!(ran.stderr.ends_with("30 errors in all; `promptarium jobs 1` lists them\n"), "{ran}");
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_does_not_fail_a_scan() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    fs::set_permissions(sandbox.path("output/fox.png"), fs::Permissions::from_mode(0o000)).unwrap();
    if fs::read(sandbox.path("output/fox.png")).is_ok() {
        return eprintln!("skipped: this user can read any file");
    }
    let ran = sandbox.run(&["scan", "output"]);
    assert!(ran.status == 0 && ran.stderr.contains("fox.png"), "{ran}");
    assert_eq!(sandbox.stdout(&["search", "folder:birds", "--count"]), "2\n");
}

#[test]
fn a_refused_folder_leaves_no_library_behind() {
    let sandbox = Sandbox::new();

    assert_eq!(sandbox.run(&["scan", "nowhere"]).status, 1);
    assert!(!sandbox.path("library").exists());
    assert_eq!(sandbox.run(&["--library", "output", "scan", "output"]).status, 1);
    assert!(!sandbox.path("output/library.db").exists());
}
