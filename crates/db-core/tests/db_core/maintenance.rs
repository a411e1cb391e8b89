//! What each clean-up changes, and what it spares.

use promptarium_db_core::maintenance::Row;
use promptarium_db_core::portable::{Portable, Reading};
use promptarium_db_core::*;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::runs::run;

fn made(path: &str, positive: &str, negative: &str, second: i64) -> FileReading {
    file(path, positive)
        .with(|file| (file.facts.negative, file.stamp.modified) = (known(negative), second * 1_000_000_000))
}

/// Newest first, as a scan meets them.
fn foxes() -> [FileReading; 3] {
    [made("c", "a  red\r\nfox,", "dull", 3), made("b", "a red fox ,", "blur", 2), made("a", "A red fox", "blur", 1)]
}

fn free(rows: &[Row]) -> Vec<&Row> {
    rows.iter().filter(|row| row.protections.is_empty()).collect()
}

async fn prompt(library: &TestLibrary, text: &str) -> Prompt {
    library.prompt(text).await.unwrap().unwrap()
}

async fn describe(library: &TestLibrary, text: &str, change: Value) {
    let edit = PromptEdit { change: serde_json::from_value(change).unwrap(), ..PromptEdit::default() };
    library.edit_prompt(prompt(library, text).await.id, &edit).await.unwrap();
}

async fn describe_variant(library: &TestLibrary, text: &str, change: Value) {
    let id = library.variants(text).await[0].id;
    library.edit_variant(id, &serde_json::from_value(change).unwrap(), None).await.unwrap();
}

async fn merge_all(library: &TestLibrary) {
    library.merge_prompts(&free(&library.duplicate_prompts().await.unwrap())).await.unwrap();
    library.assert_sound().await;
}

async fn exported(library: &TestLibrary) -> String {
    let mut bytes = Vec::new();
    library.export(&mut bytes).await.unwrap();
    String::from_utf8(bytes).unwrap()
}

fn read(export: &str) -> Portable {
    Portable::read(export.as_bytes(), Reading { name: "export.json", paragraphs: false }).unwrap()
}

#[tokio::test]
async fn duplicates_merge_into_the_oldest_and_later_scans_and_runs_land_there() {
    let library = TestLibrary::with(&foxes()).await;
    library.ran(run("1", 5000, "a red fox ,")).await;
    describe(&library, "a red fox", json!({"rating": 2, "notes": "first", "tags": ["fur"], "archived": true})).await;
    let more = json!({"rating": 5, "notes": "second", "tags": ["red"], "category": "Animals", "title": "Fox"});
    describe(&library, "a red fox ,", more).await;
    describe_variant(&library, "a red fox ,", json!({"title": "Sharp"})).await;
    let oldest = prompt(&library, "a red fox").await.id;
    merge_all(&library).await;

    let fox = prompt(&library, "a  red\r\nfox,").await;
    assert_eq!((fox.id, &*fox.text, fox.images, fox.uses), (oldest, "A red fox", 3, 1));
    let details = json!({"title": "Fox", "category": "Animals", "tags": ["fur", "red"], "rating": 5,
        "notes": "first\n\nsecond", "archived": false});
    assert_eq!(json!(fox.details), details);
    let variants = library.variants("a red fox").await;
    let blur = variants.iter().find(|variant| variant.negative == "blur").unwrap();
    assert_eq!((blur.images, blur.details.title.as_deref()), (2, Some("Sharp")));
    assert_eq!(library.record("c").await.facts.positive, known("a  red\r\nfox,"));

    library.put(&[made("d", "A RED FOX ,", "blur", 9)]).await;
    library.ran(run("2", 9000, "a  red\r\nfox,")).await;
    let fox = prompt(&library, "a red fox").await;
    assert_eq!((fox.images, fox.uses), (4, 2));
    assert_eq!(library.duplicate_prompts().await.unwrap(), []);
    assert_eq!(library.number("SELECT count(DISTINCT prompt_digest) FROM run_texts WHERE text LIKE '%fox%'").await, 1);

    let all = history::RunSelection::Matching { filter: Default::default(), up_to: None };
    library.erase_runs(&all).await.unwrap();
    library.compact().await.unwrap();
    let fox = prompt(&library, "a red fox").await;
    assert_eq!((&*fox.text, fox.uses), ("A red fox", 0));
    library.assert_sound().await;
}

#[tokio::test]
async fn a_merge_travels_in_an_export_whether_files_are_scanned_before_or_after() {
    let library = TestLibrary::with(&foxes()).await;
    describe(&library, "a red fox ,", json!({"rating": 4})).await;
    let earlier = exported(&library).await;
    merge_all(&library).await;
    let export = exported(&library).await;

    for copy in [TestLibrary::with(&foxes()).await, TestLibrary::new().await] {
        copy.import(&read(&export), false).await.unwrap();
        copy.put(&foxes()).await;
        assert_eq!(exported(&copy).await, export);
        assert!(!copy.import(&read(&export), false).await.unwrap().has_changes());
        copy.assert_sound().await;
    }
    library.import(&read(&earlier), false).await.unwrap();
    assert_eq!(exported(&library).await, export);

    let unlike = Portable { merges: vec![vec!["a fox".into(), "an owl".into()]], ..Portable::default() };
    assert!(library.import(&unlike, false).await.unwrap_err().to_string().contains("not duplicates"));
}

