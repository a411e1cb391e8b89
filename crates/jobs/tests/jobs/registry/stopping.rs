use promptarium_jobs::registry::Admission::{Exclusive, Read, Records};
use promptarium_jobs::registry::{Error, JobId, JobState};

use super::{Puppet, Site, blocker, let_seconds_pass, queueing, spec};

#[tokio::test]
async fn a_cancelled_job_keeps_its_outcomes_and_its_own_last_line() {
    let site = Site::new();
    let registry = site.open().await;
    let mut scan = Puppet::start(&registry, spec("scan", Records).cancellable()).await;
    let job = scan.begun().await;
    job.count("added", 7);
    assert!(!job.is_cancelled());

    assert!(registry.cancel(scan.id));
    assert!(job.is_cancelled());
    let ended = registry.wait(scan.id).await.unwrap();
    assert_eq!((ended.state, ended.status_line.as_str()), (JobState::Cancelled, "Stopped early."));
    assert_eq!(ended.counters["added"], 7);
}

#[tokio::test]
async fn cancelling_an_uncancellable_ended_or_unknown_job_is_harmless() {
    let site = Site::new();
    let registry = site.open().await;
    let health = Puppet::start(&registry, spec("health", Read)).await;
    let ended = Puppet::start(&registry, spec("scan", Records).cancellable()).await.finish().await;

    assert!([health.id, ended.id, JobId(99)].into_iter().all(|id| !registry.cancel(id)));
    assert_eq!(health.finish().await.state, JobState::Finished);
    assert_eq!(registry.summary(ended.id).await.unwrap(), ended);
}

#[tokio::test(start_paused = true)]
async fn shutdown_cancels_what_it_can_waits_for_the_rest_and_refuses_new_work() {
    let site = Site::new();
    let registry = site.open().await;
    let scan = Puppet::start(&registry, spec("scan", Records).cancellable()).await;
    let mut health = Puppet::start(&registry, spec("health", Read)).await;
    let optimize = Puppet::start(&registry, queueing("optimize", Exclusive)).await;
    let ids = [scan.id, health.id, optimize.id];

    tokio::join!(registry.shutdown(), async {
        let_seconds_pass(10).await;
        assert!(matches!(Puppet::try_start(&registry, spec("find", Read)).await, Err(Error::ShuttingDown)));
        assert!(registry.pass_gate().await.is_none());
        assert!(!health.begun().await.is_cancelled());
        drop(health);
    });

    let restarted = site.open().await;
    for (id, state) in ids.into_iter().zip([JobState::Cancelled, JobState::Finished, JobState::Cancelled]) {
        assert_eq!(restarted.report(id).await.unwrap().summary.state, state);
    }
}

#[tokio::test(start_paused = true)]
async fn shutdown_releases_those_who_wait_at_the_gate() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    let _restore = Puppet::start(&elsewhere, spec("restore", Exclusive)).await;

    assert!(tokio::join!(here.pass_gate(), here.shutdown()).0.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_job_that_outlasts_shutdown_is_interrupted_for_good_but_keeps_its_slot_while_it_runs() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    let mut stubborn = Puppet::start(&here, spec("import", Records)).await;
    let id = stubborn.id;
    stubborn.begun().await.log("Read half.");

    here.shutdown().await;
    assert_eq!(elsewhere.report(id).await.unwrap().log[0].text, "Read half.");
    assert_eq!(blocker(Puppet::try_start(&elsewhere, spec("scan", Records)).await), Some(id));

    drop(stubborn);
    Puppet::start(&elsewhere, queueing("scan", Records)).await.finish().await;
    assert_eq!(elsewhere.summary(id).await.unwrap().state, JobState::Interrupted);
}
