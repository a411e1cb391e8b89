use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use promptarium_db_core::Library;
use serde_json::Value;

use crate::fixture::{Sandbox, wait_until};
use crate::pictures::{self, picture};

/// More than a scan stores at a time, so that there is a moment when only some are in.
const FILES: u64 = 2500;

#[tokio::test]
async fn scans_that_were_killed_leave_nothing_that_the_next_one_does_not_put_right() {
    let sandbox = Sandbox::new();
    (3..FILES).for_each(|seed| sandbox.save(&format!("output/{seed}.png"), picture(&format!("crowd {seed}"), seed)));
    let previews_of = |library: &str| previews(&sandbox.path(library).join("previews"));

    let moments: [(&str, &dyn Fn() -> bool); 4] = [
        ("the library is being made", &|| sandbox.path("library/library.db").exists()),
        ("some files are searchable", &|| !sandbox.run(&["search", "--limit", "1"]).stdout.is_empty()),
        ("a preview is saved", &|| !previews_of("library").is_empty()),
        ("some previews are on record", &|| previews_of("library").len() > 700),
    ];
    for (moment, has_come) in moments {
        let mut scan = sandbox.spawn(&["scan", "output"]);
        wait_until(moment, has_come);
        scan.0.kill().unwrap();
    }
    assert!(sandbox.json(&["jobs"]).iter().any(|job| job["state"] == "interrupted"));

    sandbox.stdout(&["scan", "output"]);
    sandbox.stdout(&["scan", "output", "--library", "undisturbed"]);
    assert_eq!(records(&sandbox, "library").len() as u64, FILES);
    assert!(records(&sandbox, "library") == records(&sandbox, "undisturbed"));
    assert!(previews_of("library") == previews_of("undisturbed"));
    assert_eq!(sandbox.stdout(&["search", "crowd", "--count"]), format!("{}\n", FILES - 3));
    assert_eq!(sandbox.stdout(&["workflow", "output/1234.png"]), pictures::workflow("crowd 1234", 1234));

    let library = Library::open(sandbox.path("library")).await.unwrap();
    assert_eq!(library.check().await.unwrap(), Vec::<String>::new());
    assert_eq!(library.images_to_preview(false).await.unwrap(), []);
}

/// Every record but for its id, which depends on the order of arrival.
fn records(sandbox: &Sandbox, library: &str) -> Vec<String> {
    let without_id = |mut record: Value| {
        record["id"].take();
        record.to_string()
    };
    let mut records =
        Vec::from_iter(sandbox.json(&["search", "--all", "--library", library]).into_iter().map(without_id));
    records.sort();
    records
}

fn previews(folder: &Path) -> BTreeSet<OsString> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "webp") {
            names.insert(entry.file_name());
        } else {
            names.extend(previews(&entry.path()));
        }
    }
    names
}
