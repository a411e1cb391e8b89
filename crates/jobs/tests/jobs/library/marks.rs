use std::fs;

use promptarium_db_core::MarksChange;
use promptarium_jobs::Error;

use super::Studio;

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
