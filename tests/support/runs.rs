//! A short history, for the tests of what shows it.

use promptarium_db_core::history::{
    Diagnostics, NewHost, NewOutput, NewRun, Outcome, Recording, RunContext, RunPrompt,
};
use promptarium_db_core::{Library, Sha256};

/// Run 1 makes `fox.png`, which has these bytes. Then comes a gap, and then run 2 fails.
pub async fn record(library: &Library, fox: &[u8]) {
    let host = NewHost { url: "studio".into(), ..NewHost::default() };
    let host = library.save_host(&host).await.unwrap().id;
    let run = |job: &str, at, outcome| {
        let positive = RunPrompt::plain(format!("a red {job}"));
        let context = RunContext { anchor: "3".into(), positive, seed: Some(u64::MAX), ..RunContext::default() };
        NewRun { job_id: job.into(), started_at: Some(at), outcome, contexts: Some(vec![context]), ..NewRun::default() }
    };
    let (node, name, content) = ("9".into(), "fox.png".into(), Some(Sha256::of(fox)));
    let outputs = Some(vec![NewOutput { node, name, content, ..NewOutput::default() }]);
    let diagnostics = Diagnostics { exception_type: Some("OutOfMemoryError".into()), ..Diagnostics::default() };
    let runs = [
        NewRun { outputs, ..run("fox", 1000, Outcome::Succeeded) },
        NewRun { diagnostics, ..run("kite", 4000, Outcome::Failed) },
    ];
    library.record_runs(host, &runs, Recording::Live).await.unwrap();
    library.record_gap(host, 2000, Some(3000)).await.unwrap();
}
