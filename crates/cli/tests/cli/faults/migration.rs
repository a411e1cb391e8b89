use serde_json::{Value, json};

use super::backups::{has_the_edit, marks_in_backups};
use super::state::Records;
use super::sweep::{Environment, Operation, Told, checked_records, sweep};
use super::worked_in;
use crate::fixture::Sandbox;

/// Half of it, or twice, would show in the marks.
const NEXT: (&str, &str) =
    ("PROMPTARIUM_NEXT_MIGRATION", "UPDATE marks SET rating = rating - 1; UPDATE marks SET favorite = 1 - favorite;");

#[test]
fn a_migration_happens_once_and_after_its_backup() {
    sweep("migration", &worked_in(Sandbox::new()), &Migration);
}

struct Migration;

impl Operation for Migration {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        ["sources"].perform(sandbox, &[environment, &[NEXT]].concat())
    }

    /// With the older program if it still can, so that a migration which failed is seen as it was left.
    fn restart(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        match ["sources"].perform(sandbox, environment) {
            Told::Failed(message) if message.contains("newer Promptarium") => self.perform(sandbox, environment),
            told => told,
        }
    }

    fn records(&self, sandbox: &Sandbox) -> Records {
        let is_migrated = sandbox.run(&["sources"]).status != 0;
        let json = |arguments: &[&str]| -> Vec<Value> {
            let output = sandbox.command(arguments).arg("--json").envs(is_migrated.then_some(NEXT)).output().unwrap();
            assert!(output.status.success(), "{arguments:?}: {output:?}");
            serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
        };
        assert!(!is_migrated || marks_in_backups(sandbox).iter().any(has_the_edit), "there is no backup");
        Records { more: json!(is_migrated), ..checked_records(json) }
    }
}
