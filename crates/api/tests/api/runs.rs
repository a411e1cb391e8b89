use reqwest::Method;
use serde_json::{Value, json};

use crate::fixture::{TestServer, paths};

async fn server() -> TestServer {
    let server = TestServer::with_fox().await;
    // Marking a file hashes it.
    let rating = format!("/api/v1/images/{}/rating", server.item("fox.png").await["id"]);
    server.request(Method::PUT, &rating).json(&json!({"rating": 5})).send().await.unwrap().error_for_status().unwrap();
    crate::sample_runs::record(server.engine.library(), &std::fs::read(server.file("fox.png")).unwrap()).await;
    server
}

#[tokio::test]
async fn runs_lead_to_their_pictures_and_back() {
    let server = server().await;
    let list = server.json("/api/v1/runs").await;
    assert_eq!((&list["total"], &list["gaps"][0]["before"]), (&json!(2), &json!(1)));
    assert_eq!(list["items"][1]["images"], json!([server.item("fox.png").await]));
    assert_eq!(list["items"][1]["contexts"][0]["seed"], "18446744073709551615");
    assert!(!list.to_string().contains("OutOfMemoryError"));
    assert_eq!(server.json("/api/v1/runs/2").await["diagnostics"]["exception_type"], "OutOfMemoryError");
    assert_eq!(server.json("/api/v1/runs/1").await["outputs"][0]["state"], "present");

    let image = server.json(&format!("/api/v1/images/{}", list["items"][1]["images"][0]["id"])).await;
    assert_eq!(image["runs"], json!([{"id": 1, "at": 1000, "outcome": "succeeded", "cached": false}]));
    assert_eq!(paths(&server.json("/api/v1/images?q=run:1").await), ["fox.png"]);
    let timeline = format!("prompt={}", image["prompt_id"]);
    for (query, id) in [("outcome=failed,unknown", 2), ("q=kite", 2), ("to=4000&cached=false", 1), (&timeline, 1)] {
        let found = server.json(&format!("/api/v1/runs?{query}")).await;
        assert_eq!((&found["total"], &found["items"][0]["id"]), (&json!(1), &json!(id)), "{query}");
    }
    let message = server.refused(server.get("/api/v1/runs?outcome=done").await, 400, "invalid-request").await;
    assert!(message.contains("succeeded"), "{message}");
}

#[tokio::test]
async fn erasing_has_a_plan_and_takes_nothing_unasked() {
    let server = server().await;
    let erase = async |body: Value| server.post("/api/v1/runs/erase", &body, &[]).await;
    for vague in [json!({}), json!({"matching": {"query": "kite"}}), json!({"ids": [1], "matching": {}})] {
        server.refused(erase(vague).await, 400, "invalid-request").await;
    }
    let plan: Value = erase(json!({"matching": {"q": "kite"}, "dry_run": true})).await.json().await.unwrap();
    assert_eq!(plan, json!({"runs": 1, "prompts": 1, "images": 0, "up_to": 2}));
    assert_eq!(server.json("/api/v1/runs").await["total"], 2);
    assert_eq!(erase(json!({"matching": {"q": "kite"}, "up_to": 2})).await.json::<Value>().await.unwrap(), plan);

    server.request(Method::DELETE, "/api/v1/runs/1").send().await.unwrap().error_for_status().unwrap();
    server.refused(server.get("/api/v1/runs/1").await, 404, "not-found").await;
    assert_eq!(server.json("/api/v1/runs").await["total"], 0);
}
