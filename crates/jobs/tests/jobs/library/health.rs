//! The health check and repair as jobs, and the judgement of files.

use std::fs;

use promptarium_db_core::{Check, CheckState};
use promptarium_jobs::registry::{self, Admission, JobSpec};
use promptarium_jobs::{Error, HealthReport, Options, PreviewScope, Verdict};

use super::Studio;

fn named<'a>(report: &'a HealthReport, name: &str) -> &'a Check {
    report.checks.iter().find(|check| check.name == name).unwrap()
}

#[tokio::test]
async fn missing_files_are_counted_exactly_before_and_after_a_scan_notices_them() {
    let studio = Studio::new().await;
    studio.draw_many(36);
    studio.rescan().await;
    fs::remove_dir_all(studio.output("0")).unwrap();
    let revision = studio.library().revision().await.unwrap();

    let unscanned = studio.check_health().await.unwrap();
    assert_eq!(studio.library().revision().await.unwrap(), revision);
    studio.rescan().await;

    for report in [unscanned, studio.check_health().await.unwrap()] {
        let files = named(&report, "missing_files");
        assert_eq!((report.verdict, report.damaged), (Verdict::Issues, false));
        assert_eq!((files.count, files.examples.len()), (Some(12), 10));
    }
}

#[tokio::test]
async fn an_unmounted_drive_makes_the_check_incomplete_and_never_reads_as_zero_or_as_missing_files() {
    let studio = Studio::new().await;
    studio.add_folder("drive").await;
    studio.draw_all(&["fox.png", "../drive/owl.png"]);
    studio.rescan().await;
    // An empty mount point.
    studio.delete("../drive/owl.png");

    let report = studio.check_health().await.unwrap();

    let files = named(&report, "missing_files");
    assert_eq!((report.verdict, files.state, files.count), (Verdict::Incomplete, CheckState::Unavailable, None));
    assert!(!report.damaged && files.advice.as_ref().unwrap().contains("drive is offline"));
}

#[tokio::test]
async fn a_check_runs_beside_a_scan_and_its_report_outlives_a_restart_but_a_repair_is_refused() {
    let studio = Studio::scanned(&["fox.png"]).await;
    assert_eq!(studio.last_health().await.unwrap(), None);
    let scan = studio.jobs().hold(JobSpec::new("scan", "Scan", Admission::Records)).await.unwrap();

    let ended = studio.finished(studio.start_health_check().await.unwrap()).await;
    assert_eq!(ended.summary.status_line, "The library is healthy.");
    assert!(matches!(studio.start_repair().await, Err(Error::Jobs(registry::Error::Busy { .. }))));

    drop(scan);
    let studio = studio.reopen(Options::default()).await;
    assert_eq!(studio.last_health().await.unwrap().unwrap().verdict, Verdict::Passed);
}

#[tokio::test]
async fn previews_that_are_gone_are_no_damage_and_a_repair_makes_them_again() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    studio.previews(PreviewScope::New).await;
    fs::remove_dir_all(studio.root.join("library/previews")).unwrap();
    let report = studio.check_health().await.unwrap();
    assert_eq!((named(&report, "previews").count, report.damaged), (Some(2), false));

    studio.finished(studio.start_repair().await.unwrap()).await;

    assert_eq!(studio.last_health().await.unwrap().unwrap().verdict, Verdict::Passed);
    assert!(studio.stats().await.unwrap().sizes.previews > Some(0));
}
