use promptarium_db_core::*;
use serde_json::Value;

use crate::fixture::*;

pub fn change(fields: Value) -> PromptChange {
    serde_json::from_value(fields).unwrap()
}

pub async fn save(library: &Library, text: &str, negative: Option<&str>, details: Value) -> SavedPrompt {
    let new = NewPrompt { text: text.into(), negative: negative.map(String::from), details: change(details) };
    library.create_prompt(&new).await.unwrap()
}

pub fn pair(path: &str, positive: &str, negative: PromptText) -> FileReading {
    file(path, positive).with(|file| file.facts.negative = negative)
}

#[tokio::test]
async fn prompts_group_by_case_and_outer_space_while_images_keep_their_own_text() {
    let library = TestLibrary::with(&[file("a", " Émile's Fox "), file("b", "émile's fox")]).await;
    library.put(&[file("c", "ÉMILE'S FOX\n"), file("d", "émile's  fox")]).await;

    let prompt = library.prompt("ÉMILE's fox").await.unwrap().unwrap();
    assert_eq!((prompt.text.as_str(), prompt.images, prompt.is_parent), ("Émile's Fox", 3, true));
    assert_ne!(library.prompt("émile's  fox").await.unwrap().unwrap().id, prompt.id);
    assert_eq!(library.record("c").await.facts.positive, known("ÉMILE'S FOX\n"));
    assert_eq!(library.number("SELECT sum(uses) FROM prompts").await, 0);
}

#[tokio::test]
async fn text_empty_clue_and_unknown_stay_apart_in_both_roles() {
    let texts = [known("fox"), known(""), PromptText::Clue("fox".into()), PromptText::Unknown];
    let mut readings = Vec::new();
    for (positive, negative) in texts.iter().flat_map(|positive| texts.iter().map(move |other| (positive, other))) {
        let reading = pair(&readings.len().to_string(), "", negative.clone());
        readings.push(reading.with(|file| file.facts.positive = positive.clone()));
    }
    let library = TestLibrary::with(&readings).await;

    for reading in &readings {
        assert_eq!(library.record(&reading.name).await.facts, reading.facts);
    }
    let page = library.search(&Search::default(), 16, None).await.unwrap();
    let excerpts: Vec<_> = page.items.iter().step_by(4).map(|image| image.excerpt.as_deref()).collect();
    assert_eq!(excerpts, [Some("fox"), Some(""), None, None]);
    assert_eq!(library.count(&Search::new("fox")).await.unwrap(), 8);
    assert_eq!(library.prompt("fox").await.unwrap().unwrap().images, 4);
    assert!(!library.prompt("").await.unwrap().unwrap().is_parent);
    assert_eq!(library.rows("pairs").await, 2);
    library.assert_sound().await;
}

#[tokio::test]
async fn an_empty_negative_makes_one_pair_and_an_unknown_one_makes_none() {
    let library = TestLibrary::with(&[pair("a", "fox", PromptText::Unknown)]).await;
    assert_eq!(library.prompt("fox").await.unwrap().unwrap().variants, 0);

    library.put(&[pair("b", "fox", known("")), pair("c", "Fox", known(" "))]).await;
    library.put(&[pair("d", "fox", known("Blur")), pair("e", "FOX", known("blur "))]).await;
    let variants = library.variants("fox").await;
    assert_eq!(variants.iter().map(|variant| &variant.negative).collect::<Vec<_>>(), ["Blur", ""]);

    library.plant("UPDATE pairs SET archived = 1, title = 'kept'").await;
    library.put(&[pair("f", "fox", known("BLUR"))]).await;
    assert_eq!(library.variants("fox").await.len(), 2);
    assert_eq!(library.rows("pairs WHERE archived AND title = 'kept'").await, 2);
}

#[tokio::test]
async fn a_negative_becomes_a_parent_once_it_serves_as_a_positive() {
    let library = TestLibrary::with(&[pair("a", "fox", known("blur"))]).await;
    assert!(!library.prompt("blur").await.unwrap().unwrap().is_parent);
    assert_eq!(library.find("blur").await, "");

    library.put(&[pair("b", "Blur", known("fox"))]).await;

    for text in ["fox", "blur"] {
        let prompt = library.prompt(text).await.unwrap().unwrap();
        assert_eq!((prompt.is_parent, prompt.images, prompt.variants), (true, 1, 1));
    }
}

#[tokio::test]
async fn an_excerpt_shows_that_it_was_cut() {
    let library = TestLibrary::with(&[file("a", &"é".repeat(200)), file("b", &"é".repeat(201))]).await;

    let page = library.search(&Search::default(), 2, None).await.unwrap();
    let excerpts: Vec<_> = page.items.into_iter().filter_map(|image| image.excerpt).collect();
    assert_eq!(excerpts, ["é".repeat(200), "é".repeat(200) + "…"]);
}
