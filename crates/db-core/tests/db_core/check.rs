use std::fs;
use std::path::Path;

use promptarium_db_core::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::fixture::*;

#[tokio::test]
async fn each_kind_of_planted_damage_is_named() {
    let misfiled_index = "PRAGMA writable_schema = 1; PRAGMA schema_version = 999;
        UPDATE sqlite_schema SET sql = replace(sql, 'modified', 'size') WHERE name = 'images_by_time'";
    let cases = [
        (misfiled_index, "malformed pages or indexes"),
        ("UPDATE text_words_data SET block = zeroblob(length(block)) WHERE id > 10", "malformed"),
        ("DELETE FROM contents", "dangling references: 1"),
        ("DELETE FROM setups", "setup or document that is gone: 2"),
        ("DELETE FROM texts WHERE text = 'owl'", "setup or document that is gone: 1"),
        ("DELETE FROM documents", "setup or document that is gone: 1"),
        ("UPDATE images SET name = 'a'", "paths with more than one record: 1"),
        ("INSERT INTO documents SELECT 9, sha256, length, NULL, NULL, body FROM documents", "documents stored twice"),
        ("INSERT INTO contents SELECT 9, sha256, size, 0, NULL, NULL FROM contents", "contents stored twice"),
        ("DELETE FROM text_words WHERE rowid = 1", "texts that search cannot find: 1"),
        ("DELETE FROM text_tallies", "wrong tallies of a text: 2"),
        ("UPDATE folders SET listed = 7", "wrong tallies of a folder: 1"),
        ("UPDATE folders SET missing = 7", "wrong tallies of a folder: 1"),
        ("UPDATE documents SET sha256 = x'00'", "damaged documents: 1"),
    ];
    for (damage, expected) in cases {
        let graph = DocumentPacker::default().pack(b"{}".into(), DocumentRole::Graph, 0).ok();
        let library = TestLibrary::with(&[file("a", "fox").with(|file| file.graph = graph), file("b", "owl")]).await;
        library.hash("a", "fox").await;
        library.plant(damage).await;

        let faults = library.check().await.unwrap();
        assert!(faults.iter().any(|fault| fault.contains(expected)), "{damage}: {faults:?}");
    }
}

#[tokio::test]
async fn an_overwritten_page_is_a_fault_and_not_a_failure_to_check() {
    let library = TestLibrary::with(&[file("a", "fox")]).await;
    let offset = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'images'";
    let offset = library.number(offset).await as usize;
    library.close().await;
    let database = library.folder().join(DATABASE_FILE);
    let mut bytes = fs::read(&database).unwrap();
    bytes[offset..offset + 512].fill(0xff);
    fs::write(&database, bytes).unwrap();

    let faults = Library::open(library.folder()).await.unwrap().check().await.unwrap();

    assert!(faults[0].contains("malformed"), "{faults:?}");
}

#[derive(Clone, Debug)]
enum Operation {
    /// Each file's path, contents and reader's version, and whether it is unfinished.
    Ingest(Vec<(u8, u8, u32, bool)>),
    Hash(i64, u8),
    SetMissing(i64, bool),
    RemoveSource,
    NewPacker,
}

fn operation() -> impl Strategy<Value = Operation> {
    prop_oneof![
        6 => vec((0..6u8, 0..6u8, 0..3u32, any::<bool>()), 0..6).prop_map(Operation::Ingest),
        2 => (1..12i64, 0..3u8).prop_map(|(id, bytes)| Operation::Hash(id, bytes)),
        3 => (1..12i64, any::<bool>()).prop_map(|(id, missing)| Operation::SetMissing(id, missing)),
        1 => Just(Operation::RemoveSource),
        1 => Just(Operation::NewPacker),
    ]
}

fn graph_of(positive: &str) -> Vec<u8> {
    format!("{} {positive}", Sha256::of(b"")).into_bytes()
}

async fn apply(library: &Library, source: SourceId, packer: &mut DocumentPacker, operation: Operation) -> Result<()> {
    match operation {
        Operation::Ingest(files) => {
            let mut readings = Vec::new();
            for (path, text, version, unfinished) in files {
                let path = format!("{}/{}", path % 2, path / 2);
                let positive = ["fox", "Fox ", "", "owl", "blur", "狐"][usize::from(text)];
                let replaces = library.known_file(source, path.as_ref()).await?.map(|known| known.stamp);
                readings.push(file(path, positive).with(|file| {
                    file.stamp.size = u64::from(text / 2);
                    file.facts.negative = known("blur");
                    file.graph = packer.pack(graph_of(positive), DocumentRole::Graph, 0).ok();
                    (file.replaces, file.reader_version, file.unfinished) = (replaces, version, unfinished);
                }));
            }
            library.ingest(source, &readings).await?;
        }
        Operation::Hash(id, bytes) => {
            if let Some(Image { id, stamp, .. }) = library.image(ImageId(id)).await? {
                library.record_contents(&[HashedImage { id, stamp, content: content(&bytes.to_string()) }]).await?;
            }
        }
        Operation::SetMissing(id, missing) => library.set_missing(&[ImageId(id)], missing).await?,
        Operation::RemoveSource => library.remove_source(source).await?,
        Operation::NewPacker => *packer = library.document_packer().await?,
    }
    Ok(())
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn any_sequence_of_operations_leaves_the_library_sound(operations in vec((0..2usize, operation()), 1..24)) {
        runtime().block_on(async {
            let library = TestLibrary::new().await;
            let mut packers: [DocumentPacker; 2] = Default::default();
            for (which, operation) in operations {
                let source = library.add_source(Path::new(["output", "other"][which])).await.unwrap();
                apply(&library, source, &mut packers[which], operation).await.unwrap();
            }

            library.assert_sound().await;
            let ids = library.matching_ids(&Search::default(), None).await.unwrap();
            for Image { id, facts, .. } in library.images(&ids).await.unwrap() {
                assert_eq!(library.document(id, DocumentRole::Graph).await.unwrap(), facts.positive.known().map(graph_of));
            }
        });
    }
}
