use std::fs;

use promptarium_db_core::{ImageId, MarksChange, Search, Selection};
use promptarium_jobs::registry::{Admission, JobContext, JobFailure, JobSpec, JobState};
use promptarium_jobs::{Error, Options};

use super::{Studio, counts, rows};

fn favourite() -> MarksChange {
    MarksChange { favorite: Some(true), ..MarksChange::default() }
}

#[tokio::test]
async fn an_unhashed_file_is_hashed_when_it_is_marked_and_can_then_be_marked_with_its_drive_away() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    let (fox, owl) = (studio.id("fox.png").await, studio.id("owl.png").await);
    studio.mark(fox, &favourite(), None).await.unwrap();
    assert!(studio.image("fox.png").await.sha256.is_some());

    fs::rename(studio.root.join("output"), studio.root.join("away")).unwrap();
    studio.rescan().await;
    let rate = MarksChange { rating: Some(Some(4)), ..MarksChange::default() };
    let marks = studio.mark(fox, &rate, None).await.unwrap();
    assert_eq!((marks.rating, marks.favorite), (Some(4), true));
    assert!(matches!(studio.mark(owl, &rate, None).await, Err(Error::FileMissing)));
}

#[tokio::test]
async fn a_file_that_changed_is_refused_whether_or_not_it_was_hashed_or_scanned_since() {
    let studio = Studio::scanned(&["hashed.png", "unhashed.png"]).await;
    let ids = [studio.id("hashed.png").await, studio.id("unhashed.png").await];
    studio.mark(ids[0], &MarksChange::default(), None).await.unwrap();
    studio.draw("hashed.png", "a stoat", 8);
    studio.draw("unhashed.png", "a hare", 9);

    for _ in ["before a scan", "after it"] {
        for id in ids {
            assert!(matches!(studio.mark(id, &favourite(), None).await, Err(Error::FileChanged)));
        }
        studio.rescan().await;
    }
    assert_eq!(studio.paths("is:favorite").await, [""; 0]);
}

#[tokio::test]
async fn named_files_that_are_new_or_changed_are_read_first_and_no_others() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    studio.draw("fox.png", "a stoat", 7);
    studio.draw("day/new.png", "a hare", 8);
    studio.draw("day/other.png", "a gull", 9);

    studio.mark_files(&[studio.output("fox.png"), studio.output("day/new.png")], &favourite()).await.unwrap();

    assert_eq!(studio.paths("is:favorite (stoat OR hare)").await, ["day/new.png", "fox.png"]);
    assert_eq!(studio.paths("-is:favorite").await, ["owl.png"]);
    studio.rescan().await;
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn every_file_that_cannot_be_marked_is_named_and_then_none_is_marked() {
    let studio = Studio::scanned(&["fox.png", "day/gone.png"]).await;
    studio.delete("day/gone.png");
    studio.put("notes.txt", "text");
    studio.draw("../outside.png", "a hare", 8);
    let files =
        ["fox.png", "notes.txt", "../outside.png", "day", "never.png", "day/gone.png"].map(|path| studio.output(path));
    let revision = studio.library().revision().await.unwrap();

    let Err(Error::NotMarked(refused)) = studio.mark_files(&files, &favourite()).await else { panic!("not refused") };

    assert_eq!(Vec::from_iter(refused.into_iter().map(|(file, _)| file)), files[1..]);
    assert_eq!(studio.library().revision().await.unwrap(), revision);
    assert_eq!(studio.paths("is:favorite").await, [""; 0]);
}

async fn until_cancelled(job: JobContext) -> Result<String, JobFailure> {
    job.cancelled().await;
    Ok(String::new())
}

fn everything() -> Selection {
    Selection::Matching { search: Search::new(""), except: Vec::new() }
}

