use promptarium_jobs::registry::JobId;
use serde_json::{Value, json};

use crate::fixture::{THEN, TestServer, paths};
use crate::pictures::{self, picture};

#[tokio::test]
async fn an_added_folder_is_scanned_and_its_folders_are_listed() {
    let server = TestServer::with_fox().await;
    pictures::save(server.path("more/birds/owl.png"), picture("an owl", 1), THEN);
    let pasted = format!(" \"{}\" ", server.path("more").display());
    let response = server.post("/api/v1/sources", &json!({"path": pasted}), &[]).await;
    assert_eq!(response.status(), 202);
    let added: Value = response.json().await.unwrap();
    server.engine.jobs().wait(JobId(added["job"]["id"].as_i64().unwrap())).await.unwrap();

    let source = &added["source"]["id"];
    assert_eq!(paths(&server.json(&format!("/api/v1/images?source={source}")).await), ["birds/owl.png"]);
    let sources = server.json("/api/v1/sources").await;
    let listed = sources["items"].as_array().unwrap().iter().find(|listed| &listed["id"] == source).unwrap();
    assert_eq!(json!([listed["name"], listed["images"], listed["online"]]), json!(["more", 1, true]));
    assert_eq!(
        server.json("/api/v1/folders").await["items"],
        json!([{"source_id": 1, "path": "", "images": 1}, {"source_id": source, "path": "birds", "images": 1}])
    );
}

#[tokio::test]
async fn a_folder_within_a_source_is_not_added_again() {
    let server = TestServer::with_pictures(&[("birds/owl.png", "an owl")]).await;
    let response = server.post("/api/v1/sources", &json!({"path": server.file("birds")}), &[]).await;
    assert_eq!(response.json::<Value>().await.unwrap()["source"]["id"], 1);
    assert_eq!(server.json("/api/v1/sources").await["total"], 1);
}

#[tokio::test]
async fn a_path_that_cannot_be_a_source_is_refused_with_the_cause() {
    let server = TestServer::with_fox().await;
    for (path, cause) in [
        (server.path("absent"), "does not exist"),
        (server.file("fox.png"), "is not a folder"),
        (server.path("library"), "belongs to the library"),
        ("output".into(), "is not a full path"),
        ("".into(), "is not a full path"),
    ] {
        let response = server.post("/api/v1/sources", &json!({"path": path}), &[]).await;
        let message = server.refused(response, 400, "invalid-source").await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn the_images_of_an_unplugged_source_stay_listed() {
    let server = TestServer::with_fox().await;
    std::fs::rename(server.path("output"), server.path("unplugged")).unwrap();
    server.scan().await;
    assert_eq!(server.json("/api/v1/sources").await["items"][0]["online"], false);
    assert_eq!(paths(&server.json("/api/v1/images").await), ["fox.png"]);
    assert_eq!(server.json("/api/v1/images/1").await["offline"], true);
}
