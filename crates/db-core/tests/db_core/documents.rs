use std::path::Path;

use promptarium_db_core::DocumentRole::{Graph, Workflow};
use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::fixture::*;

/// Graphs that differ by a seed, and that hardly compress alone.
fn graph(seed: usize) -> Vec<u8> {
    let nodes: String = (0..60).map(|node| format!("\"{node}\":\"{}\",", Sha256::of(&[node]))).collect();
    format!("{{{nodes}\"seed\":{seed}}}").into_bytes()
}

fn with_graph(packer: &mut DocumentPacker, name: impl ToString, text: &[u8]) -> FileReading {
    file(name.to_string(), "fox").with(|file| file.graph = Some(packer.pack(text.into(), Graph, 7).unwrap()))
}

async fn stored(library: &TestLibrary, name: impl ToString) -> Result<Option<Vec<u8>>> {
    library.document(library.id(name.to_string()).await, Graph).await
}

async fn assert_round_trip(texts: &[Vec<u8>], batch: usize) {
    let library = TestLibrary::new().await;
    let mut packer = DocumentPacker::default();
    let readings: Vec<_> = texts.iter().enumerate().map(|(n, text)| with_graph(&mut packer, n, text)).collect();
    for batch in readings.chunks(batch) {
        library.put(batch).await;
    }
    for (n, text) in texts.iter().enumerate() {
        assert!(stored(&library, n).await.unwrap().as_ref() == Some(text), "text {n}");
    }
    assert_eq!(library.rows("documents").await as usize, std::collections::HashSet::<_>::from_iter(texts).len());
    assert_eq!(library.document(library.id("0").await, Workflow).await.unwrap(), None);
    library.assert_sound().await;
}

#[tokio::test]
async fn documents_read_back_byte_for_byte() {
    let texts: [Vec<u8>; _] = [
        "".into(),
        "\0".into(),
        "\u{feff}{}".into(),
        r#"{"a":1,"a":2}"#.into(),
        r#"{"a": 1}"#.into(),
        r#"{"a":1}"#.into(),
        "[1e3, NaN, -Infinity]".into(),
        "\"🦊 e\u{301}\"".into(),
        ("[".repeat(500) + &"]".repeat(500)).into(),
        (0..280).flat_map(graph).collect(),
        (1..281).flat_map(graph).collect(),
        "not JSON\r\n".into(),
        b"\xff\xfe".into(),
        // The first bytes of a zstd dictionary, and a text that would be packed against them.
        [b"\x37\xa4\x30\xec", &graph(0)[..]].concat(),
        graph(0),
        "".into(),
    ];
    assert_round_trip(&texts, 1).await;
    assert_round_trip(&texts, texts.len()).await;
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_bytes_read_back_whatever_they_were_packed_against(
        common in vec(any::<u8>(), 0..400),
        edits in vec((0..400usize, vec(any::<u8>(), 0..12)), 1..20),
        batch in 1..8usize,
    ) {
        let edited = |(at, inserted): &(usize, Vec<u8>)| {
            let (before, after) = common.split_at(common.len().min(*at));
            [before, inserted, after].concat()
        };
        runtime().block_on(assert_round_trip(&edits.iter().map(edited).collect::<Vec<_>>(), batch));
    }
}

#[test]
fn a_document_over_the_limit_is_refused() {
    let result = DocumentPacker::default().pack(vec![0; DOCUMENT_LIMIT + 1], Graph, 0);
    assert!(matches!(result, Err(Error::OverLimit { .. })));
}

#[tokio::test]
async fn interleaved_packers_store_each_text_once_as_a_small_delta_one_level_deep() {
    let library = TestLibrary::new().await;
    let mut packers: [DocumentPacker; 3] = Default::default();
    // Each packer takes another text as its base, and meets the others' bases later.
    let seed = |n: usize| (n / 3 + n % 3 * 13) % 40;
    let readings: Vec<_> = (0..120).map(|n| with_graph(&mut packers[n % 3], n, &graph(seed(n)))).collect();

    for batch in readings.rchunks(7) {
        library.put(batch).await;
    }

    for n in 0..120 {
        assert_eq!(stored(&library, n).await.unwrap(), Some(graph(seed(n))));
    }
    assert_eq!([library.rows("documents").await, library.rows("documents WHERE base_id IS NULL").await], [40, 3]);
    assert_eq!(library.rows("documents WHERE base_id NOT NULL AND length(body) > 50").await, 0);
    assert_eq!(library.rows("documents WHERE base_id IN (SELECT id FROM documents WHERE base_id NOT NULL)").await, 0);
    library.assert_sound().await;
}

