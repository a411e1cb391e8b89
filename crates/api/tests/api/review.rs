use serde_json::{Value, json};

use crate::fixture::{TestServer, text};
use crate::pictures::ambiguous_picture;

async fn with_doubts(count: u64) -> TestServer {
    let server = TestServer::with_fox().await;
    for seed in 0..count {
        server.add(format!("{seed}.png"), ambiguous_picture("a stoat", &format!("owl {seed}"), seed)).await;
    }
    server
}

async fn first_waiting(server: &TestServer) -> String {
    format!("/api/v1/images/{}", server.json("/api/v1/review").await["items"][0]["image"]["id"])
}

#[tokio::test]
async fn the_queue_pages_through_waiting_images_with_their_candidates() {
    let server = with_doubts(3).await;

    let first = server.json("/api/v1/review?limit=2").await;
    let item = &first["items"][0];
    assert_eq!(
        (&first["total"], &item["same_shape"], &item["image"]["review"]),
        (&json!(3), &json!(3), &json!("pending"))
    );
    assert_eq!(
        Vec::from_iter(item["candidates"].as_array().unwrap().iter().map(|pass| text(&pass["node"]))),
        ["3", "13"]
    );

    let rest = server.json(&format!("/api/v1/review?limit=2&cursor={}", text(&first["next_cursor"]))).await;
    assert_eq!((rest["items"].as_array().unwrap().len(), &rest["next_cursor"]), (1, &Value::Null));
}

#[tokio::test]
async fn a_decision_is_made_once_audited_and_undone() {
    let server = with_doubts(2).await;
    let image = first_waiting(&server).await;
    let decide = async |image: &str, body| server.post(&format!("{image}/review"), &body, &[]).await;

    server.refused(decide(&image, json!({})).await, 400, "invalid-request").await;
    server.refused(decide(&image, json!({"node": "4"})).await, 400, "invalid-request").await;
    let decision: Value = decide(&image, json!({"node": "3"})).await.json().await.unwrap();
    assert_eq!((&decision["positive"], &decision["files"]), (&json!("a stoat"), &json!(1)));
    server.refused(decide(&image, json!({"node": "13"})).await, 409, "review-conflict").await;
    let detail = server.json(&image).await;
    assert_eq!((&detail["review"], &detail["positive"]["source"]), (&json!("decided"), &json!("review")));

    assert_eq!(decide(&first_waiting(&server).await, json!({"node": null})).await.status(), 200);
    let newest = server.json("/api/v1/review/decisions?limit=1").await;
    assert_eq!((&newest["total"], &newest["items"][0]["positive"]), (&json!(2), &Value::Null));
    let older = server.json(&format!("/api/v1/review/decisions?limit=1&cursor={}", text(&newest["next_cursor"]))).await;
    assert_eq!((&older["items"][0], &older["next_cursor"]), (&decision, &Value::Null));

    let undo = async |id: &Value| server.post(&format!("/api/v1/review/decisions/{id}/undo"), &json!({}), &[]).await;
    assert!(undo(&decision["id"]).await.json::<Value>().await.unwrap()["undone_at"].is_i64());
    assert_eq!(first_waiting(&server).await, image);
    server.refused(undo(&json!(99)).await, 404, "not-found").await;
    server.refused(server.get("/api/v1/review/decisions?cursor=x").await, 400, "invalid-cursor").await;
}

#[tokio::test]
async fn deciding_a_shape_is_a_job() {
    let server = with_doubts(3).await;

    let answer =
        server.post(&format!("{}/review/same-shape", first_waiting(&server).await), &json!({"node": "13"}), &[]).await;
    assert_eq!(answer.status(), 202);
    let job = serde_json::from_value(answer.json::<Value>().await.unwrap()["id"].take()).unwrap();
    assert_eq!(server.engine.jobs().wait(job).await.unwrap().status_line, "Decided 3 files.");
    assert_eq!(server.json("/api/v1/review").await["total"], 0);
    assert_eq!(server.json("/api/v1/images?q=owl+-stoat").await["total"], 3);
}
