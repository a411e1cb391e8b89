//! Giving a source another folder.

use std::fs;

use promptarium_db_core::{MarksChange, Source};
use promptarium_jobs::registry::{self, Admission, JobSpec};
use promptarium_jobs::{AfterScan, Error, FolderFault, Options, PreviewScope, Result, WatchState};

use super::{LONG_AGO, Studio, counts, fingerprint};
use crate::pictures::{picture, save};

impl Studio {
    fn move_output(&self, to: &str) {
        fs::rename(self.root.join("output"), self.root.join(to)).unwrap();
    }

    async fn relocate(&self, to: &str) -> Result<Source> {
        self.relocate_source(&self.source().await, &self.root.join(to)).await
    }
}

#[tokio::test]
async fn a_relocated_source_keeps_its_ids_marks_and_previews_and_nothing_is_read_again() {
    let studio = Studio::scanned(&["fox.png", "birds/owl.png"]).await;
    studio.previews(PreviewScope::New).await;
    let rating = MarksChange { rating: Some(Some(4)), ..MarksChange::default() };
    studio.mark(studio.id("fox.png").await, &rating, None).await.unwrap();
    let listing = async || Vec::from_iter(studio.images("").await.into_iter().map(|it| (it.id, it.sha256, it.facts)));
    let (before, previews) = (listing().await, fingerprint(&studio.root.join("library/previews")));
    studio.move_output("moved");
    let scan = studio.jobs().wait(studio.scan(AfterScan::Stop).await.unwrap().id).await.unwrap();
    assert!(scan.status_line.contains("relocate"), "{}", scan.status_line);
    // Zeros of the same size and time, which any reading would show as damage.
    for (seed, name) in (0..).zip(["fox.png", "birds/owl.png"]) {
        save(studio.root.join("moved").join(name), vec![0; picture(name, seed).len()], LONG_AGO + seed);
    }

    let source = studio.relocate("moved").await.unwrap();

    assert_eq!((source.path, source.online, source.images), (studio.root.join("moved"), true, 2));
    assert_eq!(counts(&studio.rescan().await), [("known", 2)]);
    assert_eq!(counts(&studio.previews(PreviewScope::New).await), []);
    assert_eq!(listing().await, before);
    assert_eq!(studio.paths("rating:4").await, ["fox.png"]);
    assert_eq!(fingerprint(&studio.root.join("library/previews")), previews);
}

#[tokio::test]
async fn a_partial_copy_with_new_times_is_known_by_its_bytes() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    studio.previews(PreviewScope::New).await;
    let fox = studio.id("fox.png").await;
    save(studio.root.join("copy/fox.png"), picture("fox.png", 0), LONG_AGO + 50);

    studio.relocate("copy").await.unwrap();
    studio.rescan().await;

    assert_eq!(studio.id("../copy/fox.png").await, fox);
    assert_eq!(studio.paths("is:missing").await, ["owl.png"]);
    assert_eq!(studio.source().await.missing, 1);
}

#[tokio::test]
async fn a_wrong_folder_is_refused_with_its_fault_and_nothing_changes() {
    let studio = Studio::scanned(&["fox.png"]).await;
    studio.previews(PreviewScope::New).await;
    let (source, fox) = (studio.source().await, picture("fox.png", 0));
    studio.add_folder("other").await;
    save(studio.root.join("other/deep/fox.png"), &fox, LONG_AGO);
    save(studio.root.join("namesakes/fox.png"), picture("quite another fox", 7), LONG_AGO);
    save(studio.root.join("lookalikes/fox.png"), vec![0; fox.len()], LONG_AGO + 1);

    for (folder, expected) in [
        ("nowhere", FolderFault::NotFound),
        ("library", FolderFault::InsideLibrary),
        ("other", FolderFault::InOtherSource),
        ("other/deep", FolderFault::InOtherSource),
        (".", FolderFault::NoKnownFile),
        ("namesakes", FolderFault::NoKnownFile),
        ("lookalikes", FolderFault::NoKnownFile),
    ] {
        let refusal = studio.relocate(folder).await;
        assert!(
            matches!(refusal, Err(Error::InvalidSource { fault, .. }) if fault == expected),
            "{folder}: {refusal:?}"
        );
    }
    assert_eq!(studio.source().await, source);
}

#[tokio::test]
async fn a_source_without_files_may_go_to_any_folder_but_not_while_records_are_changing() {
    let studio = Studio::new().await;
    studio.move_output("moved");
    let hold = studio.jobs().hold(JobSpec::new("import", "Import", Admission::Records)).await.unwrap();

    assert!(matches!(studio.relocate("moved").await, Err(Error::Jobs(registry::Error::Busy { .. }))));
    assert_eq!(studio.source().await.name(), "output");

    hold.finish("Done.").await.unwrap();
    assert_eq!(studio.relocate("moved").await.unwrap().name(), "moved");
}

#[tokio::test]
async fn the_watcher_follows_a_source_that_another_process_relocates() {
    let studio = Studio::new().await;
    studio.draw_all(&["fox.png"]);
    studio.watch().await;
    // The old folder stays, so nothing but the library tells of the change.
    studio.draw("../copy/fox.png", "fox.png", 0);
    studio.draw("../copy/owl.png", "an owl", 1);

    let source = studio.twin(Options::default()).await.relocate("copy").await.unwrap();

    studio.until_listed(&["fox.png", "owl.png"]).await;
    assert_eq!(studio.watch_state(source.id), WatchState::Watching);
    studio.draw("ignored.png", "a bat", 2);
    studio.draw("../copy/cat.png", "a cat", 3);
    studio.until_listed(&["cat.png", "fox.png", "owl.png"]).await;
}
