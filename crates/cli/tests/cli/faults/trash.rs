use super::state::Records;
use super::sweep::{Environment, Operation, Told, sweep};
use super::worked_in;
use crate::fixture::Sandbox;

const TRASH_RED: [&str; 5] = ["trash", "add", "--matching", "red", "--yes"];

#[test]
fn a_file_is_in_its_place_or_in_the_trash() {
    sweep("trash", &worked_in(Sandbox::new()), &FileByFile(&TRASH_RED));
}

#[test]
fn a_file_is_put_back_or_stays_in_the_trash() {
    sweep("trash, putting back", &with_trash(), &FileByFile(&["trash", "restore", "--all"]));
}

#[test]
fn a_file_is_deleted_or_stays_in_the_trash() {
    sweep("trash, emptying", &with_trash(), &FileByFile(&["trash", "empty", "--yes"]));
}

#[test]
fn a_duplicate_is_in_its_place_or_in_the_trash_and_its_keeper_stays() {
    let sandbox = Sandbox::new();
    for (original, copy) in [("output/fox.png", "output/vixen.png"), ("output/birds/owl.png", "output/owl.png")] {
        sandbox.save(copy, std::fs::read(sandbox.path(original)).unwrap());
    }
    sweep("duplicates", &worked_in(sandbox), &FileByFile(&["duplicates", "--remove", "--yes"]));
}

fn with_trash() -> Sandbox {
    let sandbox = worked_in(Sandbox::new());
    sandbox.stdout(&TRASH_RED);
    sandbox
}

/// A command that may stop between two files.
struct FileByFile<'a>(&'a [&'a str]);

impl Operation for FileByFile<'_> {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        Told::by(sandbox.command(self.0).envs(environment.iter().copied()))
    }

    fn judge_partial(&self, found: &Records, old: &Records, new: &Records) {
        assert_eq!(found.export["marks"], old.export["marks"]);
        assert!(found.images.iter().all(|image| old.images.contains(image) || new.images.contains(image)));
        for path in &old.listed() | &old.trash {
            let places = |records: &Records| (records.listed().contains(&path), records.trash.contains(&path));
            assert!([places(old), places(new)].contains(&places(found)), "{path}: {found:?}");
        }
    }
}
