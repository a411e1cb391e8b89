//! The trash through failures, crashes, races with scans, and lost libraries.

use std::io::{self, ErrorKind};
use std::sync::Barrier;

use promptarium_db_core::{DATABASE_FILE, FileReading, ImageState, Ingested, TRASH_FOLDER};
use promptarium_jobs::{Error, TrashStep};

use super::keeping::stars;
use super::trash::everything;
use super::*;

pub(super) fn at(wanted: TrashStep, then: impl Fn() -> io::Result<()> + Send + Sync + 'static) -> Options {
    let observer = move |step| if step == wanted { then() } else { Ok(()) };
    Options { trash_observer: Some(Arc::new(observer)), ..Options::default() }
}

impl Studio {
    /// Does `work` and then puts the older database back. A kill before the commit leaves the same.
    async fn unrecorded(self, work: impl AsyncFnOnce(&Self)) -> Self {
        let database = self.root.join("library").join(DATABASE_FILE);
        self.close().await;
        let older = fs::read(&database).unwrap();
        let studio = self.twin(Options::default()).await;
        work(&studio).await;
        studio.close().await;
        fs::write(&database, older).unwrap();
        self.twin(Options::default()).await
    }
}

#[tokio::test]
async fn a_failure_at_any_step_leaves_the_file_where_it_was() {
    for (step, kind) in [(TrashStep::Noted, ErrorKind::StorageFull), (TrashStep::Moved, ErrorKind::Other)] {
        let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
        let (fox, owl) = (studio.id("fox.png").await, studio.trash_path("owl.png").await);
        let failing = studio.twin(at(step, move || Err(kind.into()))).await;

        assert!(matches!(failing.trash(fox).await, Err(Error::NotMoved(_))));
        if step == TrashStep::Moved {
            assert!(matches!(failing.restore(owl).await, Err(Error::NotMoved(_))));
        }
        assert_eq!((studio.in_trash().await, studio.trash_folder_size()), (vec!["owl.png".into()], 2));
        studio.assert_equals_a_fresh_scan().await;
        studio.restore(owl).await.unwrap();
    }
}

#[tokio::test]
async fn a_file_that_is_saved_over_at_the_last_moment_is_not_trashed() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let path = studio.output("fox.png");
    let racing = studio.twin(at(TrashStep::Noted, move || fs::write(&path, "newer"))).await;

    assert!(matches!(racing.trash(studio.id("fox.png").await).await, Err(Error::FileChanged)));
    assert_eq!((fs::read(studio.output("fox.png")).unwrap(), studio.trash_folder_size()), (b"newer".into(), 0));
}

