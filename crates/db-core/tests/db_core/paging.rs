use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::fixture::*;

const SORTS: [Sort; 5] = [Sort::Newest, Sort::Oldest, Sort::Name, Sort::NameDesc, Sort::Largest];

fn sized(path: impl AsRef<std::path::Path>, positive: &str, size: u64, modified: i64) -> FileReading {
    file(path, positive).with(|file| file.stamp = Stamp { size, modified })
}

#[tokio::test]
async fn each_sort_orders_by_its_key() {
    let library = TestLibrary::with(&[sized("z/a", "", 2, 2), sized("B", "", 3, -1), sized("c", "", 1, 3)]).await;

    for (sort, expected) in SORTS.into_iter().zip(["c z/a B", "B z/a c", "z/a B c", "c B z/a", "B z/a c"]) {
        assert_eq!(library.paths(&Search { sort, ..Search::default() }).await.join(" "), expected, "{sort:?}");
    }
}

#[tokio::test]
async fn a_cursor_serves_only_its_own_search_and_library() {
    let readings = [file("a", "fox"), file("b", "fox")];
    let (library, other) = (TestLibrary::with(&readings).await, TestLibrary::with(&readings).await);
    let search = Search::new("fox");
    let cursor = library.search(&search, 1, None).await.unwrap().next_cursor.unwrap();

    assert_eq!(library.search(&search, 1, Some(&cursor)).await.unwrap().next_cursor, None);
    for refused in [
        library.search(&Search::new("owl"), 1, Some(&cursor)).await,
        library.search(&Search { sort: Sort::Name, ..search.clone() }, 1, Some(&cursor)).await,
        library.search(&search, 1, Some(&cursor[2..])).await,
        library.search(&search, 1, Some("é")).await,
        other.search(&search, 1, Some(&cursor)).await,
    ] {
        assert!(matches!(refused, Err(Error::InvalidCursor)), "{refused:?}");
    }
}

/// A name, positive, size and time, from so few that most images tie.
type Keys = (&'static str, &'static str, u64, i64);

fn keys() -> impl Strategy<Value = Keys> {
    (select(&["a", "A", "b", "10", "9", "é"][..]), select(&["fox", "fox", "fox", "owl"][..]), 0..3u64, -1..2i64)
}

async fn page_through(search: Search, limit: u32, first: Vec<Keys>, later: Vec<Keys>) {
    let mut readings = (first.iter().chain(&later).enumerate())
        .map(|(n, &(name, positive, size, time))| sized(format!("{n}/{name}"), positive, size, time));
    let library = TestLibrary::with(&readings.by_ref().take(first.len()).collect::<Vec<_>>()).await;
    let at_start = library.matching_ids(&search, None).await.unwrap();

    let (mut seen, mut cursor) = (Vec::new(), None);
    loop {
        let page = library.search(&search, limit, cursor.as_deref()).await.unwrap();
        seen.extend(page.items.iter().map(|image| image.id));
        library.put(readings.next().as_slice()).await;
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }

    let mut in_order = library.matching_ids(&search, None).await.unwrap();
    in_order.retain(|id| at_start.contains(id) || seen.contains(id));
    assert_eq!(seen, in_order);
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn paging_never_repeats_or_skips_while_images_arrive(
        query in select(&["", "fox", "owl"][..]),
        limit in 1..6u32,
        first in vec(keys(), 0..40),
        later in vec(keys(), 0..10),
    ) {
        for sort in SORTS {
            runtime().block_on(page_through(Search { sort, ..Search::new(query) }, limit, first.clone(), later.clone()));
        }
    }
}
