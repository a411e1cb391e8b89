//! Killing the binary at every named step of risky work, and failing each step with an I/O error and a full disk.
//!
//! Steps exist in debug builds only.

#![cfg(all(unix, debug_assertions))]

mod backups;
mod files;
mod imports;
mod migration;
mod moving;
mod served;
mod state;
mod sweep;
mod trash;

use crate::fixture::Sandbox;
use crate::serve::Served;

/// Scans `output`, and has a server rate the fox just before it is killed. That edit is in the write-ahead log alone.
fn worked_in(sandbox: Sandbox) -> Sandbox {
    sandbox.stdout(&["scan", "output"]);
    sandbox.save("library/settings.toml", "[backups]\ndaily = false\n");
    sandbox.stdout(&["favorite", "output/birds/owl.png"]);
    let fox = sandbox.json(&["search", "name:fox.png"]).remove(0)["id"].take();
    let served = Served::with(&mut sandbox.command(&Served::AS_IT_IS)).unwrap();
    assert_eq!(served.send("PUT", &format!("images/{fox}/rating"), r#"{"rating": 5}"#).unwrap().0, 200);
    drop(served);
    assert!(sandbox.path("library/library.db-wal").metadata().unwrap().len() > 0);
    sandbox
}
