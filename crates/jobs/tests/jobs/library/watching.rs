//! Keeping a library current without being asked.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use promptarium_db_core::{Kind, Library};
use promptarium_jobs::registry::{Admission, JobSpec};
use promptarium_jobs::{Options, WatchState};

use super::{Studio, VIDEO, fingerprint};
use crate::pictures::picture;

impl Studio {
    async fn watching(paths: &[&str]) -> Self {
        let studio = Self::new().await;
        studio.draw_all(paths);
        studio.watch().await;
        studio
    }

    /// Saves a picture as ComfyUI does, with the present time.
    fn generate(&self, path: &str) {
        fs::create_dir_all(self.output(path).parent().unwrap()).unwrap();
        fs::write(self.output(path), picture(path, 99)).unwrap();
    }

    async fn state(&self) -> WatchState {
        self.watch_state(self.source().await.id)
    }
}

#[tokio::test]
async fn new_files_are_listed_also_in_new_folders() {
    let studio = Studio::new().await;
    assert_eq!(studio.state().await, WatchState::Off);
    studio.watch().await;
    assert_eq!(studio.state().await, WatchState::Watching);

    for path in [".hidden/bat.png", "notes.txt", "fox.png", "a/b/c/owl.png"] {
        studio.generate(path);
    }
    studio.until_listed(&["a/b/c/owl.png", "fox.png"]).await;

    studio.generate("a/b/c/cat.png");
    studio.until_listed(&["a/b/c/cat.png", "a/b/c/owl.png", "fox.png"]).await;
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_folder_is_followed_as_it_is_moved_in_renamed_and_moved_out() {
    let studio = Studio::watching(&["fox.png", "../outside/deep/owl.png"]).await;

    studio.rename("../outside", "in");
    studio.until_listed(&["fox.png", "in/deep/owl.png"]).await;

    studio.rename("in", "renamed");
    studio.until_listed(&["fox.png", "renamed/deep/owl.png"]).await;
    studio.generate("renamed/deep/cat.png");
    studio.until_listed(&["fox.png", "renamed/deep/cat.png", "renamed/deep/owl.png"]).await;

    studio.rename("renamed", "../outside");
    studio.until_listed(&["fox.png"]).await;
}

#[tokio::test]
async fn files_are_followed_as_they_are_renamed_deleted_and_overwritten() {
    let studio = Studio::watching(&["fox.png", "owl.png"]).await;

    studio.rename("fox.png", "Fox.png");
    studio.until_listed(&["Fox.png", "owl.png"]).await;

    studio.delete("owl.png");
    studio.until_listed(&["Fox.png"]).await;

    studio.draw("Fox.png", "a badger", 5);
    studio.until(async || studio.paths("badger").await == ["Fox.png"]).await;
}

#[tokio::test]
async fn a_file_that_starts_empty_and_fills_slowly_is_indexed_once_and_whole() {
    let studio = Studio::watching(&[]).await;
    let bytes = picture("a slow fox", 1);
    let mut file = File::create(studio.output("slow.png")).unwrap();

    for (step, piece) in bytes.chunks(bytes.len() / 4).enumerate() {
        // Once a later file is listed, the watcher has seen this one half written.
        studio.generate(&format!("marker{step}.png"));
        studio.until(async || studio.paths("name:marker").await.len() > step).await;
        file.write_all(piece).unwrap();
    }
    drop(file);

    let is_whole = async || studio.images("slow").await.iter().any(|image| image.stamp.size == bytes.len() as u64);
    studio.until(is_whole).await;
    let ids: Vec<_> = studio.images("").await.iter().map(|image| image.id.0).collect();
    assert_eq!(ids.iter().max(), Some(&(ids.len() as i64)), "an id was spent on a half-written file");
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_video_is_listed_once_it_has_settled() {
    let studio = Studio::watching(&[]).await;

    fs::write(studio.output("clip.mp4"), VIDEO).unwrap();

    studio.until_listed(&["clip.mp4"]).await;
    assert_eq!(studio.image("clip.mp4").await.facts.kind, Kind::Video);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_file_of_a_burst_is_lost() {
    let studio = Studio::watching(&[]).await;

    (0..1500).for_each(|number| studio.generate(&format!("{}/{number}.png", number % 7)));

    studio.until(async || studio.source().await.images == 1500).await;
    studio.assert_equals_a_fresh_scan().await;
    studio.close().await;
}

#[tokio::test]
async fn a_root_that_is_deleted_and_made_again_is_watched_again() {
    let studio = Studio::watching(&["fox.png"]).await;

    fs::remove_dir_all(studio.output("")).unwrap();
    studio.until(async || !studio.source().await.online).await;
    assert_eq!(studio.paths("").await, ["fox.png"]);
    assert_eq!(studio.state().await, WatchState::Polling);

    studio.generate("owl.png");
    studio.until_listed(&["owl.png"]).await;
    assert_eq!(studio.state().await, WatchState::Watching);
    studio.generate("cat.png");
    studio.until_listed(&["cat.png", "owl.png"]).await;
}

#[tokio::test]
async fn a_drive_that_is_plugged_in_after_the_start_is_watched() {
    let studio = Studio::new().await;
    fs::remove_dir(studio.output("")).unwrap();
    studio.watch().await;
    assert_eq!(studio.state().await, WatchState::Polling);

    studio.generate("fox.png");

    studio.until_listed(&["fox.png"]).await;
    assert_eq!(studio.state().await, WatchState::Watching);
}

#[cfg(unix)]
#[tokio::test]
async fn files_that_stay_unreadable_do_not_start_scan_after_scan() {
    let studio = Studio::new().await;
    studio.draw_many(200);
    let files = super::tree(&studio.output("")).into_iter().filter(|(_, found)| found.is_file());
    if !files.map(|(path, _)| path).all(|path| super::forbid(&path)) {
        return;
    }
    studio.watch().await;

    // A root that was away is walked in full.
    fs::rename(studio.output(""), studio.root.join("away")).unwrap();
    studio.until(async || !studio.source().await.online).await;
    fs::rename(studio.root.join("away"), studio.root.join("output")).unwrap();
    studio.until(async || studio.source().await.online).await;

    assert_eq!(studio.jobs().list().await.unwrap().iter().filter(|job| job.kind == "scan").count(), 1);
}

#[tokio::test]
async fn sources_that_another_process_adds_and_removes_are_followed() {
    let studio = Studio::watching(&["../second/fox.png"]).await;
    let other = studio.twin(Options::default()).await;
    let first = studio.source().await;

    other.library().remove_source(first.id).await.unwrap();
    let second = other.add_folder("second").await;

    studio.until_listed(&["fox.png"]).await;
    assert_eq!((studio.watch_state(first.id), studio.watch_state(second.id)), (WatchState::Off, WatchState::Watching));
    studio.generate("ignored.png");
    studio.generate("../second/owl.png");
    studio.until_listed(&["fox.png", "owl.png"]).await;
}

#[tokio::test]
async fn a_new_picture_has_its_hash_and_preview_without_being_viewed() {
    let studio = Studio::watching(&[]).await;

    studio.generate("fox.png");
    studio.until_listed(&["fox.png"]).await;

    // Recording a hash raises no revision, so there is no change to wait on.
    let hashed = async {
        while studio.image("fox.png").await.sha256.is_none() {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(super::PATIENCE, hashed).await.unwrap();
    assert!(super::tree(&studio.root.join("library/previews")).iter().any(|(_, found)| found.is_file()));
}

#[tokio::test]
async fn nothing_is_written_after_closing() {
    let studio = Studio::watching(&[]).await;
    let witness = Studio::open(studio.folder.clone(), "witness", Options::default()).await;
    witness.add_folder("output").await;
    witness.watch().await;
    studio.draw_many(150);
    studio.until(async || studio.source().await.images > 0).await;

    studio.close().await;
    let closed = fingerprint(&studio.root.join("library"));
    studio.generate("late.png");
    // An engine that is still open shows when the closed one would have acted.
    witness.until(async || witness.paths("late").await == ["late.png"]).await;

    assert_eq!(fingerprint(&studio.root.join("library")), closed);
    let library = Library::open(studio.root.join("library")).await.unwrap();
    assert_eq!(library.known_file(library.sources().await.unwrap()[0].id, "late.png".as_ref()).await.unwrap(), None);
}

#[tokio::test]
async fn the_routine_walk_leaves_alone_what_a_cancelled_scan_left_but_new_files_are_listed() {
    let studio = Studio::new().await;
    studio.draw_all(&["old.png"]);
    let in_the_way = studio.jobs().hold(JobSpec::new("edit", "Edit", Admission::Records)).await.unwrap();
    let scan = studio.keep_current().await.unwrap().unwrap();
    studio.jobs().cancel(scan.id);
    studio.jobs().wait(scan.id).await.unwrap();
    drop(in_the_way);
    while studio.state().await != WatchState::Watching {
        tokio::task::yield_now().await;
    }

    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(60)).await;
    tokio::time::resume();
    // With an old time, as a file that is moved in has.
    studio.draw_all(&["new.png"]);

    studio.until_listed(&["new.png"]).await;
    assert_eq!(studio.jobs().list().await.unwrap().iter().filter(|job| job.kind == "scan").count(), 1);
    studio.rescan().await;
    studio.until_listed(&["new.png", "old.png"]).await;
}

#[tokio::test]
async fn files_are_still_listed_when_their_previews_cannot_be_saved() {
    let studio = Studio::watching(&[]).await;
    _ = fs::remove_dir_all(studio.root.join("library/previews"));
    fs::write(studio.root.join("library/previews"), "in the way").unwrap();

    studio.generate("fox.png");
    studio.until_listed(&["fox.png"]).await;
    studio.generate("owl.png");
    studio.until_listed(&["fox.png", "owl.png"]).await;
}
