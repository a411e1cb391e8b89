use promptarium_db_core::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::prompts::{change, pair, save};

fn edit(prompt: &Prompt, fields: Value) -> PromptEdit {
    PromptEdit { edit_token: Some(prompt.edit_token.clone()), text: None, change: change(fields) }
}

fn rewording(text: &str) -> PromptEdit {
    PromptEdit { text: Some(text.into()), ..PromptEdit::default() }
}

/// Every prompt and variant that is not archived.
async fn everything(library: &Library) -> Vec<PromptDetail> {
    let mut all = Vec::new();
    for id in library.matching_prompts(&PromptFilter::default(), PromptSort::Name).await.unwrap() {
        all.push(library.prompt_detail(id, VariantScope::All).await.unwrap());
    }
    all
}

#[tokio::test]
async fn saving_reuses_what_exists_and_leaves_its_details_alone() {
    let library = TestLibrary::new().await;
    let first = save(&library, " A Cat", None, json!({"title": "Tom"})).await;
    assert_eq!((first.prompt_created, first.variant), (true, None));

    let saving = || save(&library, "a cat", Some(""), json!({"title": "Felix"}));
    let (one, other) = tokio::join!(saving(), saving());
    assert_ne!(one.variant_created, other.variant_created);
    assert_eq!(one.variant, other.variant);
    assert_eq!((one.prompt_created, &*one.prompt.text, &*one.prompt.label), (false, "A Cat", "Tom"));
    assert_ne!(save(&library, "a  cat", None, json!({})).await.prompt.id, one.prompt.id);

    let variant = one.variant.unwrap();
    let archived = library.edit_variant(variant.id, &change(json!({"archived": true})), None).await.unwrap();
    assert_eq!(library.add_negative(one.prompt.id, " ", None).await.unwrap().variant, Some(archived));
    library.assert_sound().await;
}

#[tokio::test]
async fn a_negative_is_no_prompt_to_edit_until_it_is_saved_as_one() {
    let library = TestLibrary::with(&[pair("a", "fox", known("Blur"))]).await;
    let blur = library.prompt("blur").await.unwrap().unwrap();
    assert!(matches!(library.edit_prompt(blur.id, &edit(&blur, json!({"rating": 1}))).await, Err(Error::NotFound(..))));

    let saved = save(&library, "blur", None, json!({"rating": 2})).await;
    assert_eq!((saved.prompt.id, saved.prompt_created, saved.prompt.details.rating), (blur.id, true, Some(2)));
}

#[tokio::test]
async fn a_token_outlasts_new_images_and_uses_but_not_another_edit() {
    let library = TestLibrary::with(&[pair("a", "fox", known("blur"))]).await;
    let opened = library.prompt("fox").await.unwrap().unwrap();
    library.put(&[pair("b", "fox", known("text"))]).await;
    library.plant("UPDATE prompts SET uses = 3, last_use_at = 9").await;
    let first =
        library.edit_prompt(opened.id, &edit(&opened, json!({"title": "Fox", "tags": ["b", "A"]}))).await.unwrap();
    assert_eq!(first.details.tags, ["A", "b"]);

    let second = library.edit_prompt(opened.id, &edit(&opened, json!({"category": "new"}))).await;
    assert!(matches!(second, Err(Error::PromptConflict(current)) if *current == first));
    let negative = library.add_negative(opened.id, "fog", Some(&opened.edit_token)).await;
    assert!(matches!(negative, Err(Error::PromptConflict(_))));
    assert_eq!((library.rows("categories").await, library.rows("pairs").await), (0, 2));

    let revision = library.revision().await.unwrap();
    assert_eq!(library.edit_prompt(opened.id, &edit(&opened, json!({"title": "Fox"}))).await.unwrap(), first);
    assert_eq!(library.revision().await.unwrap(), revision);
}

