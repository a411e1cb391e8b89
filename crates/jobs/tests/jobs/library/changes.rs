//! Files and drives that change between scans.

use std::fs;

use promptarium_db_core::ImageState;
use promptarium_jobs::{Error, PreviewScope};

use super::{LONG_AGO, Studio, counts};
use crate::pictures::{picture, save};

#[tokio::test]
async fn a_deleted_file_is_missing_until_it_comes_back_with_the_same_id() {
    let studio = Studio::scanned(&["deep/fox.png", "owl.png"]).await;
    let id = studio.id("deep/fox.png").await;

    studio.rename("deep", "../away");
    let report = studio.rescan().await;

    assert_eq!(report.summary.status_line, "No new files. 1 file marked missing.");
    assert_eq!(studio.paths("").await, ["owl.png"]);
    assert_eq!(studio.paths("is:missing").await, ["deep/fox.png"]);
    assert!(matches!(studio.original(id).await, Err(Error::FileMissing)));
    assert_eq!(counts(&studio.rescan().await), [("known", 1)]);

    studio.rename("../away", "deep");
    studio.rescan().await;

    assert_eq!(studio.images("fox").await[0].id, id);
}

#[tokio::test]
async fn an_overwritten_file_is_a_new_image_with_a_new_preview() {
    let studio = Studio::scanned(&["fox.png"]).await;
    studio.previews(PreviewScope::New).await;
    let old = studio.id("fox.png").await;
    let old_preview = studio.preview(old).await.unwrap();

    // Of the same size, so that only its hash tells it from a touched file.
    studio.draw("fox.png", "cat.png", 5);
    assert!(matches!(studio.original(old).await, Err(Error::FileChanged)));
    assert_eq!(counts(&studio.rescan().await), [("added", 1)]);

    let new = studio.id("fox.png").await;
    assert_ne!(new, old);
    assert_ne!(studio.preview(new).await.unwrap(), old_preview);
    assert_eq!(studio.library().image(old).await.unwrap().unwrap().state, ImageState::Replaced);
    assert!(matches!(studio.original(old).await, Err(Error::FileChanged)));
    assert_eq!(studio.paths("").await, ["fox.png"]);
}

#[tokio::test]
async fn a_hashed_file_that_is_only_touched_keeps_its_id_and_hash() {
    let studio = Studio::scanned(&["fox.png"]).await;
    studio.previews(PreviewScope::New).await;
    let before = studio.image("fox.png").await;

    save(studio.output("fox.png"), picture("fox.png", 0), LONG_AGO + 3600);

    assert_eq!(counts(&studio.rescan().await), [("updated", 1)]);
    let after = studio.image("fox.png").await;
    assert_eq!((after.id, after.sha256), (before.id, before.sha256));
    assert!(studio.original(after.id).await.is_ok());
}

#[tokio::test]
async fn a_file_that_was_cut_short_keeps_its_id_when_it_is_completed() {
    let studio = Studio::new().await;
    studio.put("fox.png", &picture("a fox", 1)[..100]);
    studio.rescan().await;
    studio.previews(PreviewScope::New).await;
    let id = studio.id("fox.png").await;

    studio.draw("fox.png", "a fox", 1);

    assert_eq!(counts(&studio.rescan().await), [("updated", 1)]);
    assert_eq!(studio.images("fox").await[0].id, id);
    assert!(studio.preview(id).await.is_ok());
}

#[tokio::test]
async fn an_unplugged_drive_is_offline_and_loses_nothing() {
    for leaves_mount_point in [false, true] {
        let studio = Studio::scanned(&["fox.png", "deep/owl.png"]).await;
        let before = studio.images("").await;

        fs::rename(studio.output(""), studio.root.join("away")).unwrap();
        if leaves_mount_point {
            fs::create_dir(studio.output("")).unwrap();
        }
        let report = studio.rescan().await;

        assert_eq!(counts(&report), []);
        assert!(report.summary.status_line.contains("The source output is offline"));
        assert!(!studio.source().await.online);
        assert_eq!(studio.images("").await, before);
        assert_eq!(counts(&studio.previews(PreviewScope::New).await), []);

        if leaves_mount_point {
            fs::remove_dir(studio.output("")).unwrap();
        }
        fs::rename(studio.root.join("away"), studio.root.join("output")).unwrap();

        assert_eq!(counts(&studio.rescan().await), [("known", 2)]);
        assert!(studio.source().await.online);
    }
}

#[tokio::test]
async fn a_source_that_was_emptied_and_refilled_is_online() {
    let studio = Studio::scanned(&["fox.png"]).await;
    studio.delete("fox.png");
    studio.draw("owl.png", "an owl", 1);

    assert_eq!(counts(&studio.rescan().await), [("added", 1), ("missing", 1)]);
    assert!(studio.source().await.online);
}

#[cfg(unix)]
#[tokio::test]
async fn an_unreadable_folder_is_one_error_and_marks_nothing_missing() {
    let studio = Studio::scanned(&["fox.png", "locked/cat.png", "locked/deep/owl.png"]).await;
    if !super::forbid(&studio.output("locked")) {
        return;
    }

    let report = studio.rescan().await;
    super::set_mode(&studio.output("locked"), 0o755);

    assert_eq!(counts(&report), [("errors", 1), ("known", 1)]);
    assert_eq!(super::rows(&report, "errors"), ["locked"]);
    assert_eq!(studio.paths("").await.len(), 3);
}

#[tokio::test]
async fn another_picture_does_not_complete_a_truncated_one() {
    let studio = Studio::new().await;
    let cat = picture("a cat", 1);
    studio.put("x.png", &cat[..cat.len() - 100]);
    studio.rescan().await;
    let id = studio.id("x.png").await;

    studio.draw("x.png", "something else entirely", 2);
    studio.rescan().await;
    assert_ne!(studio.id("x.png").await, id);
}

#[tokio::test]
async fn a_clip_takes_the_prompt_of_a_companion_that_arrives_later() {
    let studio = Studio::new().await;
    for name in ["day/clip.mp4", "day/clip-audio.mp4", "day/clip2.mp4"] {
        studio.put(name, super::VIDEO);
    }
    studio.rescan().await;
    let id = studio.id("day/clip.mp4").await;

    let graph = crate::pictures::graph("a fox", 1).replace("SaveImage", "VHS_VideoCombine");
    studio.put("day/clip.png", crate::pictures::png(1, &[("prompt", graph.as_bytes())]));
    studio.rescan().await;
    assert_eq!(studio.paths("fox").await, ["day/clip-audio.mp4", "day/clip.mp4", "day/clip.png"]);
    assert_eq!(studio.id("day/clip.mp4").await, id);
}
