use std::collections::BTreeSet;

use promptarium_db_core::*;
use proptest::prelude::*;

use crate::fixture::*;

/// Hashed files, each of which holds its own name.
pub async fn hashed<const N: usize>(paths: [&str; N]) -> (TestLibrary, [ImageId; N]) {
    let library = TestLibrary::with(&paths.map(|path| file(path, "fox"))).await;
    let mut ids = [ImageId(0); N];
    for (id, path) in ids.iter_mut().zip(paths) {
        library.hash(path, path).await;
        *id = library.id(path).await;
    }
    (library, ids)
}

pub fn adding(tags: &[&str]) -> MarksChange {
    MarksChange { add_tags: tags.iter().map(|&tag| tag.into()).collect(), ..MarksChange::default() }
}

pub fn removing(tags: &[&str]) -> MarksChange {
    MarksChange { remove_tags: adding(tags).add_tags, ..MarksChange::default() }
}

pub fn numbered_tags(count: usize) -> MarksChange {
    MarksChange { add_tags: (0..count).map(|number| number.to_string()).collect(), ..MarksChange::default() }
}

pub fn collecting(collections: &[&str]) -> MarksChange {
    MarksChange { add_collections: adding(collections).add_tags, ..MarksChange::default() }
}

pub fn categorising(category: &str) -> MarksChange {
    MarksChange { category: Some(Some(category.into())), ..MarksChange::default() }
}

fn noting(note: String) -> MarksChange {
    MarksChange { note: Some(Some(note)), ..MarksChange::default() }
}

#[tokio::test]
async fn tags_ignore_case_and_unicode_form_and_keep_their_first_spelling_and_order() {
    let (library, [a, b]) = hashed(["a", "b"]).await;
    library.mark(&[a], &adding(&["zebra", " Été ", "ÉTÉ", "007"])).await.unwrap();
    library.mark(&[a, b], &adding(&["say \"hi\"", "e\u{301}te\u{301}", "ZEBRA"])).await.unwrap();

    assert_eq!(library.record("a").await.tags, ["zebra", "Été", "007", "say \"hi\""]);
    assert_eq!(library.record("b").await.tags, ["say \"hi\"", "Été", "zebra"]);
    library.mark(&[a], &removing(&["E\u{301}TE\u{301}", "never given"])).await.unwrap();
    library.assert_finds(&[("tag:été", "b"), ("tag:007", "a"), ("tag:7", "")]).await;
}

#[tokio::test]
async fn a_tag_that_nothing_has_any_more_can_be_spelt_anew() {
    let (library, [a]) = hashed(["a"]).await;
    library.mark(&[a], &adding(&["fOX"])).await.unwrap();
    library.mark(&[a], &removing(&["fox"])).await.unwrap();

    assert_eq!(library.rows("tags").await, 0);
    assert_eq!(library.mark_one(a, &adding(&["Fox"]), None).await.unwrap().tags, ["Fox"]);
}

#[tokio::test]
async fn a_refused_change_writes_nothing() {
    let (library, [a, full, replaced]) = hashed(["a", "full", "replaced"]).await;
    library.put(&[rewritten(&file("replaced", "fox"), "owl")]).await;
    let unhashed = library.id("replaced").await;
    library.mark(&[full], &numbered_tags(500)).await.unwrap();
    let revision = library.revision().await.unwrap();

    for (other, change, message) in [
        (a, rated(0), "from 1 to 5"),
        (a, rated(6), "from 1 to 5"),
        (a, adding(&["fine", " \u{3000}"]), "blank"),
        (a, adding(&["two\nlines"]), "control character"),
        (a, adding(&[&"é".repeat(201)]), "200 characters"),
        (a, noting("é".repeat(10_001)), "10,000 characters"),
        (a, categorising("two\nlines"), "a category cannot hold"),
        (a, collecting(&[""]), "a collection cannot be blank"),
        (a, numbered_tags(501), "limit of 500"),
        (full, MarksChange { favorite: Some(true), ..adding(&["one more"]) }, "limit of 500"),
        (replaced, rated(3), "replaced"),
        (unhashed, rated(3), "not been hashed"),
        (ImageId(99), rated(3), "no image 99"),
    ] {
        let error = library.mark(&[a, other], &change).await.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }

    assert_eq!(library.revision().await.unwrap(), revision);
    assert_eq!((library.rows("marks").await, library.rows("tags").await), (1, 500));
    let swap = MarksChange { remove_tags: vec!["7".into()], ..adding(&[&"é".repeat(200)]) };
    assert_eq!(library.mark_one(full, &swap, None).await.unwrap().tags.len(), 500);
    assert_eq!(library.mark(&[a], &noting("é".repeat(10_000))).await.unwrap(), 1);
}