#[tokio::test]
async fn a_variant_has_its_own_details_guard_and_count() {
    let readings = [pair("a", "fox", known("blur")), pair("b", "Fox", known("BLUR")), file("c", "fox")];
    let library = TestLibrary::with(&readings).await;
    let opened = library.variants("fox").await.remove(0);
    let token = Some(&*opened.edit_token);
    let rated = library.edit_variant(opened.id, &change(json!({"rating": 4, "archived": true})), token).await.unwrap();
    let stale = library.edit_variant(opened.id, &change(json!({"rating": null})), token).await;
    assert!(matches!(stale, Err(Error::VariantConflict(current)) if *current == rated));
    let cleared = library.edit_variant(opened.id, &change(json!({"rating": null})), Some(&rated.edit_token)).await;
    assert_eq!(cleared.map(|variant| (variant.details.rating, variant.images)).unwrap(), (None, 2));

    let PromptDetail { prompt, variants, unpaired_images, .. } =
        library.prompt_detail(opened.prompt_id, VariantScope::Active).await.unwrap();
    assert_eq!((prompt.variants, prompt.archived_variants, variants.len(), unpaired_images), (0, 1, 0, 1));
    assert_eq!(prompt.details, PromptDetails::default());
    assert_eq!(library.prompt_detail(prompt.id, VariantScope::Archived).await.unwrap().variants.len(), 1);
    let (paired, alone) = (library.record("b").await, library.record("c").await);
    assert_eq!((paired.prompt, paired.variant, alone.variant), (Some(prompt.id), Some(opened.id), None));
}

#[tokio::test]
async fn what_is_past_a_limit_is_refused_and_writes_nothing() {
    let library = TestLibrary::new().await;
    let tags = Vec::from_iter((0..500).map(|number| number.to_string()));
    let longest = "é".repeat(128 << 10);
    let full = save(&library, &longest, Some(&longest), json!({"tags": tags})).await.prompt;
    assert_eq!(full.label, "é".repeat(80) + "…");
    let before = (everything(&library).await, library.revision().await.unwrap());

    for fields in [json!({"add_tags": ["one more"]}), json!({"rating": 6}), json!({"title": "a".repeat(10_001)})] {
        assert!(library.edit_prompt(full.id, &edit(&full, fields)).await.is_err());
    }
    for (text, negative) in [(" \n".into(), None), (longest.clone() + "a", None), ("fox".into(), Some(longest + "a"))] {
        assert!(library.create_prompt(&NewPrompt { text, negative, ..NewPrompt::default() }).await.is_err());
    }
    let partly_unknown = PromptSelection::Prompts(vec![full.id, PromptId(99)]);
    let refused = library.edit_prompts(&partly_unknown, &change(json!({"rating": 1}))).await;
    assert!(matches!(refused, Err(Error::NotFound("prompt", 99))));
    assert_eq!((everything(&library).await, library.revision().await.unwrap()), before);
    assert_eq!(library.rows("tags").await, 500);
}

#[tokio::test]
async fn only_a_prompt_that_nothing_refers_to_is_reworded() {
    let library = TestLibrary::with(&[file("a", "fox")]).await;
    let draft = save(&library, "a hrae", None, json!({"rating": 3})).await.prompt;
    library.edit_prompt(draft.id, &rewording("a hare")).await.unwrap();
    let fixed = library.edit_prompt(draft.id, &rewording("A Hare")).await.unwrap();
    assert_eq!((&*fixed.text, &fixed.details, fixed.created_at), ("A Hare", &draft.details, draft.created_at));
    for (query, found) in [("hrae", vec![]), ("hare", vec![draft.id])] {
        assert_eq!(library.matching_prompts(&PromptFilter::new(query), PromptSort::Name).await.unwrap(), found);
    }
    assert!(matches!(library.edit_prompt(draft.id, &rewording("FOX")).await, Err(Error::Invalid(_))));
    assert!(library.prompt_detail(draft.id, VariantScope::All).await.unwrap().rewordable);

    library.add_negative(draft.id, "", None).await.unwrap();
    for id in [draft.id, library.record("a").await.prompt.unwrap()] {
        assert!(matches!(library.edit_prompt(id, &rewording("owl")).await, Err(Error::PromptInUse(_))));
    }
    library.assert_sound().await;
}

