//! Saved views.

use promptarium_db_core::*;

use crate::fixture::*;

fn query(q: &str) -> ViewState {
    ViewState { q: q.into(), ..ViewState::default() }
}

async fn names(library: &Library) -> String {
    Vec::from_iter(library.views().await.unwrap().into_iter().map(|view| view.name)).join(" ")
}

#[tokio::test]
async fn views_are_renamed_updated_moved_deleted_and_brought_back() {
    let library = TestLibrary::new().await;
    for name in ["a", " b ", "c"] {
        library.create_view(name, &query("fox"), None).await.unwrap();
    }
    let id = library.view_named("C").await.unwrap().id;
    let change = ViewChange { name: Some("C".into()), state: Some(query("owl")), position: Some(1) };
    let changed = library.change_view(id, &change).await.unwrap();
    assert_eq!((names(&library).await, &changed.state), ("a C b".into(), &query("owl")));

    assert_eq!(library.delete_view(id).await.unwrap(), changed);
    assert!(matches!(library.change_view(id, &change).await, Err(Error::NotFound(..))));
    library.create_view(&changed.name, &changed.state, Some(changed.position)).await.unwrap();
    assert_eq!(names(&library).await, "a C b");
}

#[tokio::test]
async fn a_refused_view_writes_nothing() {
    let library = TestLibrary::new().await;
    let view = library.create_view("Été", &query(""), None).await.unwrap();
    let revision = library.revision().await.unwrap();

    for name in ["", " ", "a\nb", "ÉTÉ", &"x".repeat(101)] {
        assert!(library.create_view(name, &query(""), None).await.is_err(), "{name:?}");
    }
    for state in [
        query(&"x".repeat(8193)),
        ViewState { sort: Some("best".into()), ..query("") },
        ViewState { folder: "a".into(), ..query("") },
        ViewState { source: Some(SourceId(9)), ..query("") },
        ViewState { filters: [("tag".into(), vec![])].into(), ..query("") },
        ViewState { page: ViewPage::Library, source: Some(library.source), ..query("") },
    ] {
        assert!(library.create_view("other", &state, None).await.is_err(), "{state:?}");
        let change = ViewChange { name: Some("other".into()), state: Some(state), position: None };
        assert!(library.change_view(view.id, &change).await.is_err(), "{change:?}");
    }
    assert_eq!((library.views().await.unwrap(), library.revision().await.unwrap()), (vec![view], revision));
}

#[tokio::test]
async fn an_outdated_view_gets_defaults_and_a_corrupt_one_is_hidden_and_kept() {
    let library = TestLibrary::new().await;
    let rows = r#"INSERT INTO saved_views (name, position, state) VALUES ('torn', 0, '{"q'), ('list', 0, '[]'),
        ('later', 0, '{"page":"map"}'), ('old', 0, '{"q":"fox","sort":"best","layout":3,"folder":"a","media":"all"}')"#;
    library.plant(rows).await;

    library.create_view("torn", &query(""), Some(0)).await.unwrap();
    assert_eq!(names(&library).await, "torn old");
    assert_eq!(library.view_named("old").await.unwrap().state, query("fox"));
    assert_eq!(library.rows("saved_views").await, 5);
}

#[tokio::test]
async fn a_view_of_a_removed_source_says_so_and_never_shows_another() {
    let library = TestLibrary::with(&[file("a/2", ""), file("a/1", ""), file("b/1", "")]).await;
    let state = ViewState { source: Some(library.source), folder: "a".into(), sort: Some("name".into()), ..query("") };
    let view = library.create_view("mine", &state, None).await.unwrap();
    assert_eq!(library.paths(&view.search().unwrap()).await, ["a/1", "a/2"]);

    library.remove_source(library.source).await.unwrap();
    library.add_source("elsewhere".as_ref()).await.unwrap();
    let view = library.delete_view(view.id).await.unwrap();
    assert_eq!(view.search().unwrap_err().to_string(), "the view `mine` is of a source that has been removed");
    assert!(library.create_view("mine", &view.state, None).await.unwrap().source_gone);
}

#[tokio::test]
async fn a_view_follows_the_renaming_of_a_name_that_it_searches_for() {
    let library = TestLibrary::new().await;
    let best = library.create_collection("best").await.unwrap();
    library.create_view("v", &query("best (-collection:BEST) tag:best collection:bests"), None).await.unwrap();

    library.rename(NameKind::Collection, best.id, "top ten", None).await.unwrap();
    let renamed = query("best (-collection:\"top ten\") tag:best collection:bests");
    assert_eq!(library.view_named("v").await.unwrap().state, renamed);
}
