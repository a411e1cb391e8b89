use std::sync::Arc;

use promptarium_jobs::registry::Admission::{self, Background, Exclusive, Guarded, Read, Records};
use promptarium_jobs::registry::{Error, JobFailure, JobState, MemoryStore, Registry};
use tokio::sync::Barrier;

use super::{Puppet, Site, blocker, queueing, spec};

pub(super) const CLASSES: [Admission; 5] = [Background, Read, Guarded, Records, Exclusive];
/// Whether different kinds run together, with rows and columns in the order of `CLASSES`.
pub(super) const MATRIX: [[bool; 5]; 5] = [
    [true, true, true, true, true],
    [true, true, true, true, false],
    [true, true, true, false, false],
    [true, true, false, false, false],
    [true, false, false, false, false],
];

#[tokio::test]
async fn every_pair_of_classes_follows_the_matrix_within_and_across_processes() {
    let site = Site::new();
    let (here, elsewhere) = (site.open().await, site.open().await);
    for (running_class, row) in CLASSES.into_iter().zip(MATRIX) {
        let running = Puppet::start(&here, spec("first", running_class)).await;
        for (class, admitted) in CLASSES.into_iter().zip(row) {
            for registry in [&here, &elsewhere] {
                let verdict = Puppet::try_start(registry, spec("second", class)).await;
                assert_eq!(verdict.is_ok(), admitted, "{class:?} beside {running_class:?}");
                match verdict {
                    Ok(job) => assert_eq!(job.finish().await.state, JobState::Finished),
                    refusal => assert_eq!(blocker(refusal), Some(running.id)),
                }
                assert_eq!(blocker(Puppet::try_start(registry, spec("first", class)).await), Some(running.id));
            }
        }
        running.finish().await;
    }
}

#[tokio::test]
async fn a_refusal_names_the_same_kind_or_else_the_oldest_conflict_and_leaves_no_job() {
    let site = Site::new();
    let registry = site.open().await;
    let _health = Puppet::start(&registry, spec("health", Read)).await;
    let previews = Puppet::start(&registry, spec("previews", Guarded)).await;
    let backup = Puppet::start(&registry, spec("backup", Guarded)).await;

    assert_eq!(blocker(Puppet::try_start(&registry, spec("backup", Records)).await), Some(backup.id));
    let refusal = Puppet::try_start(&registry, spec("scan", Records)).await.err().unwrap();
    assert_eq!(refusal.to_string(), "`The previews` is in progress; try again when it has ended");
    assert_eq!(blocker(Err::<(), _>(refusal)), Some(previews.id));
    assert_eq!(registry.list().await.unwrap().len(), 3);
}

#[tokio::test]
async fn kinds_that_exclude_each_other_refuse_in_both_orders() {
    let site = Site::new();
    let registry = site.open().await;
    let (find, removal) = (spec("find", Read), spec("removal", Records).excluding("find"));
    for (first, second) in [(&find, &removal), (&removal, &find)] {
        let running = Puppet::start(&registry, first.clone()).await;
        assert_eq!(blocker(Puppet::try_start(&registry, second.clone()).await), Some(running.id));
        running.finish().await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn of_simultaneous_starts_of_one_kind_exactly_one_is_admitted() {
    let site = Site::new();
    let registries = [site.open().await, site.open().await];
    for _ in 0..25 {
        let barrier = Arc::new(Barrier::new(6));
        let mut starts = tokio::task::JoinSet::new();
        for registry in registries.iter().cycle().take(6) {
            let (registry, barrier) = (registry.clone(), Arc::clone(&barrier));
            starts.spawn(async move {
                barrier.wait().await;
                Puppet::try_start(&registry, spec("health", Read)).await
            });
        }
        let (mut admitted, refused): (Vec<_>, Vec<_>) = starts.join_all().await.into_iter().partition(Result::is_ok);
        assert_eq!(admitted.len(), 1);
        assert!(refused.iter().all(|verdict| matches!(verdict, Err(Error::Busy { title: Some(_), .. }))));
        admitted.remove(0).unwrap().finish().await;
    }
}

#[tokio::test]
async fn a_hold_is_a_visible_job_that_cannot_be_cancelled_and_never_queues() {
    let site = Site::new();
    let registry = site.open().await;
    let hold = registry.hold(spec("source_change", Records).cancellable()).await.unwrap();
    let id = hold.context().id();

    assert_eq!(registry.list().await.unwrap()[0].state, JobState::Running);
    assert!(!registry.cancel(id));
    assert_eq!(blocker(registry.hold(queueing("backup", Guarded)).await), Some(id));

    let ended = hold.finish("Saved.").await.unwrap();
    assert_eq!((ended.state, ended.status_line.as_str()), (JobState::Finished, "Saved."));
    let next = registry.hold(spec("backup", Guarded)).await.unwrap();
    let failed = next.fail(JobFailure::coded("disk-full", "The disk is full.")).await.unwrap();
    assert_eq!((failed.state, failed.error_code.as_deref()), (JobState::Failed, Some("disk-full")));
}

#[tokio::test]
async fn a_dropped_hold_fails_and_frees_its_slot() {
    let site = Site::new();
    let registry = site.open().await;
    let id = registry.hold(spec("backup", Guarded)).await.unwrap().context().id();

    assert_eq!(registry.wait(id).await.unwrap().state, JobState::Failed);
    assert!(registry.hold(spec("backup", Guarded)).await.is_ok());
}

#[tokio::test]
async fn a_lock_folder_that_cannot_be_made_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Registry::open(Arc::new(MemoryStore::default()), file.path()).await.err().unwrap();
    assert!(error.to_string().contains(file.path().to_str().unwrap()), "{error}");
}
