//! Trashing, putting back and emptying, when nothing else is going on.

use promptarium_db_core::{
    ImageState, InTrash, MarksChange, NameKind, NameSort, PromptSelection, Selection, TRASH_FOLDER,
};
use promptarium_jobs::{Error, TrashFault, generation};
use promptarium_media::metadata::Status;

use super::keeping::{edition, stars};
use super::*;

impl Studio {
    pub(super) async fn trash_path(&self, path: impl AsRef<Path>) -> ImageId {
        self.trash(self.id(path).await).await.unwrap().id
    }

    /// The old paths, the latest to be trashed first.
    pub(super) async fn in_trash(&self) -> Vec<String> {
        self.library().trash(1000, None).await.unwrap().items.into_iter().map(|item| item.image.path).collect()
    }

    pub(super) async fn by_id(&self, id: ImageId) -> Image {
        self.library().image(id).await.unwrap().unwrap()
    }

    pub(super) async fn empty(&self, which: &InTrash) -> JobReport {
        let plan = self.plan_emptying(which).await.unwrap();
        self.finished(self.empty_trash(which, &plan.token).await.unwrap()).await
    }

    pub(super) async fn restore_everything(&self) -> JobReport {
        self.finished(self.restore_all(&InTrash::All).await.unwrap()).await
    }

    /// How many files and notes the trash folder holds.
    pub(super) fn trash_folder_size(&self) -> usize {
        fs::read_dir(self.output(TRASH_FOLDER)).map_or(0, Iterator::count)
    }
}

pub(super) fn everything() -> Selection {
    Selection::Matching { search: Search::new(""), except: Vec::new() }
}