#[tokio::test]
async fn a_bulk_edit_hashes_what_it_must_and_names_the_files_that_it_cannot_mark() {
    let studio = Studio::scanned(&["fox.png", "done.png", "day/gone.png", "changed.png", "replaced.png"]).await;
    let mut images = studio.library().selected(&everything()).await.unwrap();
    images.push(ImageId(99));
    studio.mark(studio.id("done.png").await, &favourite(), None).await.unwrap();
    studio.mark(studio.id("replaced.png").await, &MarksChange::default(), None).await.unwrap();
    studio.draw("replaced.png", "a hare", 9);
    studio.rescan().await;
    studio.delete("day/gone.png");
    studio.draw("changed.png", "a stoat", 8);

    let (edit, job) = studio.edit_marks(&Selection::Images(images), favourite()).await.unwrap();
    let report = studio.finished(job).await;

    assert_eq!(counts(&report), [("changed", 1), ("failed", 4), ("unchanged", 1)]);
    assert_eq!(rows(&report, "failed"), ["changed.png", "day/gone.png", "image 99", "replaced.png"]);
    assert_eq!((report.summary.processed, studio.paths("is:favorite").await.len()), (6, 2));
    let studio = studio.reopen(Options::default()).await;
    assert_eq!(studio.undo_edit(edit).await.unwrap().restored, 1);
    assert_eq!(studio.paths("is:favorite").await, ["done.png"]);
}

#[tokio::test]
async fn a_large_edit_goes_in_batches_beside_other_work_and_is_undone_as_one() {
    let studio = Studio::new().await;
    studio.draw_many(45);
    studio.rescan().await;
    let scan = JobSpec::new("scan", "A long scan", Admission::Records).cancellable();
    studio.jobs().start(scan, until_cancelled).await.unwrap();
    let change = MarksChange { add_tags: (0..500).map(|tag| tag.to_string()).collect(), ..MarksChange::default() };
    let revision = studio.library().revision().await.unwrap();

    let (edit, job) = studio.edit_marks(&everything(), change).await.unwrap();

    assert_eq!(counts(&studio.finished(job).await), [("changed", 45)]);
    assert_eq!(studio.library().revision().await.unwrap(), revision + 3);
    assert_eq!(studio.undo_edit(edit).await.unwrap().restored, 45 * 500);
    assert_eq!(studio.paths("is:untagged").await.len(), 45);
    studio.close().await;
}

#[tokio::test]
async fn edits_take_turns_and_undoing_one_that_waits_cancels_it() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let earlier = JobSpec::new("mark", "A long edit", Admission::Background).cancellable();
    let earlier = studio.jobs().start(earlier, until_cancelled).await.unwrap();
    let (unwanted, _) = studio.edit_marks(&everything(), favourite()).await.unwrap();
    let rate = |rating| MarksChange { rating: Some(Some(rating)), ..MarksChange::default() };
    studio.edit_marks(&everything(), rate(2)).await.unwrap();
    let (_, last) = studio.edit_marks(&everything(), rate(4)).await.unwrap();

    studio.undo_edit(unwanted).await.expect_err("it altered nothing");
    studio.jobs().cancel(earlier.id);
    studio.finished(last).await;

    assert_eq!(studio.paths("rating:4 -is:favorite").await, ["fox.png"]);
    assert_eq!(studio.library().edits().await.unwrap().len(), 2);
}

#[tokio::test]
async fn an_edit_that_is_cancelled_midway_keeps_whole_batches_which_can_be_undone() {
    let studio = Studio::new().await;
    studio.draw_many(45);
    studio.rescan().await;
    let change = MarksChange { add_tags: (0..500).map(|tag| tag.to_string()).collect(), ..MarksChange::default() };
    let batch = change.batch_size();

    let (edit, job) = studio.edit_marks(&everything(), change).await.unwrap();
    // Writers take turns, so at most one batch passes between two of these locks.
    loop {
        let _write_lock = studio.library().change_trash().await.unwrap();
        if !studio.library().edits().await.unwrap().is_empty() {
            studio.jobs().cancel(job.id);
            break;
        }
    }
    let ended = studio.jobs().wait(job.id).await.unwrap();

    let marked = studio.paths("tag:0").await.len();
    assert_eq!((ended.state, marked % batch, studio.paths("tag:499").await.len()), (JobState::Cancelled, 0, marked));
    assert!((1..45).contains(&marked), "{marked}");
    assert_eq!(studio.undo_edit(edit).await.unwrap().restored as usize, marked * 500);
    assert_eq!(studio.paths("is:untagged").await.len(), 45);
    assert_eq!(studio.library().check().await.unwrap(), [""; 0]);
}