#[tokio::test]
async fn a_scan_finds_the_moves_that_the_database_missed_and_keeps_every_id() {
    let names = ["trashed.png", "restored.png", "renamed.png", "emptied.png", "twice.png"];
    let studio = Studio::scanned(&names).await;
    let mut ids = vec![studio.id(names[0]).await];
    for name in &names[1..] {
        ids.push(studio.trash_path(name).await);
    }
    studio.draw("renamed.png", "a newcomer", 9);
    let studio = studio.unrecorded(async |studio| {
        for id in [ids[1], ids[2], ids[4]] {
            studio.restore(id).await.unwrap();
        }
        for id in [ids[0], ids[4]] {
            studio.trash(id).await.unwrap();
        }
        fs::remove_file(studio.by_id(ids[3]).await.full_path).unwrap();
    });
    let studio = studio.await;

    let before = fingerprint(&studio.output(""));
    assert_eq!(counts(&studio.rescan().await), [("added", 1), ("found_in_trash", 2), ("known", 2)]);
    assert_eq!(fingerprint(&studio.output("")), before, "a scan writes nothing in a source");
    let images = studio.library().images(&ids).await.unwrap();
    assert_eq!(
        Vec::from_iter(images.iter().map(|image| (&*image.path, image.state))),
        [
            ("trashed.png", ImageState::Trashed),
            ("restored.png", ImageState::Listed),
            ("renamed (2).png", ImageState::Listed),
            ("emptied.png", ImageState::Emptied),
            ("twice.png", ImageState::Trashed),
        ]
    );
    assert_eq!(counts(&studio.restore_everything().await), [("restored", 2)]);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn the_trash_of_a_removed_source_returns_with_its_marks_beside_the_files_that_took_its_names() {
    let studio = Studio::scanned(&["a/fox.png"]).await;
    studio.mark(studio.id("a/fox.png").await, &stars(4, "red"), None).await.unwrap();
    studio.trash_path("a/fox.png").await;
    studio.draw("a/fox.png", "an owl", 5);
    studio.rescan().await;
    studio.trash_path("a/fox.png").await;
    studio.draw("a/fox.png", "a gull", 6);
    studio.remove_source(&studio.source().await).await.unwrap();

    studio.add_folder("output").await;
    assert_eq!(counts(&studio.rescan().await), [("added", 1), ("found_in_trash", 2)]);
    assert_eq!(counts(&studio.restore_everything().await), [("renamed", 2), ("restored", 2)]);
    assert_eq!(studio.paths("gull").await, ["a/fox.png"]);
    assert_eq!(studio.images("fox rating:4").await.len(), 1);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_note_that_names_no_place_in_the_source_is_ignored() {
    let studio = Studio::scanned(&["fox.png"]).await;
    for (index, path) in ["../out.png", "/out.png", ".hidden/x.png", "run.sh", ""].into_iter().enumerate() {
        let entry = format!("{TRASH_FOLDER}/{index}-abc.png");
        studio.draw(&entry, "a fox", 1);
        studio.put(entry + ".json", format!(r#"{{"path": "{path}", "trashed_at": 1, "as_duplicate": false}}"#));
    }
    assert_eq!(counts(&studio.rescan().await), [("known", 1)]);
}

#[tokio::test]
async fn the_trash_outlasts_an_unplugged_drive_and_follows_a_relocated_source() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let id = studio.trash_path("fox.png").await;
    fs::rename(studio.output(""), studio.root.join("moved")).unwrap();
    fs::create_dir(studio.output("")).unwrap();
    studio.rescan().await;
    assert_eq!(studio.in_trash().await, ["fox.png"]);

    let source = studio.relocate_source(&studio.source().await, &studio.root.join("moved")).await.unwrap();
    assert!(!studio.has_left_trash_behind(&source).await.unwrap());
    fs::rename(source.path.join(TRASH_FOLDER), studio.output(TRASH_FOLDER)).unwrap();
    assert!(studio.has_left_trash_behind(&source).await.unwrap());
    studio.draw("../moved/owl.png", "an owl", 2);
    studio.rescan().await;
    assert_eq!(studio.in_trash().await, [""; 0]);

    fs::rename(studio.output(TRASH_FOLDER), source.path.join(TRASH_FOLDER)).unwrap();
    studio.rescan().await;
    studio.restore(id).await.unwrap();
    assert_eq!(studio.paths("").await, ["fox.png", "owl.png"]);
}

#[tokio::test]
async fn what_a_scan_sees_before_or_during_a_move_is_never_recorded() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let (fox, library) = (studio.image("fox.png").await, studio.library());
    let reading = [FileReading {
        folder: PathBuf::new(),
        name: "fox.png".into(),
        stamp: fox.stamp,
        replaces: None,
        sha256: None,
        pixel_digest: None,
        unfinished: false,
        reader_version: 1,
        facts: fox.facts,
        graph: None,
        workflow: None,
    }];
    let barrier = Arc::new(Barrier::new(2));
    let theirs = Arc::clone(&barrier);
    let pause = move || {
        theirs.wait();
        theirs.wait();
        Ok(())
    };
    let mover = studio.twin(at(TrashStep::Moved, pause)).await;
    let meet = async || {
        let barrier = Arc::clone(&barrier);
        tokio::task::spawn_blocking(move || barrier.wait()).await.unwrap();
    };

    for is_trashing in [true, false] {
        let moving = async { if is_trashing { mover.trash(fox.id).await } else { mover.restore(fox.id).await } };
        let scanning = async {
            meet().await;
            assert_eq!(studio.output("fox.png").exists(), !is_trashing);
            let seen = library.revision().await.unwrap();
            let ids = [fox.id];
            let gone = library.set_missing_seen(&ids, true, seen);
            let (gone, found, ()) = tokio::join!(gone, library.ingest_seen(fox.source, &reading, seen), meet());
            assert_eq!((gone.unwrap(), found.unwrap()), (0, vec![Ingested::Overtaken]));
        };
        tokio::join!(moving, scanning).0.unwrap();
    }
    assert_eq!(studio.id("fox.png").await, fox.id);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn culling_beside_the_watcher_and_scans_of_another_process_changes_no_id() {
    let studio = Studio::new().await;
    studio.draw_many(12);
    studio.watch().await;
    let (other, before) = (studio.twin(Options::default()).await, studio.images("").await);

    let mut missing = 0;
    for _ in 0..3 {
        let cull = async {
            for image in &before {
                studio.trash(image.id).await.unwrap();
            }
            studio.restore_everything().await;
            studio.finished(studio.trash_all(&everything(), false).await.unwrap()).await;
            studio.restore_everything().await;
        };
        missing += tokio::join!(cull, other.rescan()).1.groups["missing"].count;
    }
    studio.close().await;
    let after = other.images("").await;
    assert_eq!(missing, 0);
    assert!(after.iter().map(|image| image.id).eq(before.iter().map(|image| image.id)));
    other.assert_equals_a_fresh_scan().await;
}