#[tokio::test]
async fn a_trashed_image_keeps_its_id_marks_and_preview_and_comes_back_into_a_folder_that_went() {
    let studio = Studio::scanned(&["a/b/fox.png", "owl.png"]).await;
    let (id, bytes) = (studio.id("a/b/fox.png").await, fs::read(studio.output("a/b/fox.png")).unwrap());
    assert_eq!(studio.trash(id).await.unwrap(), studio.trash(id).await.unwrap(), "twice is the same as once");
    fs::remove_dir_all(studio.output("a")).unwrap();

    assert_eq!(counts(&studio.rescan().await), [("known", 1)]);
    assert_eq!(studio.in_trash().await, ["a/b/fox.png"]);
    assert!(studio.preview(id).await.unwrap().is_file());
    assert_eq!(fs::read(studio.original(id).await.unwrap().path).unwrap(), bytes);
    studio.mark(id, &stars(4, "red"), None).await.unwrap();

    assert_eq!(studio.restore(id).await.unwrap(), studio.restore(id).await.unwrap());
    let back = studio.image("a/b/fox.png").await;
    assert_eq!((back.id, back.rating, fs::read(back.full_path).unwrap()), (id, Some(4), bytes));
    assert_eq!(studio.trash_folder_size(), 0);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn putting_back_takes_a_free_name_even_if_no_scan_has_seen_the_newcomer() {
    let longest = format!("{}x.png", "é".repeat(125));
    for (name, free) in [("fox.png", "fox (2).png".into()), (&*longest, format!("{} (2).png", "é".repeat(123)))] {
        let studio = Studio::scanned(&[name]).await;
        let id = studio.trash_path(name).await;
        studio.draw(name, "an owl", 5);

        let moved = studio.restore(id).await.unwrap();
        assert_eq!((&moved.path, moved.renamed), (&free, true));
        assert_eq!(fs::read(studio.output(name)).unwrap(), picture("an owl", 5));
        assert_eq!(counts(&studio.rescan().await), [("added", 1), ("known", 1)]);
        assert_eq!(studio.id(free).await, id);
    }
}

#[tokio::test]
async fn a_file_that_is_put_back_keeps_its_marks_through_a_rewrite_though_another_had_its_name_meanwhile() {
    let studio = Studio::scanned(&["anchor.png"]).await;
    studio.put("fox.png", edition(1, 0));
    studio.rescan().await;
    studio.mark(studio.id("fox.png").await, &stars(4, "red"), None).await.unwrap();
    let id = studio.trash_path("fox.png").await;
    studio.draw("fox.png", "an owl", 5);
    studio.rescan().await;
    studio.delete("fox.png");

    assert!(!studio.restore(id).await.unwrap().renamed);
    studio.put("fox.png", edition(1, 3));
    studio.rescan().await;
    assert_eq!(studio.image("fox.png").await.rating, Some(4));
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_job_trashes_what_it_can_and_is_undone_as_a_whole() {
    let studio = Studio::scanned(&["earlier.png", "changed.png", "gone.png"]).await;
    studio.draw_many(300);
    studio.rescan().await;
    studio.trash_path("earlier.png").await;
    let plan = studio.plan_trashing(&everything()).await.unwrap();
    assert_eq!((plan.count, plan.bytes), (302, studio.images("").await.iter().map(|image| image.stamp.size).sum()));
    studio.draw("changed.png", "an owl", 999);
    studio.delete("gone.png");

    let report = studio.finished(studio.trash_all(&everything(), true).await.unwrap()).await;
    assert_eq!(counts(&report), [("errors", 2), ("trashed", 300)]);
    assert_eq!(rows(&report, "errors"), ["changed.png", "gone.png"]);
    assert_eq!(studio.trash_folder_size(), 2 * 301);
    let first = studio.library().trash(300, None).await.unwrap();
    let last = studio.library().trash(300, first.next_cursor.as_deref()).await.unwrap();
    assert!(first.total == 301 && first.items.iter().all(|item| item.as_duplicate));
    assert_eq!(
        (&*last.items[0].image.path, last.items[0].as_duplicate, last.next_cursor),
        ("earlier.png", false, None)
    );

    let undone = studio.finished(studio.restore_all(&InTrash::Job(report.summary.id.0)).await.unwrap()).await;
    assert_eq!(counts(&undone), [("restored", 300)]);
    assert_eq!(studio.in_trash().await, ["earlier.png"]);
}

#[tokio::test]
async fn emptying_deletes_only_our_own_files_that_its_plan_showed_and_no_marks() {
    let studio = Studio::scanned(&["fox.png", "owl.png", "swapped.png"]).await;
    studio.mark(studio.id("fox.png").await, &stars(4, "red"), None).await.unwrap();
    let (fox, swapped) = (studio.trash_path("fox.png").await, studio.trash_path("swapped.png").await);
    let stale = studio.plan_emptying(&InTrash::All).await.unwrap();
    studio.trash_path("owl.png").await;
    let refused = studio.empty_trash(&InTrash::All, &stale.token).await;
    assert!(matches!(refused, Err(Error::PlanChanged(now)) if now.count == 3));

    fs::write(studio.by_id(swapped).await.full_path, "someone else's").unwrap();
    for name in ["holiday.png", "1-without.png", "list.json"] {
        studio.put(Path::new(TRASH_FOLDER).join(name), picture("not ours", 1));
    }
    studio.put(Path::new(TRASH_FOLDER).join("2-abandoned.png.json"), "{}");
    studio.rescan().await;
    assert_eq!(counts(&studio.empty(&InTrash::All).await), [("deleted", 2), ("errors", 1)]);
    assert_eq!(studio.trash_folder_size(), 3 + 2);
    assert_eq!(studio.by_id(fox).await.state, ImageState::Emptied);
    assert!(matches!(studio.restore(fox).await, Err(Error::FileMissing)));

    studio.draw("from a backup.png", "fox.png", 0);
    studio.rescan().await;
    assert_eq!(studio.image("from a backup.png").await.tags, ["red"]);
    studio.assert_equals_a_fresh_scan().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_path_that_is_not_utf8_is_put_back_exactly_even_by_another_library() {
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff/\xfe \"\n.png");
    let studio = Studio::new().await;
    studio.draw(name, "a fox", 1);
    studio.rescan().await;
    studio.trash_path(name).await;

    let other = Studio::open(Arc::clone(&studio.folder), "other", Options::default()).await;
    other.add_folder("output").await;
    other.rescan().await;
    other.restore_everything().await;
    assert_eq!(fs::read(studio.output(name)).unwrap(), picture("a fox", 1));
}

#[cfg(unix)]
#[tokio::test]
async fn no_link_is_followed_into_or_out_of_the_trash() {
    use std::os::unix::fs::symlink;

    let studio = Studio::scanned(&["a/fox.png", "a/owl.png", "gull.png"]).await;
    let (owl, gull) = (studio.id("a/owl.png").await, studio.id("gull.png").await);
    let fox = studio.trash_path("a/fox.png").await;
    for folder in ["a", TRASH_FOLDER] {
        let outside = studio.root.join(folder);
        fs::rename(studio.output(folder), &outside).unwrap();
        symlink(&outside, studio.output(folder)).unwrap();
        let before = fingerprint(&outside);

        let other = if folder == "a" { owl } else { gull };
        for outcome in [studio.restore(fox).await, studio.trash(other).await] {
            assert!(matches!(outcome, Err(Error::NotMoved(TrashFault::NotAFolder))), "{outcome:?}");
        }
        if folder == TRASH_FOLDER {
            assert_eq!(counts(&studio.empty(&InTrash::All).await), [("errors", 1)]);
        }
        assert_eq!(fingerprint(&outside), before);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_read_only_source_is_refused_and_left_as_it_was() {
    let studio = Studio::scanned(&["fox.png"]).await;
    if forbid(&studio.output("")) {
        set_mode(&studio.output(""), 0o555);
        let refused = studio.trash(studio.id("fox.png").await).await;
        assert!(matches!(refused, Err(Error::NotMoved(TrashFault::ReadOnly))));
        assert_eq!(tree(&studio.output("")).len(), 1);
    }
    set_mode(&studio.output(""), 0o755);
}

#[tokio::test]
async fn a_prompt_can_be_deleted_once_its_image_is_emptied_and_returns_if_the_file_does() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    let prompt = PromptSelection::Prompts(vec![studio.image("fox.png").await.prompt.unwrap()]);
    let fox = studio.trash_path("fox.png").await;
    studio.library().delete_prompts(&prompt, true).await.expect_err("it can still be put back");

    studio.rename(TRASH_FOLDER, "../elsewhere");
    studio.rescan().await;
    assert_eq!(studio.by_id(fox).await.state, ImageState::Emptied);
    assert_eq!(studio.library().delete_prompts(&prompt, true).await.unwrap().prompts, 1);
    let positive = generation(&studio.by_id(fox).await.facts).positive;
    assert_eq!((positive.status, positive.text), (Status::Unresolved, None));

    studio.rename("../elsewhere", TRASH_FOLDER);
    studio.rescan().await;
    studio.restore(fox).await.unwrap();
    studio.rescan().await;
    assert_eq!(studio.paths("fox").await, ["fox.png"]);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn names_count_an_image_only_while_it_is_out_of_the_trash() {
    let studio = Studio::scanned(&["fox.png"]).await;
    studio.draw("copy.png", "fox.png", 0);
    studio.rescan().await;
    let change =
        MarksChange { category: Some(Some("red".into())), add_collections: vec!["red".into()], ..stars(4, "red") };
    studio.mark_files(&[studio.output("fox.png"), studio.output("copy.png")], &change).await.unwrap();
    let assert_counts = async |expected: usize| {
        for (kind, query) in
            [(NameKind::Tag, "tag:red"), (NameKind::Category, "category:red"), (NameKind::Collection, "collection:red")]
        {
            let names = studio.library().names(kind, "red", NameSort::default(), 0, 10).await.unwrap();
            assert_eq!((names.items[0].images as usize, studio.paths(query).await.len()), (expected, expected));
        }
        assert_eq!(studio.library().check().await.unwrap(), [""; 0]);
    };

    assert_counts(2).await;
    let fox = studio.trash_path("fox.png").await;
    assert_counts(1).await;
    studio.trash_path("copy.png").await;
    assert_counts(0).await;
    studio.restore(fox).await.unwrap();
    studio.empty(&InTrash::All).await;
    assert_counts(1).await;
}
