use promptarium_api::{Server, StartError};

use crate::fixture::{TestServer, header};

#[tokio::test]
async fn the_workspace_is_served_and_names_its_assets_relatively() {
    let server = TestServer::with_pictures(&[]).await;
    let response = server.get("/").await;
    assert!(header(&response, "content-type").starts_with("text/html"));
    assert_eq!(header(&response, "cache-control"), "no-cache");

    let page = response.text().await.unwrap();
    let script = page.split('"').find(|part| part.ends_with(".js")).unwrap();
    let response = server.get(script.strip_prefix('.').unwrap()).await;
    assert!(header(&response, "content-type").contains("javascript"));
    assert!(header(&response, "cache-control").contains("immutable"));
}

#[tokio::test]
async fn the_server_reports_its_version_and_describes_itself() {
    let server = TestServer::with_pictures(&[]).await;
    assert_eq!(server.json("/api/v1/health").await["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(server.json("/api/v1/openapi.json").await, serde_json::json!(promptarium_api::openapi()));
}

#[tokio::test]
async fn a_library_has_one_server_at_a_time_and_keeps_its_token() {
    let mut first = TestServer::with_pictures(&[]).await;
    let Err(StartError::AlreadyServed { url }) = Server::bind(first.engine.clone(), "127.0.0.1", 0) else {
        panic!("a second server was not refused");
    };
    assert_eq!(url, format!("{}/", first.origin));

    first.stop().await;
    assert_eq!(Server::bind(first.engine.clone(), "127.0.0.1", 0).unwrap().token(), first.token);
}
