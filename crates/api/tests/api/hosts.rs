use std::fs;
use std::net::TcpListener;

use reqwest::Method;
use serde_json::{Value, json};

use crate::fixture::{TestServer, text};

const HOSTS: &str = "/api/v1/hosts";

/// A port of our own, at which nothing answers.
fn silent_host() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[tokio::test]
async fn a_host_is_followed_once_and_its_password_is_never_shown() {
    let (server, (_host, address)) = (TestServer::with_fox().await, silent_host());
    server.engine.follow_hosts().await.unwrap();
    let first =
        json!({"url": format!("http://me:hunter2@{address}/comfy/#top"), "folders": {"output": server.path("new")}});
    let host: Value = server.post(HOSTS, &first, &[]).await.json().await.unwrap();
    assert_eq!((text(&host["url"]), text(&host["state"])), (&*format!("http://{address}/comfy"), "connecting"));
    assert_eq!(host["output_source"], server.json("/api/v1/sources").await["items"][1]["id"]);

    server.post(HOSTS, &json!({"url": format!("{address}/comfy")}), &[]).await.error_for_status().unwrap();
    assert_eq!(server.json(HOSTS).await["items"], json!([host]));
    let files_with_password = || {
        let files = fs::read_dir(server.path("library")).unwrap().map(|entry| entry.unwrap().path());
        // Closing a handle on the database would drop this process's locks on it.
        let logins = files.filter(|file| file.extension().is_some_and(|extension| extension == "login"));
        logins.filter(|file| fs::read_to_string(file).unwrap().contains("hunter2")).count()
    };
    assert_eq!(files_with_password(), 1);
    assert!(!format!("{:?}", server.engine.library().hosts().await.unwrap()).contains("hunter2"));

    let remove = || server.request(Method::DELETE, &format!("{HOSTS}/{}", host["id"])).send();
    assert_eq!(remove().await.unwrap().status(), 204);
    server.refused(remove().await.unwrap(), 404, "not-found").await;
    assert_eq!((&server.json(HOSTS).await["total"], files_with_password()), (&json!(0), 0));
    server.engine.close().await;
}

#[tokio::test]
async fn a_bad_address_or_folder_and_a_relayed_request_add_no_host() {
    let (server, (_host, url)) = (TestServer::with_fox().await, silent_host());
    for body in [
        json!({"url": ""}),
        json!({"url": format!("ftp://me:hunter2@{url}")}),
        json!({"url": url, "folders": {"output": "output"}}),
    ] {
        let message = server.refused(server.post(HOSTS, &body, &[]).await, 400, "invalid-request").await;
        assert!(!message.contains("hunter2"));
    }
    let bearer = format!("Bearer {}", server.token);
    let relayed = [("x-promptarium-secret", "any"), ("authorization", &bearer)];
    server.refused(server.post(HOSTS, &json!({"url": url}), &relayed).await, 403, "outside-allowed").await;
    assert_eq!(server.json(HOSTS).await["total"], 0);
}