#[tokio::test]
async fn a_group_is_protected_where_a_title_or_a_variants_details_would_be_lost() {
    let texts = ["owl", "owl,", "caf\u{e9}", "cafe\u{301}", "elk", "el k"];
    let library = TestLibrary::with(&texts.map(|text| made(text, text, "blur", 1))).await;
    for (text, title) in texts.into_iter().zip(["One", "Two"]) {
        describe(&library, text, json!({ "title": title })).await;
    }
    describe_variant(&library, texts[2], json!({"rating": 1})).await;
    describe_variant(&library, texts[3], json!({"rating": 2})).await;

    let rows = library.duplicate_prompts().await.unwrap();
    assert!(rows.len() == 2 && rows[0].protections[0].contains("titles") && rows[1].protections[0].contains("variant"));
    assert!(matches!(library.merge_prompts(&[&rows[0]]).await, Err(Error::PlanChanged)));
}

#[tokio::test]
async fn a_group_is_protected_while_a_saved_view_searches_for_a_prompt_that_would_go() {
    let library = TestLibrary::with(&foxes()).await;
    let id = prompt(&library, "a red fox ,").await.id;
    let view =
        format!(r#"INSERT INTO saved_views (name, position, state) VALUES ('Foxes', 0, '{{"q":"prompt:{id}"}}')"#);
    library.plant(&view).await;
    assert!(library.duplicate_prompts().await.unwrap()[0].protections[0].contains("saved view"));
}

#[tokio::test]
async fn only_prompts_that_nobody_made_or_used_are_pruned() {
    let texts = ["stray", "titled", "shielded", "ran", "paired", "negative", "rated variant"];
    let library = TestLibrary::with(&texts.map(|text| made(text, text, &format!("not {text}"), 1))).await;
    library.put(&[made("more", "titled", "negative", 1)]).await;
    describe(&library, "titled", json!({"title": "Mine"})).await;
    describe(&library, "shielded", json!({"tags": ["__protected__"]})).await;
    describe_variant(&library, "rated variant", json!({"rating": 3})).await;
    library.ran(run("1", 1, "ran")).await;
    library.add_negative(prompt(&library, "paired").await.id, "typed in", None).await.unwrap();
    library.create_prompt(&NewPrompt { text: "saved".into(), ..NewPrompt::default() }).await.unwrap();
    assert_eq!(library.unused_prompts().await.unwrap().len(), 1);
    library.remove_source(library.source).await.unwrap();

    let rows = library.unused_prompts().await.unwrap();
    assert_eq!((rows.len(), Vec::from_iter(free(&rows).iter().map(|row| &*row.label))), (8, vec!["stray"]));
    library.prune_prompts(&free(&rows)).await.unwrap();
    assert_eq!((library.prompt("stray").await.unwrap(), library.prompt("not stray").await.unwrap()), (None, None));
    assert_eq!(library.unused_prompts().await.unwrap().len(), 7);
    library.assert_sound().await;
}

#[tokio::test]
async fn compacting_drops_only_what_nothing_uses_and_ids_can_be_given_out_again() {
    let modelled = |path: &str, text: &str| file(path, text).with(|file| file.facts.setup.model = Some(path.into()));
    let library =
        TestLibrary::with(&[modelled("kept", "a fox"), modelled("rated", "A FOX"), modelled("plain", "A Fox")]).await;
    for path in ["rated", "plain"] {
        library.hash(path, path).await;
    }
    library.plant("INSERT INTO marks (content_id, rating) VALUES (1, 5)").await;
    let gone = [library.id("rated").await, library.id("plain").await];
    library.forget_missing(&free(&library.missing_files(&gone, &[]).await.unwrap()), &gone).await.unwrap();
    library.plant("INSERT INTO documents VALUES (9, x'00', 0, NULL, NULL, zeroblob(500000))").await;
    let before = library.footprint().await.unwrap();

    let dropped = library.compact().await.unwrap();
    assert_eq!((dropped.documents, dropped.texts, dropped.setups, dropped.contents), (1, 2, 2, 1));
    assert!(before.reclaimable >= 500_000 && library.size_on_disk() <= before.size - 500_000);
    library.put(&[modelled("new", "an owl")]).await;
    library.assert_finds(&[("fox", "kept"), ("owl model:new", "new"), ("model:rated", "")]).await;
    library.assert_sound().await;
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn merging_keeps_every_image_in_a_variant_of_its_own_texts(
        pairs in prop::collection::vec(("[ab],? {1,2}c,?", "[ab],? {1,2}c,?", 1..5_i64), 1..16),
    ) {
        runtime().block_on(async {
            let files = pairs.iter().enumerate().map(|(n, (yes, no, time))| made(&n.to_string(), yes, no, *time));
            let library = TestLibrary::with(&Vec::from_iter(files)).await;
            merge_all(&library).await;
            assert_eq!(library.duplicate_prompts().await.unwrap(), []);
            for (n, (positive, ..)) in pairs.iter().enumerate() {
                let image = library.record(n.to_string()).await;
                assert_eq!(image.facts.positive, known(positive));
                assert!(library.variants(positive).await.iter().any(|variant| Some(variant.id) == image.variant));
            }
        });
    }
}
