use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::fixture::*;

async fn import(server: &TestServer, query: &str, text: &str) -> Response {
    server.request(Method::POST, &format!("/api/v1/import?{query}")).body(text.to_owned()).send().await.unwrap()
}

#[tokio::test]
async fn a_list_is_tried_then_imported_and_comes_back_in_the_export() {
    let server = TestServer::with_pictures(&[]).await;
    for (query, prompts) in [("name=a.csv&dry_run=true", 0), ("name=a.csv", 1)] {
        let report: Value = import(&server, query, "Prompt;Rating\na heron;4,0").await.json().await.unwrap();
        assert_eq!(
            report["tallies"],
            json!([{"kind": "prompts", "added": 1, "merged": 0, "unchanged": 0, "skipped": 0}])
        );
        assert_eq!(server.json("/api/v1/export").await["prompts"].as_array().unwrap().len(), prompts);
    }
    let export = server.get("/api/v1/export").await;
    assert_eq!(header(&export, "content-disposition"), "attachment; filename=\"promptarium-export.json\"");
    assert_eq!(header(&export, "cache-control"), "no-store");
}

#[tokio::test]
async fn a_bad_import_names_its_row_and_a_mistyped_option_imports_nothing() {
    let server = TestServer::with_fox().await;
    let before = server.json("/api/v1/export").await;

    let bad = import(&server, "name=a.csv", "prompt,rating\nan owl,4\na gull,great").await;
    assert!(server.refused(bad, 400, "invalid-request").await.starts_with("Line 3: `great` is not a rating"));
    server.refused(import(&server, "dryrun=true", "an owl").await, 400, "invalid-request").await;
    assert_eq!(server.json("/api/v1/export").await, before);
}

#[tokio::test]
async fn a_search_or_a_selection_is_exported_as_csv() {
    let server = TestServer::with_pictures(&[("fox.png", "a red fox"), ("owl.png", "an owl")]).await;
    let searched = server.get("/api/v1/export/csv?q=fox").await;
    assert_eq!(header(&searched, "content-type"), "text/csv; charset=utf-8");
    let searched = searched.text().await.unwrap();
    assert!(searched.lines().count() == 2 && searched.contains("\"a red fox\""), "{searched}");

    let selection = json!({"matching": {"q": "", "except": [server.item("owl.png").await["id"]]}});
    assert_eq!(server.post("/api/v1/export/csv", &selection, &[]).await.text().await.unwrap(), searched);
}
