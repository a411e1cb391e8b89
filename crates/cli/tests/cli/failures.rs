use std::fs;

use insta::assert_snapshot;

use crate::fixture::Sandbox;

#[test]
fn wrong_usage_exits_with_2_and_prints_nothing_on_stdout() {
    let sandbox = Sandbox::new();
    for arguments in
        [&[][..], &["serach"], &["inspect"], &["search", "--all", "--count"], &["serve", "--port", "70000"]]
    {
        let ran = sandbox.run(arguments);
        assert!(ran.status == 2 && ran.stdout.is_empty() && !ran.stderr.is_empty(), "{arguments:?}: {ran}");
    }
}

#[test]
fn a_command_that_adds_no_folder_makes_no_library() {
    let sandbox = Sandbox::new();
    assert_snapshot!("no_library", sandbox.run(&["search", "fox", "--json"]));
    for command in ["scan", "previews", "sources", "jobs"] {
        assert_eq!(sandbox.run(&[command]).status, 1, "{command}");
    }
    assert!(!sandbox.path("library").exists());
}

#[test]
fn what_does_not_exist_is_named_with_a_hint() {
    let sandbox = Sandbox::scanned();
    assert_snapshot!("no_folder", sandbox.run(&["scan", "outptu"]));
    assert_snapshot!("no_job", sandbox.run(&["jobs", "99"]));
    assert_snapshot!("no_source", sandbox.run(&["sources", "remove", "99", "--yes"]));
}

#[test]
fn a_file_that_is_not_a_library_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    let text = "someone's notes\n".repeat(100);
    sandbox.save("library/library.db", &text);
    assert_snapshot!("not_a_library", sandbox.run(&["scan", "output"]));
    assert_eq!(fs::read_to_string(sandbox.path("library/library.db")).unwrap(), text);

    let ran = sandbox.run(&["search", "--library", "output/fox.png"]);
    assert!(ran.status == 1 && ran.stderr.contains("is not a Promptarium library"), "{ran}");
}

#[cfg(unix)]
#[test]
fn a_disk_too_full_to_open_the_library_is_called_full() {
    let sandbox = Sandbox::scanned();
    let no_room = r#"trap "" XFSZ; ulimit -f 1; exec "$0" search --library "$1""#;
    let mut command = std::process::Command::new("sh");
    command.args(["-c", no_room, env!("CARGO_BIN_EXE_promptarium")]).arg(sandbox.path("library"));
    let stderr = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(stderr.contains("is full") && stderr.contains("hint: free some space"), "{stderr}");
    assert_eq!(sandbox.stdout(&["search", "--count"]), "3\n");
}

#[test]
fn a_newer_library_is_left_as_it_is() {
    let sandbox = Sandbox::scanned();
    let mut database = fs::read(sandbox.path("library/library.db")).unwrap();
    // SQLite's header holds the format's version here.
    database[60..64].copy_from_slice(&999_u32.to_be_bytes());
    sandbox.save("library/library.db", &database);

    let ran = sandbox.run(&["scan"]);
    assert!(ran.status == 1 && ran.stderr.contains("format 999") && ran.stderr.contains("hint: update"), "{ran}");
    assert!(fs::read(sandbox.path("library/library.db")).unwrap() == database);
}
