//! Things that happen to files, and what a person then sees.

use promptarium_db_core::{NameKind, NameSort};

use super::keeping::stars;
use super::*;
use crate::pictures::ambiguous_picture;

#[tokio::test]
async fn marks_follow_files_that_were_moved_while_the_program_was_off_also_into_another_source() {
    let studio = Studio::scanned(&["fox.png", "owl.png", "plain.png"]).await;
    studio.add_folder("archive").await;
    for name in ["fox.png", "owl.png"] {
        studio.mark(studio.id(name).await, &stars(4, name), None).await.unwrap();
    }
    studio.close().await;
    studio.rename("fox.png", "renamed.png");
    studio.rename("owl.png", "../archive/kept.png");

    let studio = studio.twin(Options::default()).await;
    studio.rescan().await;
    assert_eq!(studio.paths("tag:fox.png").await, ["renamed.png"]);
    assert_eq!(studio.paths("tag:owl.png").await, ["kept.png"]);
}

#[tokio::test]
async fn the_tags_of_an_overwritten_file_vanish_and_return_with_its_bytes() {
    let studio = Studio::scanned(&["fox.png"]).await;
    let old = studio.id("fox.png").await;
    studio.mark(old, &stars(4, "red"), None).await.unwrap();

    studio.draw("fox.png", "an owl", 5);
    studio.rescan().await;
    assert_eq!(studio.paths("tag:red OR rating:4").await, [""; 0]);
    assert_eq!(studio.by_id(old).await.facts.positive.known(), Some("fox.png"), "the old record keeps its prompt");

    studio.draw("fox.png", "fox.png", 0);
    studio.rescan().await;
    assert_eq!(studio.paths("tag:red rating:4").await, ["fox.png"]);
}

#[tokio::test]
async fn open_pages_hear_of_every_way_in_which_a_file_leaves_the_review_queue() {
    let studio = Studio::scanned(&["anchor.png"]).await;
    for (seed, name) in (1..).zip(["deleted.png", "overwritten.png", "trashed.png", "decided.png"]) {
        studio.put(name, ambiguous_picture("a fox", "an owl", seed));
    }
    studio.rescan().await;
    studio.choose("decided.png", Some("13")).await;

    let library = studio.library();
    for left in (0..3).rev() {
        let seen = library.revision().await.unwrap();
        match left {
            2 => studio.delete("deleted.png"),
            1 => studio.draw("overwritten.png", "a heron", 9),
            _ => _ = studio.trash_path("trashed.png").await,
        }
        if left > 0 {
            studio.rescan().await;
        }
        assert!(library.revision().await.unwrap() > seen);
        assert_eq!(studio.paths("is:ambiguous").await.len(), left);
    }
}

#[tokio::test]
async fn a_tag_counts_its_last_image_only_while_that_is_listed() {
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await;
    let id = studio.id("fox.png").await;
    studio.mark(id, &stars(4, "red"), None).await.unwrap();
    let count = async || {
        let tags = studio.library().names(NameKind::Tag, "red", NameSort::default(), 0, 10).await.unwrap();
        tags.items[0].images
    };

    studio.trash(id).await.unwrap();
    assert_eq!(count().await, 0);
    studio.restore(id).await.unwrap();
    assert_eq!(count().await, 1);
    studio.delete("fox.png");
    studio.rescan().await;
    assert_eq!(count().await, 0);
}

#[tokio::test]
async fn a_wide_folder_is_listed_whole_and_a_rescan_finds_the_one_file_that_went() {
    const FILES: usize = 5_000;
    let studio = Studio::new().await;
    let bytes = picture("a fox", 1);
    (0..FILES).for_each(|number| studio.put(format!("{number}.png"), &bytes));
    assert_eq!(counts(&studio.rescan().await), [("added", FILES as u64)]);

    studio.delete("2500.png");
    assert_eq!(counts(&studio.rescan().await), [("known", FILES as u64 - 1), ("missing", 1)]);
    let everything = studio.library().selected(&super::trash::everything()).await.unwrap();
    assert_eq!(everything.len(), FILES - 1);
}
