use std::fs;

use serde_json::json;

use crate::fixture::TestServer;

#[tokio::test]
async fn through_comfyui_only_a_found_library_and_the_present_sources_can_be_named() {
    let server = TestServer::with_fox().await;
    let database = server.path("user/__promptmanager/prompts.db");
    fs::create_dir_all(database.parent().unwrap()).unwrap();
    fs::write(&database, b"SQLite format 3\0 and nothing more").unwrap();
    let id = server.json("/api/v1/legacy").await["items"][0]["id"].take();
    let bearer = format!("Bearer {}", server.token);
    let relayed = [("x-promptarium-secret", "any"), ("authorization", &bearer)];

    for route in ["/api/v1/legacy/preview", "/api/v1/legacy/import"] {
        for body in
            [json!({"path": database}), json!({"id": id, "maps": [{"old": "/old", "new": server.path("user")}]})]
        {
            server.refused(server.post(route, &body, &relayed).await, 403, "outside-allowed").await;
        }
        server.refused(server.post(route, &json!({"id": "other"}), &relayed).await, 400, "invalid-request").await;
    }
    let answer = server.post("/api/v1/legacy/preview", &json!({"id": id}), &relayed).await;
    assert!(server.refused(answer, 400, "invalid-request").await.contains("damaged"));
}