#[tokio::test]
async fn a_new_packer_and_its_clones_start_from_the_stored_bases() {
    let library = TestLibrary::with(&[with_graph(&mut DocumentPacker::default(), 0, &graph(0))]).await;
    let reopened = Library::open(library.folder()).await.unwrap();

    let reading = with_graph(&mut reopened.document_packer().await.unwrap().clone(), 1, &graph(1));

    assert!(reading.graph.as_ref().unwrap().packed_size() < 50);
    library.put(&[reading]).await;
    assert_eq!(stored(&library, 1).await.unwrap(), Some(graph(1)));
}

/// Images 0, 1 and 2, whose graphs are a base and two deltas, and the packer that made them.
async fn base_and_deltas() -> (TestLibrary, DocumentPacker) {
    let mut packer = DocumentPacker::default();
    (TestLibrary::with(&[0, 1, 2].map(|n| with_graph(&mut packer, n, &graph(n)))).await, packer)
}

#[tokio::test]
async fn a_tampered_document_reads_as_damage_until_its_text_is_stored_again() {
    let changes = [
        "body = x''",
        "body = substr(body, 1, length(body) - 1)",
        "body = (SELECT body FROM documents WHERE id = 3)",
        "length = length - 1",
        "length = 1 << 40",
        "base_id = 99, length = length + 1",
    ];
    for (change, (seed, damaged)) in changes.iter().flat_map(|change| [(change, (0, 3)), (change, (1, 1))]) {
        let (library, _) = base_and_deltas().await;
        library.plant(&format!("UPDATE documents SET {change} WHERE id = {seed} + 1")).await;
        assert!(matches!(stored(&library, seed).await, Err(Error::Damaged(_))), "{change} in {seed}");
        assert_eq!(library.check().await.unwrap(), [format!("damaged documents: {damaged}")], "{change} in {seed}");

        library.put(&[with_graph(&mut library.document_packer().await.unwrap(), "copy", &graph(seed))]).await;

        for n in 0..3 {
            assert_eq!(stored(&library, n).await.unwrap(), Some(graph(n)), "{change} in {seed}");
        }
        library.assert_sound().await;
    }
}

#[tokio::test]
async fn a_damaged_base_is_repaired_by_any_delta_that_was_packed_against_it() {
    for seed in [1, 9] {
        let (library, mut packer) = base_and_deltas().await;
        library.plant("UPDATE documents SET body = x'00' WHERE id = 1").await;

        library.put(&[with_graph(&mut packer, "copy", &graph(seed))]).await;

        assert_eq!(stored(&library, 2).await.unwrap(), Some(graph(2)));
        library.assert_sound().await;
    }
}

#[tokio::test]
async fn a_text_in_both_roles_is_stored_once_and_survives_either_removal() {
    for kept_role in [Graph, Workflow] {
        let library = TestLibrary::new().await;
        let other = library.add_source(Path::new("other")).await.unwrap();
        let mut packer = DocumentPacker::default();
        let as_workflow = file("a", "fox").with(|file| file.workflow = packer.pack(graph(0), Workflow, 7).ok());
        let as_graph = with_graph(&mut packer, "a", &graph(0));
        let [kept, removed] = if kept_role == Graph { [as_graph, as_workflow] } else { [as_workflow, as_graph] };
        library.ingest(other, &[removed]).await.unwrap();
        library.put(&[kept]).await;
        assert_eq!(library.rows("documents").await, 1);

        library.remove_source(other).await.unwrap();

        assert_eq!(library.document(library.id("a").await, kept_role).await.unwrap(), Some(graph(0)));
    }
}

#[tokio::test]
async fn a_base_is_kept_while_it_is_used_and_comes_back_when_it_is_needed() {
    let (library, mut packer) = base_and_deltas().await;
    let without_graph = |name| file(name, "fox").with(|file| file.reader_version = 2);

    library.put(&[without_graph("0"), without_graph("1")]).await;
    assert_eq!(library.rows("documents").await, 2);
    assert_eq!(stored(&library, 2).await.unwrap(), Some(graph(2)));

    library.remove_source(library.source).await.unwrap();
    assert_eq!(library.rows("documents").await, 0);

    let source = library.add_source(Path::new("output")).await.unwrap();
    library.ingest(source, &[with_graph(&mut packer, 3, &graph(3))]).await.unwrap();
    assert_eq!(library.rows("documents").await, 2);
    library.assert_sound().await;
}
