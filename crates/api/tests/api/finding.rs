//! Facets, completions and saved views.

use reqwest::Method;
use serde_json::{Value, json};

use crate::fixture::TestServer;

#[tokio::test]
async fn facets_and_completions_answer_in_the_search_language() {
    let server = TestServer::with_pictures(&[("pets/fox.png", "a fox"), ("owl.png", "an owl")]).await;

    let values = json!([{ "value": "pets", "count": 1, "term": "folder:=pets" }]);
    let facets = json!([{ "facet": "folder", "values": values, "distinct": 1 }]);
    let expected = json!({ "total": 1, "stem": "(fox OR cat)", "applied": [], "facets": facets });
    assert_eq!(server.json("/api/v1/facets?q=fox+OR+cat&facets=folder").await, expected);
    assert_eq!(server.json("/api/v1/facets").await["facets"].as_array().unwrap().len(), 6);

    let items = json!([{ "text": "folder:=pets", "field": "folder", "value": "pets", "hint": null, "count": 1 }]);
    let expected = json!({ "start": 2, "end": 10, "items": items });
    assert_eq!(server.json("/api/v1/completions?q=🦊+folder:p+fox&caret=10").await, expected);

    for (path, cause) in [
        ("facets?facets=colour", "`colour`"),
        ("facets?limit=0", "`limit`"),
        ("completions?caret=-1", "`caret`"),
        ("completions?q=a&caret=2", "caret"),
    ] {
        let message = server.refused(server.get(&format!("/api/v1/{path}")).await, 400, "invalid-request").await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn a_view_is_saved_changed_and_deleted() {
    let server = TestServer::with_fox().await;
    let state = json!({ "page": "library", "q": "fox", "filters": { "tag": ["a", "b"] } });
    let saved = server.post("/api/v1/views", &json!({ "name": "Foxes", "state": state }), &[]).await;
    let path = format!("/api/v1/views/{}", saved.json::<Value>().await.unwrap()["id"]);
    let patch = async |edit| server.request(Method::PATCH, &path).json(&edit).send().await.unwrap();

    server.refused(patch(json!({ "state": { "query": "owl" } })).await, 400, "invalid-request").await;
    let renamed: Value = patch(json!({ "name": "Reds" })).await.json().await.unwrap();
    assert_eq!((&renamed["name"], &renamed["state"]["filters"]), (&json!("Reds"), &state["filters"]));
    assert_eq!(server.json("/api/v1/views").await["items"], json!([renamed]));

    let deleted = server.request(Method::DELETE, &path).send().await.unwrap();
    assert_eq!(deleted.json::<Value>().await.unwrap(), renamed);
    server.refused(patch(json!({})).await, 404, "not-found").await;
}
