use std::fs;

use promptarium_db_core::{Library, TRASH_FOLDER};

use crate::fixture::{Sandbox, wait_until};
use crate::pictures::picture;

#[test]
fn files_and_matches_are_trashed_listed_and_put_back() {
    let sandbox = Sandbox::scanned();
    assert_eq!(sandbox.run(&["trash", "add", "output/fox.png", "output/none.png"]).status, 1);
    assert_eq!(sandbox.run(&["trash", "restore"]).status, 2);
    let no_job = sandbox.run(&["trash", "restore", "--job", "999"]);
    assert!(no_job.status == 1 && no_job.stderr.contains("no file from job 999"), "{no_job}");
    let unconfirmed = sandbox.run(&["trash", "add", "--matching", "red"]);
    assert!(unconfirmed.status == 1 && unconfirmed.stderr.contains("This moves 2 files"), "{unconfirmed}");
    assert!(sandbox.json(&["trash"]).is_empty());

    sandbox.stdout(&["trash", "add", "--matching", "red", "--yes"]);
    sandbox.stdout(&["trash", "add", "output/birds/owl.png"]);
    let listed = sandbox.json(&["trash", "list"]);
    assert!(listed.len() == 3 && listed[0]["path"].as_str().unwrap().ends_with("owl.png"));
    assert!(sandbox.run(&["sources", "remove", "1"]).stderr.contains("its trash (3 in"));

    sandbox.save("output/fox.png", picture("a newcomer", 9));
    let renamed = sandbox.run(&["trash", "restore", "output/fox.png"]);
    assert!(renamed.status == 0 && renamed.stderr.contains("fox (2).png"), "{renamed}");
    assert_eq!(sandbox.stdout(&["trash", "restore", &listed[0]["id"].to_string()]), "Put back 1 file.\n");

    assert_eq!(sandbox.run(&["trash", "empty"]).status, 1);
    assert_eq!(sandbox.stdout(&["trash", "empty", "--yes"]), "Deleted 1 file for good.\n");
    assert_eq!(sandbox.stdout(&["search", "--count"]), "2\n");
}

#[tokio::test]
async fn commands_that_were_killed_midway_lose_no_file_and_no_id() {
    let sandbox = Sandbox::new();
    (3..600).for_each(|seed| sandbox.save(&format!("output/{seed}.png"), picture("a crowd", seed)));
    sandbox.scan();
    let before = sandbox.json(&["search", "--all"]);
    let in_place = || fs::read_dir(sandbox.path("output")).unwrap().count();
    let in_trash = || fs::read_dir(sandbox.path("output").join(TRASH_FOLDER)).map_or(0, Iterator::count);

    let trash: &[&str] = &["trash", "add", "--matching", "", "--yes"];
    let moments: [(&[&str], &dyn Fn() -> bool); 3] = [
        (trash, &|| in_trash() > 0),
        (trash, &|| in_place() < 300),
        (&["trash", "restore", "--all"], &|| in_place() > 310),
    ];
    for (command, has_come) in moments {
        let _killed_when_dropped = sandbox.spawn(command);
        wait_until("files have moved", has_come);
    }

    sandbox.stdout(&["trash", "restore", "--all"]);
    assert!(sandbox.json(&["search", "--all"]) == before);
    assert_eq!(sandbox.json(&["scan", "--quick"])[0]["counters"]["known"], 600);
    assert_eq!(Library::open(sandbox.path("library")).await.unwrap().check().await.unwrap(), [""; 0]);
}