#[tokio::test]
async fn undoing_a_bulk_edit_gives_each_prompt_its_own_details_and_keeps_later_edits() {
    let library = TestLibrary::new().await;
    let fox = save(&library, "red fox", None, json!({"rating": 5, "category": "Wild", "tags": ["Old"]})).await.prompt;
    let owl = save(&library, "red owl", None, json!({"tags": ["new"]})).await.prompt;
    let hen = save(&library, "red hen", None, json!({})).await.prompt;

    let selection = PromptSelection::Matching { filter: PromptFilter::new("red"), except: vec![hen.id] };
    let fields =
        json!({"rating": 2, "category": "tame", "archived": true, "add_tags": ["NEW"], "remove_tags": ["old"]});
    let done = library.edit_prompts(&selection, &change(fields)).await.unwrap();
    assert_eq!((done.changed, everything(&library).await.len()), (2, 1));
    assert_eq!(library.prompt("red fox").await.unwrap().unwrap().details.tags, ["new"]);
    library.edit_prompts(&PromptSelection::Prompts(vec![owl.id]), &change(json!({"notes": "later"}))).await.unwrap();

    library.undo_prompts(&done.undo).await.unwrap();
    let now = library.prompts(&[fox.id, owl.id]).await.unwrap();
    assert_eq!(now[0].details, fox.details);
    assert_eq!(now[1].details, PromptDetails { notes: Some("later".into()), ..owl.details });
    assert_eq!(library.rows("categories").await, 1);
}

#[tokio::test]
async fn one_prompt_that_anything_refers_to_stops_a_whole_deletion() {
    let orphan = pair("b", "", known("orphan")).with(|file| file.facts.positive = PromptText::Unknown);
    let library = TestLibrary::with(&[pair("a", "missing", known("shared")), orphan]).await;
    library.set_missing(&[library.id("a").await], true).await.unwrap();
    let mut ids = Vec::new();
    for (text, negative) in
        [("missing", None), ("shared", None), ("orphan", None), ("run", None), ("paired", Some("")), ("free", None)]
    {
        ids.push(save(&library, text, negative, json!({})).await.prompt.id);
    }
    library
        .plant("INSERT INTO fills (content_id, run_id, setup_id, negative_id) SELECT 1, 1, 1, id FROM texts WHERE text = 'run'")
        .await;

    use Protection::*;
    for (&id, expected) in
        ids.iter().zip([Some(Images), Some(Negative), Some(Images), Some(History), Some(Variants), None])
    {
        let plan = library.plan_prompt_deletion(&PromptSelection::Prompts(vec![id]), false).await.unwrap();
        assert_eq!(plan.reasons.first().map(|kept| kept.reason), expected, "{plan:?}");
    }
    let before = everything(&library).await;
    let variant = PromptSelection::Variants(vec![library.variants("missing").await[0].id]);
    for selection in [PromptSelection::Prompts(ids), variant] {
        assert!(matches!(library.delete_prompts(&selection, true).await, Err(Error::PromptInUse(_))));
    }
    assert_eq!(everything(&library).await, before);
}

