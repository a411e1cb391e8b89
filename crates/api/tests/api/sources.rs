use promptarium_jobs::registry::{Admission, JobId, JobSpec};
use reqwest::Method;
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

#[tokio::test]
async fn a_moved_source_is_relocated_and_scanned() {
    let server = TestServer::with_pictures(&[("fox.png", "a fox"), ("owl.png", "an owl")]).await;
    let fox = server.item("fox.png").await;
    std::fs::remove_file(server.file("owl.png")).unwrap();
    std::fs::rename(server.path("output"), server.path("moved")).unwrap();
    std::fs::create_dir(server.path("empty")).unwrap();
    let relocate = async |id: u8, folder| {
        server.post(&format!("/api/v1/sources/{id}/relocate"), &json!({"path": server.path(folder)}), &[]).await
    };
    server.refused(relocate(9, "moved").await, 404, "not-found").await;
    let message = server.refused(relocate(1, "empty").await, 400, "invalid-source").await;
    assert!(message.contains("none of the source's files"), "{message}");

    let response = relocate(1, "moved").await;

    assert_eq!(response.status(), 202);
    let answer: Value = response.json().await.unwrap();
    assert_eq!(json!([answer["source"]["id"], answer["source"]["name"]]), json!([1, "moved"]));
    server.engine.jobs().wait(JobId(answer["job"]["id"].as_i64().unwrap())).await.unwrap();
    assert_eq!(server.item("fox.png").await["id"], fox["id"]);
    assert_eq!(server.get(&format!("/api/v1/images/{}/file", fox["id"])).await.status(), 200);
    let source = &server.json("/api/v1/sources").await["items"][0];
    assert_eq!(json!([source["online"], source["images"], source["missing"]]), json!([true, 1, 1]));
}

#[tokio::test]
async fn a_removed_source_is_forgotten_and_its_files_stay() {
    let server = TestServer::with_fox().await;
    let remove = async || server.request(Method::DELETE, "/api/v1/sources/1").send().await.unwrap();
    let hold = server.engine.jobs().hold(JobSpec::new("import", "Import", Admission::Records)).await.unwrap();
    server.refused(remove().await, 409, "busy").await;
    hold.finish("Done.").await.unwrap();

    assert_eq!(remove().await.status(), 204);

    assert_eq!(server.json("/api/v1/images").await["total"], 0);
    assert!(server.file("fox.png").exists());
    server.refused(remove().await, 404, "not-found").await;
}
