use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::fixture::{TestServer, text};
use crate::pictures::{graph, picture, png, workflow};

const KEY: &str = "c0ffee42planted9key7";

async fn upload(server: &TestServer, query: &str, bytes: impl Into<Vec<u8>>) -> Response {
    server.request(Method::POST, &format!("/api/v1/inspect?{query}")).body(bytes.into()).send().await.unwrap()
}

fn raw_names(inspection: &Value) -> Vec<&str> {
    inspection["raw"].as_array().unwrap().iter().map(|string| text(&string["name"])).collect()
}

#[tokio::test]
async fn an_image_is_inspected_from_its_file_or_else_from_its_stored_documents() {
    let server = TestServer::with_pictures(&[]).await;
    server.add("fox.png", png(1, &[("prompt", graph("a fox", 1).as_bytes()), ("Author", b"nobody")])).await;

    let whole = server.json("/api/v1/images/1/inspection").await;
    assert_eq!(raw_names(&whole), ["prompt", "Author"]);
    assert_eq!((text(&whole["nodes"][0]["class"]), &whole["has_secrets"]), ("KSampler", &json!(false)));
    assert!(text(&whole["parameters"]).contains("Seed: 1, Size: 16x16"));

    fs::write(server.file("fox.png"), picture("an owl", 2)).unwrap();
    let changed = server.json("/api/v1/images/1/inspection").await;
    fs::remove_file(server.file("fox.png")).unwrap();
    assert_eq!(server.json("/api/v1/images/1/inspection").await, changed);
    assert_eq!((raw_names(&changed), &changed["nodes"]), (vec!["prompt"], &whole["nodes"]));
    server.refused(server.get("/api/v1/images/2/inspection").await, 404, "not-found").await;
}

#[tokio::test]
async fn an_upload_is_described_and_nothing_of_it_is_kept() {
    let server = TestServer::with_pictures(&[]).await;
    let listing = || Vec::from_iter(fs::read_dir(server.path("library")).unwrap().map(|entry| entry.unwrap().path()));
    let (before, padding) = (listing(), vec![b' '; 3 << 20]);
    let file = png(1, &[("padding", &padding), ("prompt", graph("a fox", u64::MAX).as_bytes())]);

    let found: Value = upload(&server, "name=a%20b.png", file.clone()).await.json().await.unwrap();

    let fields = ["name", "size", "format", "kind", "width", "seed", "has_graph", "has_workflow"];
    let expected = json!(["a b.png", file.len(), "png", "picture", 16, u64::MAX.to_string(), true, false]);
    assert_eq!(json!(fields.map(|field| &found[field])), expected);
    assert_eq!(found["inspection"]["raw"][0]["truncated"], true);
    assert_eq!((listing(), &server.json("/api/v1/images").await["total"]), (before, &json!(0)));
}

#[tokio::test]
async fn an_upload_gives_its_documents_byte_for_byte() {
    let server = TestServer::with_pictures(&[]).await;
    for (document, expected) in [("graph", graph("a fox", 1)), ("workflow", workflow("a fox", 1))] {
        let query = format!("name=a.png&document={document}");
        assert_eq!(upload(&server, &query, picture("a fox", 1)).await.text().await.unwrap(), expected);
        server.refused(upload(&server, &query, png(1, &[])).await, 404, "not-found").await;
    }
    server.refused(upload(&server, "document=pixels", "").await, 400, "invalid-request").await;
}

#[tokio::test]
async fn junk_gets_a_warning() {
    let server = TestServer::with_pictures(&[]).await;
    for (bytes, warning) in [(&b""[..], "empty"), (b"hello", "known format"), (&picture("fox", 1)[..99], "cut short")] {
        let found: Value = upload(&server, "", bytes).await.error_for_status().unwrap().json().await.unwrap();
        assert!(found["warnings"].to_string().contains(warning), "{found}");
    }
}

#[tokio::test]
async fn an_upload_past_the_limit_is_refused_before_it_is_sent() {
    let server = TestServer::with_pictures(&[]).await;
    let mut socket = TcpStream::connect(server.origin.trim_start_matches("http://")).unwrap();
    let answer = tokio::task::spawn_blocking(move || {
        let head = "POST /api/v1/inspect HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4294967297\r\n\r\n";
        socket.write_all(head.as_bytes()).unwrap();
        String::from_utf8(BufReader::new(socket).split(b'}').next().unwrap().unwrap()).unwrap()
    });
    let answer = answer.await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 400") && answer.contains("over the limit of 4 GiB"), "{answer}");
}

#[tokio::test]
async fn a_key_is_in_no_answer_but_the_downloads() {
    let server = TestServer::with_pictures(&[]).await;
    let mut graph: Value = serde_json::from_str(&graph(&format!("a fox {KEY}"), 1)).unwrap();
    graph["20"] = json!({"class_type": "Service", "inputs": {"api_key": KEY}});
    let file = png(1, &[("prompt", graph.to_string().as_bytes()), ("workflow", workflow(KEY, 1).as_bytes())]);
    server.add("fox.png", &file).await;

    let mut answers = vec![upload(&server, "", file).await];
    for path in ["", "/1", "/1/inspection"] {
        answers.push(server.get(&format!("/api/v1/images{path}")).await);
    }
    for answer in answers {
        let answer = answer.text().await.unwrap();
        assert!(answer.contains("a fox") && !answer.contains(KEY), "{answer}");
    }
    assert_eq!(server.json("/api/v1/images/1/graph").await, graph);
}
