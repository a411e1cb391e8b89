use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::fixture::{TestServer, paths, text};

async fn send(server: &TestServer, method: Method, path: &str, body: Value) -> Response {
    server.request(method, &format!("/api/v1/{path}")).json(&body).send().await.unwrap()
}

async fn post(server: &TestServer, path: &str, body: Value) -> Value {
    send(server, Method::POST, path, body).await.error_for_status().unwrap().json().await.unwrap()
}

async fn undo(server: &TestServer, reply: &Value) {
    assert_eq!(send(server, Method::POST, "prompts/undo", reply["undo"].clone()).await.status(), 204);
}

#[tokio::test]
async fn an_image_leads_to_its_prompt_and_the_prompt_to_its_images() {
    let server = TestServer::with_pictures(&[("fox.png", "a red fox"), ("owl.png", "an owl")]).await;
    let list = server.json("/api/v1/prompts?limit=1&category=").await;
    assert_eq!(json!([list["total"], list["variant_total"], list["items"][0]["text"]]), json!([2, 2, "an owl"]));
    let rest = server.json(&format!("/api/v1/prompts?cursor={}", text(&list["next_cursor"]))).await;
    let card = server.item("fox.png").await;
    assert_eq!(rest["items"][0]["previews"], json!([card]));

    let image = server.json(&format!("/api/v1/images/{}", card["id"])).await;
    let detail = server.json(&format!("/api/v1/prompts/{}?scope=all", image["prompt_id"])).await;
    assert_eq!((&detail["prompt"]["text"], &detail["variants"][0]["id"]), (&json!("a red fox"), &image["variant_id"]));
    assert_eq!(paths(&server.json(&format!("/api/v1/images?q=variant:{}", image["variant_id"])).await), ["fox.png"]);
}

#[tokio::test]
async fn the_second_of_two_editors_gets_the_current_record() {
    let server = TestServer::with_fox().await;
    let saved = post(&server, "prompts", json!({"text": "a hare", "negative": "", "details": {"rating": 3}})).await;
    for (kind, record) in [("prompts", &saved["prompt"]), ("variants", &saved["variant"])] {
        let edit = |title| json!({"edit_token": record["edit_token"], "change": {"title": title, "rating": null}});
        let path = format!("{kind}/{}", record["id"]);
        let first: Value = send(&server, Method::PATCH, &path, edit("mine")).await.json().await.unwrap();
        assert_eq!(json!([first["title"], first["rating"]]), json!(["mine", null]));

        let second = send(&server, Method::PATCH, &path, edit("theirs")).await;
        assert_eq!(second.status(), 409);
        let body: Value = second.json().await.unwrap();
        assert_eq!((text(&body["code"]), &body["current"]), ("metadata-conflict", &first));
    }
}

#[tokio::test]
async fn bulk_edits_and_deletions_are_undone_from_their_replies() {
    let server = TestServer::with_fox().await;
    let id =
        post(&server, "prompts", json!({"text": "a hare", "details": {"tags": ["a,b"]}})).await["prompt"]["id"].take();
    post(&server, &format!("prompts/{id}/variants"), json!({"negative": "fog"})).await;
    let total = async |query: &str| server.json(&format!("/api/v1/prompts?{query}")).await["total"].take();

    let tagged =
        post(&server, "prompts/edit", json!({"selection": {"matching": {}}, "change": {"add_tags": ["c"]}})).await;
    assert_eq!([total("tag=a,b&tag=C").await, total("tag=a,b&tag=C&tag_mode=any").await], [1, 2]);
    undo(&server, &tagged).await;
    assert_eq!(total("tag=c").await, 0);

    let before = server.json(&format!("/api/v1/prompts/{id}")).await;
    let plan =
        post(&server, "prompts/delete", json!({"selection": {"matching": {}}, "with_variants": true, "dry_run": true}))
            .await;
    assert_eq!(json!([plan["prompts"], plan["protected"], plan["reasons"][0]["reason"]]), json!([1, 1, "images"]));
    let deleted = post(&server, "prompts/delete", json!({"selection": {"prompts": [id]}, "with_variants": true})).await;
    server.refused(server.get(&format!("/api/v1/prompts/{id}")).await, 404, "not-found").await;
    undo(&server, &deleted).await;
    assert_eq!(server.json(&format!("/api/v1/prompts/{id}")).await, before);
}

#[tokio::test]
async fn bad_requests_are_refused_and_change_nothing() {
    let server = TestServer::with_fox().await;
    let before = server.json("/api/v1/prompts").await;
    let fox = &*format!("prompts/{}", before["items"][0]["id"]);
    for (method, path, body, status, code) in [
        (Method::POST, "prompts", json!({"text": " "}), 400, "invalid-request"),
        (Method::POST, "prompts", json!({"text": "a".repeat(300_000)}), 400, "over-limit"),
        (Method::PATCH, fox, json!({"change": {"colour": "red"}}), 400, "invalid-request"),
        (Method::PATCH, fox, json!({"text": "a wolf", "change": {"rating": 2}}), 409, "prompt-in-use"),
        (Method::PATCH, "variants/99", json!({"change": {}}), 404, "not-found"),
        (Method::POST, "prompts/delete", json!({"selection": {"matching": {}}}), 409, "prompt-in-use"),
    ] {
        server.refused(send(&server, method, path, body).await, status, code).await;
    }
    server.refused(server.get("/api/v1/prompts?sort=best").await, 400, "invalid-request").await;
    server.refused(server.get("/api/v1/prompts?cursor=x").await, 400, "invalid-cursor").await;
    assert_eq!(server.json("/api/v1/prompts").await, before);
}
