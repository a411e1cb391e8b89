use std::io::{BufRead, BufReader, Read as _};
use std::process::{Command, Stdio};
use std::sync::Arc;

use promptarium_jobs::registry::Admission::{Exclusive, Read, Records};
use promptarium_jobs::registry::{Error, JobState, MemoryStore, Registry};

use super::{Puppet, Site, let_seconds_pass, must_wait, queueing, spec};

#[tokio::test(start_paused = true)]
async fn another_process_sees_a_jobs_progress_and_waits_for_it_but_cannot_cancel_it() {
    let site = Site::new();
    let mut scan = Puppet::start(&site.open().await, spec("scan", Records).cancellable()).await;
    scan.begun().await.advance(40);
    let_seconds_pass(2).await;

    let (elsewhere, id) = (site.open().await, scan.id);
    let seen = elsewhere.report(id).await.unwrap().summary;
    assert_eq!((seen.state, seen.processed, seen.cancellable), (JobState::Running, 40, false));
    assert!(!elsewhere.cancel(id));
    let (awaited, ended) = tokio::join!(elsewhere.wait(id), scan.finish());
    assert_eq!(awaited.unwrap(), ended);
}

#[test]
fn only_the_jobs_of_a_process_that_is_gone_become_interrupted() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let (site, doomed, surviving) = (Site::new(), runtime(), runtime());
    let health = surviving.block_on(async { Puppet::start(&site.open().await, spec("health", Read)).await });
    let (scan, import) = doomed.block_on(async {
        let registry = site.open().await;
        let mut scan = Puppet::start(&registry, spec("scan", Records)).await;
        scan.begun().await.count("added", 12);
        let_seconds_pass(2).await;
        (scan, Puppet::start(&registry, queueing("import", Records)).await)
    });
    drop(doomed);

    surviving.block_on(async {
        let restarted = site.open().await;
        let states: Vec<_> = restarted.list().await.unwrap().iter().map(|job| (job.id, job.state)).collect();
        let interrupted = JobState::Interrupted;
        assert_eq!(states, [(health.id, JobState::Running), (import.id, interrupted), (scan.id, interrupted)]);
        assert_eq!(restarted.report(scan.id).await.unwrap().groups["added"].count, 12);
    });
}

/// Runs itself again as the child, which is told its lock folder in the environment.
#[tokio::test]
async fn killing_a_process_frees_its_admission_and_opens_the_gate() {
    const CHILD_FOLDER: &str = "PROMPTARIUM_TEST_LOCK_FOLDER";
    const READY: &str = "the restore has begun";
    if let Some(folder) = std::env::var_os(CHILD_FOLDER) {
        let registry = Registry::open(Arc::new(MemoryStore::default()), folder.as_ref()).await.unwrap();
        let _hold = registry.hold(spec("restore", Exclusive)).await.unwrap();
        println!("{READY}");
        // Ends with the parent, should that fail before the kill.
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }

    let site = Site::new();
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["killing_a_process_frees_its_admission", "--nocapture"])
        .env(CHILD_FOLDER, site.folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(BufReader::new(child.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap().ends_with(READY)));

    let registry = site.open().await;
    let refusal = Puppet::try_start(&registry, spec("health", Read)).await;
    assert!(matches!(refusal, Err(Error::Busy { title: Some(title), .. }) if title == "The restore"));
    assert!(must_wait(registry.pass_gate()));
    let scan = Puppet::start(&registry, queueing("scan", Records)).await;
    assert_eq!(scan.first_state, JobState::Queued);

    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scan.finish().await.state, JobState::Finished);
    assert!(registry.pass_gate().await.is_some());
    assert!(registry.hold(spec("restore", Exclusive)).await.is_ok());
}
