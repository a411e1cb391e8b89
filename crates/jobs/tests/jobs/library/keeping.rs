//! Marks stay with a picture when its file is rewritten or copied, and pass to no other.

use promptarium_db_core::MarksChange;

use super::*;
use crate::pictures::{ambiguous_picture, graph, png};

/// A picture of a batch, whose graph is the same for all. Each `edit` gives other bytes, and the same pixels.
pub(super) fn edition(pixels: u64, edit: usize) -> Vec<u8> {
    rewritten(&png(pixels, &[("prompt", graph("a fox", 1).as_bytes())]), edit)
}

/// A PNG with a `Rating` chunk added after its header.
pub(super) fn rewritten(original: &[u8], edit: usize) -> Vec<u8> {
    const HEADER: usize = 33;
    let rated = png(0, &[("Rating", "*".repeat(edit).as_bytes())]);
    let chunk = &rated[HEADER..][..rated.len() - png(0, &[]).len()];
    [&original[..HEADER], chunk, &original[HEADER..]].concat()
}

pub(super) fn stars(rating: u8, tag: &str) -> MarksChange {
    MarksChange { rating: Some(Some(rating)), add_tags: vec![tag.into()], ..MarksChange::default() }
}

impl Studio {
    async fn with_a_rated_fox() -> Self {
        let studio = Self::new().await;
        studio.put("fox.png", edition(1, 0));
        studio.rescan().await;
        studio.mark(studio.id("fox.png").await, &stars(4, "red"), None).await.unwrap();
        studio
    }

    async fn rewrite(&self, path: &str, bytes: impl AsRef<[u8]>) -> Image {
        self.put(path, bytes);
        self.rescan().await;
        assert_eq!(self.library().check().await.unwrap(), [""; 0]);
        self.image(path).await
    }
}

#[tokio::test]
async fn marks_outlast_one_rewrite_after_another_without_any_preview() {
    let studio = Studio::with_a_rated_fox().await;
    let first = studio.id("fox.png").await;
    let rest = MarksChange { favorite: Some(true), note: Some(Some("print it".into())), ..stars(4, "dusk") };
    studio.mark(first, &rest, None).await.unwrap();

    for edit in 1..4 {
        let image = studio.rewrite("fox.png", edition(1, edit)).await;
        assert_ne!(image.id, first);
        assert_eq!((image.rating, image.favorite, image.note.as_deref()), (Some(4), true, Some("print it")));
        assert_eq!(image.tags, ["red", "dusk"]);
    }
    assert_eq!(studio.rewrite("original.png", edition(1, 0)).await.rating, Some(4), "the old bytes keep theirs");
}

#[tokio::test]
async fn a_picture_that_was_previewed_before_it_was_marked_keeps_its_marks_under_the_watcher() {
    let studio = Studio::new().await;
    studio.put("fox.png", edition(1, 0));
    studio.rescan().await;
    studio.previews(PreviewScope::New).await;
    let first = studio.id("fox.png").await;
    assert!(studio.image_file(first).await.unwrap().content.unwrap().pixel_digest.is_some());
    studio.mark(first, &stars(4, "red"), None).await.unwrap();
    studio.watch().await;

    studio.put("fox.tmp", edition(1, 1));
    studio.rename("fox.tmp", "fox.png");
    studio.until(async || studio.images("").await.iter().any(|image| image.id != first)).await;
    assert_eq!(studio.image("fox.png").await.rating, Some(4));
    studio.close().await;
}

#[tokio::test]
async fn other_pixels_or_another_graph_at_the_same_path_inherit_nothing() {
    for other in [edition(2, 1), png(1, &[("prompt", graph("an owl", 1).as_bytes())]), png(1, &[])] {
        let image = Studio::with_a_rated_fox().await.rewrite("fox.png", other).await;
        assert_eq!((image.rating, image.tags.len()), (None, 0));
    }
}

#[tokio::test]
async fn a_rewrite_that_was_listed_half_written_gets_the_marks_once_it_is_whole() {
    let studio = Studio::with_a_rated_fox().await;
    let whole = edition(1, 1);

    assert_eq!(studio.rewrite("fox.png", &whole[..whole.len() - 100]).await.rating, None);
    assert_eq!(studio.rewrite("fox.png", whole).await.rating, Some(4));
}

#[tokio::test]
async fn marks_that_the_new_bytes_already_have_stand() {
    let studio = Studio::with_a_rated_fox().await;
    let other = studio.rewrite("other.png", edition(1, 1)).await;
    studio.mark(other.id, &stars(2, "blue"), None).await.unwrap();

    let image = studio.rewrite("fox.png", edition(1, 1)).await;
    assert_eq!(image.rating, Some(2));
    assert_eq!(image.tags, ["blue", "red"]);
}

#[tokio::test]
async fn a_decision_carries_over_and_is_undone_for_both_contents() {
    let original = ambiguous_picture("a fox", "an owl", 1);
    let studio = Studio::new().await;
    studio.put("copy.png", &original);
    let image = studio.rewrite("doubt.png", &original).await;
    let decision = studio.decide(image.id, Some("13")).await.unwrap();

    assert!(studio.rewrite("doubt.png", rewritten(&original, 1)).await.is_decided);
    assert_eq!(studio.paths("owl -fox").await, ["copy.png", "doubt.png"], "a quick scan reached the unhashed copy");
    studio.undo_decision(decision.id).await.unwrap();
    assert_eq!(studio.paths("is:ambiguous").await, ["copy.png", "doubt.png"]);
    assert_eq!(studio.library().check().await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_rewritten_file_without_marks_is_not_read_in_full() {
    let studio = Studio::with_a_rated_fox().await;
    studio.rewrite("plain.png", edition(2, 1)).await;
    studio.previews(PreviewScope::New).await;

    assert_eq!(studio.rewrite("plain.png", edition(2, 2)).await.sha256, None);
}
