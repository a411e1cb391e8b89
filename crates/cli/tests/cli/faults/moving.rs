use serde_json::json;

use super::served::ThroughServer;
use super::state::Records;
use super::sweep::{Environment, Operation, Told, checked_records, sweep};
use super::worked_in;
use crate::fixture::Sandbox;
use crate::serve::Served;

#[test]
fn one_whole_library_is_in_use_after_a_move() {
    sweep("move", &with_a_backup(), &Move);
}

#[test]
fn a_server_serves_from_the_old_folder_or_the_new() {
    let sandbox = with_a_backup();
    let target = json!({"folder": sandbox.path("elsewhere")});
    let start = |served: &Served| served.send("POST", "move", &target.to_string());
    sweep("move through a server", &sandbox, &ThroughServer { like: Move, start });
}

fn with_a_backup() -> Sandbox {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["backup"]);
    worked_in(sandbox)
}

struct Move;

impl Operation for Move {
    fn perform(&self, sandbox: &Sandbox, environment: Environment) -> Told {
        ["move", "elsewhere"].perform(sandbox, environment)
    }

    fn records(&self, sandbox: &Sandbox) -> Records {
        let mut stats = sandbox.json(&["stats"]).remove(0);
        let more = json!([stats["location"]["folder"].take(), stats["sizes"]["backups"].take()]);
        Records { more, ..checked_records(|arguments| sandbox.json(arguments)) }
    }

    fn unvisited(&self) -> Option<&str> {
        Some("elsewhere")
    }
}
