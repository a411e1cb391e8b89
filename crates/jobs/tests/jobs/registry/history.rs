use std::sync::{Arc, Mutex};

use promptarium_jobs::registry::Admission::{Read, Records};
use promptarium_jobs::registry::{
    Error, HISTORY_LENGTH, JobId, JobReport, JobState, JobStore, JobSummary, MemoryStore, Registry, StoreFuture,
};
use tokio::sync::Barrier;

use super::{Puppet, Site, let_seconds_pass, queueing, spec};

#[tokio::test(start_paused = true)]
async fn the_list_has_running_then_queued_then_the_last_ended_jobs() {
    let site = Site::new();
    let registry = site.open().await;
    let running = Puppet::start(&registry, spec("import", Records)).await;
    let queued = Puppet::start(&registry, queueing("scan", Records)).await;
    let mut ended = Vec::new();
    for _ in 0..HISTORY_LENGTH + 5 {
        ended.insert(0, Puppet::start(&registry, spec("health", Read)).await.finish().await.id);
    }
    let_seconds_pass(1).await;

    let listed: Vec<_> = registry.list().await.unwrap().iter().map(|job| job.id).collect();
    assert_eq!(listed, [&[running.id, queued.id], &ended[..HISTORY_LENGTH]].concat());
    assert_eq!(site.store.list().await.unwrap().len(), listed.len());
    assert!(matches!(registry.report(ended[HISTORY_LENGTH]).await, Err(Error::NotFound(_))));
    assert!(matches!(registry.wait(ended[HISTORY_LENGTH]).await, Err(Error::NotFound(_))));
}

#[tokio::test(start_paused = true)]
async fn many_jobs_of_one_kind_push_out_none_of_another() {
    let site = Site::new();
    let registry = site.open().await;
    let scan = Puppet::start(&registry, spec("scan", Records)).await.finish().await;
    for _ in 0..HISTORY_LENGTH + 1 {
        Puppet::start(&registry, spec("mark", Read)).await.finish().await;
    }
    let_seconds_pass(1).await;

    assert_eq!(registry.list().await.unwrap().len(), HISTORY_LENGTH + 1);
    assert_eq!(registry.report(scan.id).await.unwrap().summary.kind, "scan");
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Create,
    SaveReport,
    List,
}

enum Fault {
    Fail,
    /// Meets the test at the barrier twice between doing the step and answering.
    Pause(Arc<Barrier>),
}

/// A store whose next step of some kind goes wrong.
struct FaultyStore {
    inner: Arc<MemoryStore>,
    fault: Mutex<Option<(Step, Fault)>>,
}

impl FaultyStore {
    async fn open(site: &Site, step: Step, fault: Fault) -> Registry {
        let store = Arc::new(Self { inner: site.store.clone(), fault: Mutex::default() });
        let registry = Registry::open(store.clone(), site.folder.path()).await.unwrap();
        *store.fault.lock().unwrap() = Some((step, fault));
        registry
    }

    fn at<'a, T: Send + 'a>(&self, step: Step, action: impl FnOnce() -> StoreFuture<'a, T>) -> StoreFuture<'a, T> {
        match self.fault.lock().unwrap().take_if(|(planned, _)| *planned == step) {
            None => action(),
            Some((_, Fault::Fail)) => Box::pin(async { Err("the disk is full".into()) }),
            Some((_, Fault::Pause(barrier))) => {
                let action = action();
                Box::pin(async move {
                    let answer = action.await;
                    barrier.wait().await;
                    barrier.wait().await;
                    answer
                })
            }
        }
    }
}

impl JobStore for FaultyStore {
    fn create(&self, summary: JobSummary) -> StoreFuture<'_, JobId> {
        self.at(Step::Create, || self.inner.create(summary))
    }
    fn save_progress(&self, summary: JobSummary) -> StoreFuture<'_, ()> {
        self.inner.save_progress(summary)
    }
    fn save_report(&self, report: JobReport) -> StoreFuture<'_, ()> {
        self.at(Step::SaveReport, || self.inner.save_report(report))
    }
    fn list(&self) -> StoreFuture<'_, Vec<JobSummary>> {
        self.at(Step::List, || self.inner.list())
    }
    fn report(&self, id: JobId) -> StoreFuture<'_, Option<JobReport>> {
        self.inner.report(id)
    }
    fn prune(&self, ids: Vec<JobId>) -> StoreFuture<'_, ()> {
        self.inner.prune(ids)
    }
}

#[tokio::test]
async fn a_job_that_cannot_be_stored_does_not_start_or_keep_its_slot() {
    let site = Site::new();
    let registry = FaultyStore::open(&site, Step::Create, Fault::Fail).await;

    assert!(matches!(Puppet::try_start(&registry, spec("scan", Records)).await, Err(Error::Store(_))));
    assert!(Puppet::try_start(&registry, spec("scan", Records)).await.is_ok());
}

#[tokio::test]
async fn a_job_whose_report_cannot_be_stored_still_ends_and_frees_its_slot() {
    let site = Site::new();
    let registry = FaultyStore::open(&site, Step::SaveReport, Fault::Fail).await;
    let ended = Puppet::start(&registry, spec("scan", Records)).await.finish().await;

    assert_eq!(ended.state, JobState::Finished);
    assert_eq!(registry.list().await.unwrap(), [ended]);
    assert!(Puppet::try_start(&registry, spec("scan", Records)).await.is_ok());
}

#[tokio::test]
async fn a_job_that_is_only_just_stored_is_not_taken_for_interrupted() {
    let (site, barrier) = (Site::new(), Arc::new(Barrier::new(2)));
    let registry = FaultyStore::open(&site, Step::Create, Fault::Pause(barrier.clone())).await;

    tokio::join!(Puppet::start(&registry, spec("scan", Records)), async {
        barrier.wait().await;
        let elsewhere = site.open().await;
        assert_eq!(elsewhere.list().await.unwrap()[0].state, JobState::Running);
        let refusal = Puppet::try_start(&elsewhere, spec("import", Records)).await;
        assert!(matches!(refusal, Err(Error::Busy { id: None, title: Some(_) })));
        barrier.wait().await;
    });
}

#[tokio::test]
async fn a_job_that_ends_while_another_process_looks_is_not_taken_for_interrupted() {
    let (site, barrier) = (Site::new(), Arc::new(Barrier::new(2)));
    let elsewhere = FaultyStore::open(&site, Step::List, Fault::Pause(barrier.clone())).await;
    let scan = Puppet::start(&site.open().await, spec("scan", Records)).await;

    let (listed, ended) = tokio::join!(elsewhere.list(), async {
        barrier.wait().await;
        let ended = scan.finish().await;
        barrier.wait().await;
        ended
    });
    assert_eq!(listed.unwrap(), [ended]);
}
