use promptarium_jobs::registry::Admission::{Exclusive, Records};
use promptarium_jobs::registry::{Error, JobState};

use super::{Puppet, Site, blocker, let_seconds_pass, must_wait, queueing, spec};

#[tokio::test(start_paused = true)]
async fn exclusive_work_waits_for_the_leases_and_passes_of_every_process() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    let (lease, pass) = (elsewhere.lease().unwrap(), here.pass_gate().await.unwrap());
    let mut restore = Puppet::start(&here, spec("restore", Exclusive)).await;

    drop(pass);
    let_seconds_pass(10).await;
    assert!(!restore.has_begun());
    assert_eq!(blocker(elsewhere.lease()), Some(restore.id), "new leases must not prolong the wait");

    drop(lease);
    restore.begun().await;
    assert_eq!(restore.finish().await.state, JobState::Finished);
}

#[tokio::test(start_paused = true)]
async fn exclusive_work_fails_busy_without_running_if_a_lease_stays_open() {
    let site = Site::new();
    let registry = site.open().await;
    let _lease = registry.lease().unwrap();
    let mut restore = Puppet::start(&registry, spec("restore", Exclusive)).await;

    assert!((&mut restore.context).await.is_err());
    let ended = restore.finish().await;
    assert_eq!((ended.state, ended.error_code.as_deref()), (JobState::Failed, Some("busy")));
    assert!(matches!(registry.hold(spec("move", Exclusive)).await, Err(Error::Busy { .. })));
    assert!(registry.lease().is_ok());
}

#[tokio::test(start_paused = true)]
async fn the_gate_is_closed_only_while_exclusive_work_runs() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    let scan = Puppet::start(&here, spec("scan", Records)).await;
    let mut restore = Puppet::start(&here, queueing("restore", Exclusive)).await;
    assert!(!must_wait(elsewhere.pass_gate()));
    assert!(elsewhere.lease().is_ok());

    scan.finish().await;
    restore.begun().await;
    assert!(must_wait(here.pass_gate()));
    assert_eq!(blocker(here.lease()), Some(restore.id));
    let paused = tokio::spawn(async move { elsewhere.pass_gate().await });
    let_seconds_pass(5).await;
    assert!(!paused.is_finished());

    restore.finish().await;
    assert!(paused.await.unwrap().is_some());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn busy_background_work_neither_overlaps_nor_starves_exclusive_work() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    let data = std::sync::Arc::new(tokio::sync::RwLock::new(()));
    let mut workers = tokio::task::JoinSet::new();
    for registry in [here.clone(), here.clone(), elsewhere.clone()] {
        let data = data.clone();
        workers.spawn(async move {
            while let Some(_pass) = registry.pass_gate().await {
                let _reading = data.try_read().expect("a pass was given during exclusive work");
                tokio::task::yield_now().await;
            }
        });
    }
    for _ in 0..30 {
        let hold = here.hold(spec("optimize", Exclusive)).await.unwrap();
        let writing = data.try_write().expect("exclusive work began beside a pass");
        tokio::task::yield_now().await;
        drop(writing);
        hold.finish("Done.").await.unwrap();
    }
    tokio::join!(here.shutdown(), elsewhere.shutdown(), workers.join_all());
}
