//! Scans as jobs: cancelled, queued and remembered.

use promptarium_jobs::registry::JobState;
use promptarium_jobs::{AfterScan, Options};

use super::{Studio, rows};

#[tokio::test]
async fn a_cancelled_scan_and_another_equal_an_undisturbed_one() {
    let studio = Studio::new().await;
    studio.draw_many(2200);

    // Once before the walk has ended, and once after the first batch.
    for after_first_batch in [false, true] {
        let seen = studio.library().revision().await.unwrap();
        let job = studio.scan(AfterScan::Stop).await.unwrap();
        if after_first_batch {
            studio.library().changed_since(seen).await.unwrap();
        }
        studio.jobs().cancel(job.id);
        let ended = studio.jobs().wait(job.id).await.unwrap();

        assert_eq!(ended.state == JobState::Cancelled, ended.status_line.starts_with("Cancelled"));
        assert_eq!(ended.counters["added"], studio.source().await.images);
    }
    studio.rescan().await;

    assert_eq!(studio.source().await.images, 2200);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_cancelled_rescan_marks_nothing_missing() {
    let studio = Studio::scanned(&["fox.png", "deep/owl.png"]).await;

    let job = studio.scan(AfterScan::MakePreviews).await.unwrap();
    studio.jobs().cancel(job.id);
    studio.jobs().wait(job.id).await.unwrap();

    assert_eq!(studio.paths("").await, ["deep/owl.png", "fox.png"]);
    assert!(studio.source().await.online);
}

#[tokio::test]
async fn two_engines_that_scan_at_once_add_each_file_once() {
    let first = Studio::new().await;
    let second = first.twin(Options::default()).await;
    first.draw_many(200);

    let (one, other) = tokio::join!(first.rescan(), second.rescan());

    assert_eq!(one.summary.counters["added"] + other.summary.counters["added"], 200);
    second.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn reports_are_remembered_after_reopening() {
    let studio = Studio::new().await;
    studio.put("junk.png", b"junk");
    let (older, newer) = (studio.rescan().await, studio.rescan().await);

    let studio = studio.reopen(Options::default()).await;

    assert_eq!(studio.jobs().list().await.unwrap(), [newer.summary, older.summary.clone()]);
    assert_eq!(studio.jobs().report(older.summary.id).await.unwrap(), older);
    assert_eq!(rows(&older, "errors"), ["junk.png"]);
}

#[tokio::test]
async fn a_scan_hands_on_to_the_previews_job_only_when_there_is_work_for_it() {
    let studio = Studio::new().await;
    studio.draw_all(&["fox.png"]);
    let latest_after_a_scan = async || {
        studio.finished(studio.scan(AfterScan::MakePreviews).await.unwrap()).await;
        studio.finished(studio.jobs().list().await.unwrap().remove(0)).await.summary.status_line
    };

    assert_eq!(latest_after_a_scan().await, "Made 1 preview.");
    assert_eq!(latest_after_a_scan().await, "No new files.");
}
