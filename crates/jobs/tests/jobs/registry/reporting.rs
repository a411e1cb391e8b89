use std::time::Duration;

use promptarium_jobs::registry::Admission::{Read, Records};
use promptarium_jobs::registry::{JobFailure, JobReport, JobState, MAX_GROUP_ROWS, MAX_LOG_LINES, OutcomeRow};

use super::{Puppet, Site, must_wait, queueing, spec};

fn row(path: impl Into<String>) -> OutcomeRow {
    OutcomeRow { source_id: Some(1), path: path.into(), detail: "Not a picture.".to_owned() }
}

#[tokio::test]
async fn counts_stay_exact_past_the_limits_when_threads_report_at_once() {
    let site = Site::new();
    let registry = site.open().await;
    let mut scan = Puppet::start(&registry, spec("scan", Records).groups(&["added", "errors"])).await;
    let job = scan.begun().await;
    job.set_total(48_000);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for file in 0..3_000 {
                    job.record("errors", row(format!("{file}.png")));
                    job.count("known", 2);
                    job.log("Read a file.");
                    job.advance(1);
                }
            });
        }
    });
    let running = registry.report(scan.id).await.unwrap();
    assert_eq!((running.summary.processed, running.summary.progress), (12_000, 25));

    let report = registry.report(scan.finish().await.id).await.unwrap();
    let shape = |name: &str| {
        let group = &report.groups[name];
        (group.count, group.rows.len(), group.truncated)
    };
    assert_eq!(shape("errors"), (12_000, MAX_GROUP_ROWS, true));
    assert_eq!(shape("known"), (24_000, 0, true));
    assert_eq!(shape("added"), (0, 0, false));
    assert_eq!(report.summary.listed["errors"], MAX_GROUP_ROWS as u64);
    assert_eq!((report.log.len(), report.summary.log_length), (MAX_LOG_LINES + 1, MAX_LOG_LINES as u64 + 1));
    assert_eq!(report.log[MAX_LOG_LINES].text, "The log was cut after 2000 lines.");
    assert_eq!(serde_json::from_str::<JobReport>(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}

#[tokio::test]
async fn progress_is_a_percentage_whatever_the_total() {
    let site = Site::new();
    let registry = site.open().await;
    let mut scan = Puppet::start(&registry, spec("scan", Records)).await;
    let job = scan.begun().await;
    job.advance(5);
    for (total, percent) in [(0, 0), (2, 100), (15, 33), (u64::MAX, 0)] {
        job.set_total(total);
        assert_eq!(registry.summary(scan.id).await.unwrap().progress, percent);
    }
    assert_eq!(scan.finish().await.progress, 100);
}

#[tokio::test(start_paused = true)]
async fn subscribers_get_every_state_and_about_ten_updates_a_second() {
    let site = Site::new();
    let registry = site.open().await;
    let earlier = Puppet::start(&registry, spec("import", Records)).await;
    let mut updates = registry.subscribe();
    let scan = registry.start(queueing("scan", Records), |job| async move {
        for _ in 0..1_000 {
            job.advance(1);
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Ok("Read 1,000 files.".to_owned())
    });
    let id = scan.await.unwrap().id;
    earlier.finish().await;
    registry.wait(id).await.unwrap();

    let seen: Vec<_> = std::iter::from_fn(|| updates.try_recv().ok()).filter(|update| update.id == id).collect();
    assert!((20..=24).contains(&seen.len()), "{} updates in two seconds", seen.len());
    assert!(seen.is_sorted_by_key(|update| update.processed));
    assert_eq!(seen.last().unwrap().processed, 1_000);
    let mut states: Vec<_> = seen.iter().map(|update| update.state).collect();
    states.dedup();
    assert_eq!(states, [JobState::Queued, JobState::Running, JobState::Finished]);
}

#[tokio::test]
async fn a_follower_that_returns_gets_the_present_summary_and_then_the_end() {
    let site = Site::new();
    let registry = site.open().await;
    let mut scan = Puppet::start(&registry, spec("scan", Records)).await;
    drop(registry.follow(scan.id));
    let job = scan.begun().await;
    job.status("Reading fox.png");

    let follower = registry.follow(scan.id).unwrap();
    assert_eq!(follower.borrow().status_line, "Reading fox.png");
    let ended = scan.finish().await;
    job.status("A late worker");
    job.advance(1);
    assert_eq!(*follower.borrow(), ended);
    assert_eq!(registry.report(ended.id).await.unwrap().summary, ended);
    assert!(registry.follow(ended.id).is_none());
}

#[tokio::test]
async fn a_job_goes_on_when_its_caller_leaves_during_the_start() {
    let site = Site::new();
    let registry = site.open().await;
    let mut updates = registry.subscribe();
    assert!(must_wait(registry.start(spec("scan", Records), |_| async { Ok("Done.".to_owned()) })));

    let id = updates.recv().await.unwrap().id;
    assert_eq!(registry.wait(id).await.unwrap().state, JobState::Finished);
}

#[tokio::test]
async fn a_coded_failure_becomes_the_last_line_and_one_error_row() {
    let site = Site::new();
    let registry = site.open().await;
    let work = |_| async { Err(JobFailure::coded("offline", "Reconnect the drive.")) };
    let id = registry.start(spec("scan", Records), work).await.unwrap().id;

    let ended = registry.wait(id).await.unwrap();
    assert_eq!((ended.state, ended.error_code.as_deref()), (JobState::Failed, Some("offline")));
    assert_eq!((ended.status_line.as_str(), ended.counters["errors"]), ("Reconnect the drive.", 1));
    assert_eq!(registry.report(id).await.unwrap().groups["errors"].rows[0].detail, "Reconnect the drive.");
}

#[tokio::test]
async fn an_unforeseen_error_or_a_panic_fails_the_job_reveals_nothing_and_frees_the_slot() {
    let site = Site::new();
    let registry = site.open().await;
    for panics in [true, false, true] {
        let work = move |_| async move {
            assert!(!panics, "cannot read /home/private");
            Err(JobFailure::unforeseen(std::io::Error::other("cannot read /home/private")))
        };
        let id = registry.start(spec("find", Read), work).await.unwrap().id;

        let ended = registry.wait(id).await.unwrap();
        assert_eq!((ended.state, ended.error_code), (JobState::Failed, None));
        assert!(!serde_json::to_string(&registry.report(id).await.unwrap()).unwrap().contains("private"));
    }
}

#[tokio::test]
async fn an_absolute_path_in_a_row_is_cut_to_its_file_name() {
    let site = Site::new();
    let registry = site.open().await;
    let mut scan = Puppet::start(&registry, spec("scan", Records)).await;
    let job = scan.begun().await;
    job.record("errors", row("/home/private/fox.png"));
    job.record("errors", row("birds/owl.png"));

    assert_eq!(registry.report(scan.id).await.unwrap().groups["errors"].rows, [row("fox.png"), row("birds/owl.png")]);
}
