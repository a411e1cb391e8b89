use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::served::ThroughServer;
use super::state::Records;
use super::sweep::{Environment, Operation, Told, checked_records, sweep};
use super::worked_in;
use crate::fixture::Sandbox;

#[test]
fn a_backup_is_whole_or_is_not_there() {
    sweep("backup", &worked_in(Sandbox::new()), &Backup);
}

#[test]
fn a_restore_leaves_the_old_library_or_the_restored_one() {
    sweep("restore", &backed_up(), &Restore);
}

#[test]
fn a_server_serves_the_old_library_or_the_restored_one() {
    let sandbox = backed_up();
    let file = json!({"file": sandbox.path("old/backup.db")});
    let start = |served: &crate::serve::Served| match served.send("POST", "restores", &file.to_string())? {
        (200, review) => served.send("POST", &format!("restores/{}/apply", review["token"].as_str().unwrap()), ""),
        refusal => Some(refusal),
    };
    sweep("restore through a server", &sandbox, &ThroughServer { like: Restore, start });
}

#[test]
fn a_damaged_library_is_kept_whether_or_not_it_is_replaced() {
    let sandbox = backed_up();
    sandbox.stdout(&["sources"]);
    let mut database = fs::read(sandbox.path("library/library.db")).unwrap();
    database[100..8192].fill(0xff);
    sandbox.save("library/library.db", &database);
    sweep("restore over a damaged library", &sandbox, &RestoreOver(database));
}

/// The backup is older than the marks.
fn backed_up() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["scan", "output"]);
    fs::create_dir(sandbox.path("old")).unwrap();
    sandbox.stdout(&["backup", "old/backup.db"]);
    worked_in(sandbox)
}

fn backups(sandbox: &Sandbox) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(sandbox.path("library/backups")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "db"))
}

/// The marks in each backup, which must open as a library and pass `check`.
pub fn marks_in_backups(sandbox: &Sandbox) -> Vec<Value> {
    let marks = |backup| {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(backup, folder.path().join("library.db")).unwrap();
        let json = |command| sandbox.json(&[command, "--library", folder.path().to_str().unwrap()]).remove(0);
        assert_eq!(json("check")["damaged"], false);
        json("export")["marks"].take()
    };
    backups(sandbox).map(marks).collect()
}

/// Whether the edit of [`worked_in`] is among these marks.
pub fn has_the_edit(marks: &Value) -> bool {
    marks.as_array().unwrap().iter().any(|marks| marks["rating"] == 5)
}

struct Backup;

impl Operation for Backup {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        ["backup"].perform(sandbox, environment)
    }

    fn records(&self, sandbox: &Sandbox) -> Records {
        let marks = marks_in_backups(sandbox);
        assert!(marks.iter().all(has_the_edit));
        Records { more: json!(marks), ..checked_records(|arguments| sandbox.json(arguments)) }
    }
}

struct Restore;

impl Operation for Restore {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        ["restore", "old/backup.db", "--yes"].perform(sandbox, environment)
    }

    fn records(&self, sandbox: &Sandbox) -> Records {
        let records = checked_records(|arguments| sandbox.json(arguments));
        let kept = marks_in_backups(sandbox);
        assert!(has_the_edit(&records.export["marks"]) || kept.iter().any(has_the_edit), "the edit is nowhere");
        records
    }
}

/// Holds the bytes of a database that does not open.
struct RestoreOver(Vec<u8>);

impl Operation for RestoreOver {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        Restore.perform(sandbox, environment)
    }

    fn restart(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        match Restore.restart(sandbox, environment) {
            Told::Failed(message) if message.contains("damaged") => Told::Done,
            told => told,
        }
    }

    fn records(&self, sandbox: &Sandbox) -> Records {
        if fs::read(sandbox.path("library/library.db")).unwrap() == self.0 {
            return Records::default();
        }
        assert!(backups(sandbox).any(|path| fs::read(path).unwrap() == self.0), "the damaged library is gone");
        checked_records(|arguments| sandbox.json(arguments))
    }
}