#[tokio::test]
async fn a_deletion_leaves_no_trace_and_its_undo_brings_everything_back() {
    let library = TestLibrary::with(&[pair("a", "fox", known("blur"))]).await;
    let details = json!({"title": "Owl", "category": "Birds", "tags": ["Night"], "rating": 4, "notes": "keep"});
    let owl = save(&library, "an owl", Some("blur"), details).await.prompt.id;
    let foggy = library.add_negative(owl, "fog", None).await.unwrap().variant.unwrap().id;
    library.edit_variant(foggy, &change(json!({"archived": true, "tags": ["draft"]})), None).await.unwrap();
    let before = everything(&library).await;

    let done = library.delete_prompts(&PromptSelection::Variants(vec![foggy]), false).await.unwrap();
    assert_eq!(library.variants("an owl").await.len(), 1);
    library.undo_prompts(&done.undo.unwrap()).await.unwrap();
    assert_eq!(everything(&library).await, before);

    let done = library.delete_prompts(&PromptSelection::Prompts(vec![owl]), true).await.unwrap();
    assert_eq!((done.prompts, done.variants), (1, 2));
    for (table, rows) in [("prompts", 2), ("texts", 2), ("text_tallies", 2), ("tags", 0), ("categories", 0)] {
        assert_eq!(library.rows(table).await, rows, "{table}");
    }
    // This takes the deleted text's id, and must not be found by its words.
    library.put(&[file("b", "fox ")]).await;
    assert_eq!(library.find("owl").await, "");

    for _ in 0..2 {
        library.undo_prompts(done.undo.as_ref().unwrap()).await.unwrap();
        assert_eq!(everything(&library).await[1..], before[1..]);
    }
    library.assert_sound().await;
}

#[tokio::test]
async fn undoing_a_deletion_merges_with_the_same_text_saved_since() {
    let library = TestLibrary::new().await;
    let old = save(&library, "owl", Some("fog"), json!({"title": "Old", "rating": 4})).await.prompt;
    let done = library.delete_prompts(&PromptSelection::Prompts(vec![old.id]), true).await.unwrap();
    let new = save(&library, "Owl", None, json!({"title": "New"})).await.prompt;

    library.undo_prompts(&done.undo.unwrap()).await.unwrap();
    let merged = library.prompt("owl").await.unwrap().unwrap();
    assert_eq!((merged.id, &*merged.label, merged.details.rating, merged.variants), (new.id, "New", Some(4), 1));
    library.assert_sound().await;
}

#[tokio::test]
async fn undoing_a_bulk_edit_leaves_a_field_that_was_changed_again() {
    let library = TestLibrary::new().await;
    let fox = save(&library, "fox", None, json!({"title": "Fox", "rating": 1})).await.prompt;
    let owl = save(&library, "owl", None, json!({"category": "Birds"})).await.prompt;
    let bulk = change(json!({"title": " All ", "notes": "bulk", "rating": 2, "category": "Été"}));
    let done = library.edit_prompts(&PromptSelection::Prompts(vec![fox.id, owl.id]), &bulk).await.unwrap();
    let later = change(json!({"title": "Owl", "notes": "a long thought", "rating": 5, "category": "Night"}));
    let edited = library.edit_prompt(owl.id, &PromptEdit { change: later, ..PromptEdit::default() }).await.unwrap();

    library.undo_prompts(&done.undo).await.unwrap();

    let now = library.prompts(&[fox.id, owl.id]).await.unwrap();
    assert_eq!((&now[0].details, &now[1]), (&fox.details, &edited));
}

#[tokio::test]
async fn an_overwritten_file_protects_neither_its_variant_nor_its_prompt() {
    let orphan = pair("b", "", known("orphan")).with(|file| file.facts.positive = PromptText::Unknown);
    let readings = [pair("a", "fox", known("blur")), orphan];
    let library = TestLibrary::with(&readings).await;
    let old = library.record("a").await;
    let orphan = save(&library, "orphan", None, json!({})).await.prompt.id;
    library.put(&readings.map(|file| rewritten(&file, "owl").with(|file| file.facts.negative = known("")))).await;

    library.delete_prompts(&PromptSelection::Variants(vec![old.variant.unwrap()]), false).await.unwrap();
    library.assert_sound().await;
    library.edit_prompt(orphan, &rewording("adopted")).await.unwrap();
    library.delete_prompts(&PromptSelection::Prompts(vec![old.prompt.unwrap()]), false).await.unwrap();

    library.assert_sound().await;
    assert_eq!(library.image(old.id).await.unwrap().unwrap().facts.positive, PromptText::Unknown);
}