#[tokio::test]
async fn a_stale_edit_is_refused_unless_it_is_already_true() {
    let (library, [a]) = hashed(["a"]).await;
    let first = library.mark_one(a, &noting("mine".into()), Some(0)).await.unwrap();

    assert_eq!(library.mark_one(a, &noting("mine".into()), Some(0)).await.unwrap(), first);
    let stale = library.mark_one(a, &noting("theirs".into()), Some(0)).await;
    assert!(matches!(stale, Err(Error::MarksConflict(current)) if *current == first));
    let cleared = library.mark_one(a, &noting(" \n".into()), Some(1)).await.unwrap();
    assert_eq!(cleared, Marks { revision: 2, ..Marks::default() });
}

#[tokio::test]
async fn tags_that_start_with_the_text_come_first_and_count_only_listed_images() {
    let (library, [a, b, gone]) = hashed(["a", "b", "gone"]).await;
    library.put(&[file("copy", "fox")]).await;
    library.hash("copy", "a").await;
    library.mark(&[a, b], &adding(&["red fox", "owl"])).await.unwrap();
    library.mark(&[a], &adding(&["Foxglove"])).await.unwrap();
    library.mark(&[b, gone], &adding(&["fox"])).await.unwrap();
    library.set_missing(&[gone], true).await.unwrap();

    let listed = async |text, skip, limit| {
        let NamePage { items, total } = library.names(NameKind::Tag, text, NameSort::Use, skip, limit).await.unwrap();
        (Vec::from_iter(items.iter().map(|tag| format!("{} {}", tag.name, tag.images))).join(", "), total)
    };
    assert_eq!(listed("FOX", 0, 10).await, ("Foxglove 2, fox 1, red fox 3".into(), 3));
    assert_eq!(listed("", 1, 2).await, ("red fox 3, Foxglove 2".into(), 4));
    assert_eq!(listed("%", 0, 10).await, (String::new(), 0));
}

#[tokio::test]
async fn open_pages_hear_when_a_copy_gains_the_marks_of_its_twin_and_not_of_other_hashes() {
    let (library, [a]) = hashed(["a"]).await;
    library.mark(&[a], &rated(4)).await.unwrap();
    library.put(&[file("copy", "fox"), file("other", "fox")]).await;
    let revision = library.revision().await.unwrap();

    library.hash("other", "other").await;
    assert_eq!(library.revision().await.unwrap(), revision);
    library.hash("copy", "a").await;
    assert_eq!(library.revision().await.unwrap(), revision + 1);
}

pub fn changes() -> impl Strategy<Value = MarksChange> {
    use proptest::option::of;
    let names = || prop::array::uniform2(prop::collection::vec("[a-c7]", 0..3));
    (of(of(1..3u8)), of(any::<bool>()), of(of("x|7|\\[\"\\]")), of(of("[xy7]")), names(), names()).prop_map(
        |(rating, favorite, note, category, [add_tags, remove_tags], [add_collections, remove_collections])| {
            MarksChange { rating, favorite, note, category, add_tags, remove_tags, add_collections, remove_collections }
        },
    )
}

/// Applies a change in the plainest way, and says whether it altered anything.
fn apply(marks: &mut Marks, change: &MarksChange) -> bool {
    let before = marks.clone();
    marks.rating = change.rating.unwrap_or(before.rating);
    marks.favorite = change.favorite.unwrap_or(before.favorite);
    marks.note = change.note.clone().unwrap_or(before.note.clone());
    marks.tags.retain(|tag| change.add_tags.contains(tag) || !change.remove_tags.contains(tag));
    for tag in &change.add_tags {
        marks.tags.extend((!marks.tags.contains(tag)).then(|| tag.clone()));
    }
    marks.category = change.category.clone().unwrap_or(before.category.clone());
    marks.collections.retain(|name| !change.remove_collections.contains(name));
    marks.collections =
        BTreeSet::from_iter(marks.collections.drain(..).chain(change.add_collections.clone())).into_iter().collect();
    marks.revision += i64::from(*marks != before);
    *marks != before
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_changes_to_any_images_leave_what_a_plain_model_does(
        steps in prop::collection::vec((prop::collection::vec(0..3usize, 0..4), changes()), 1..20),
    ) {
        runtime().block_on(async {
            let (library, ids) = hashed(["a", "b", "c"]).await;
            let mut model: [Marks; 3] = Default::default();
            for (chosen, change) in steps {
                let revision = library.revision().await.unwrap();
                let altered = chosen.iter().filter(|&&index| apply(&mut model[index], &change)).count() as u64;

                let images = Vec::from_iter(chosen.iter().map(|&index| ids[index]));
                assert_eq!(library.mark(&images, &change).await.unwrap(), altered);
                assert_eq!(library.revision().await.unwrap(), revision + i64::from(altered > 0));
                for (id, marks) in ids.iter().zip(&model) {
                    assert_eq!(library.marks(*id).await.unwrap().as_ref(), Some(marks));
                }
            }
            library.assert_sound().await;
        });
    }
}
