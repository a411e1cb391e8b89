use promptarium_jobs::{AfterScan, Engine, Options};
use reqwest::Response;
use serde_json::Value;

use crate::fixture::{THEN, TestServer, header, paths};
use crate::pictures::{self, picture};

pub struct Events {
    response: Response,
    unread: String,
}

impl Events {
    /// Connects, and takes the `library` event that comes at once.
    pub async fn of(server: &TestServer) -> Self {
        let response = server.get("/api/v1/events").await;
        assert_eq!(header(&response, "content-type"), "text/event-stream");
        let mut events = Self { response, unread: String::new() };
        let (name, data) = events.next().await.unwrap();
        assert_eq!(name, "library");
        assert_eq!(data["revision"], server.engine.library().revision().await.unwrap());
        events
    }

    pub async fn next(&mut self) -> Option<(String, Value)> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
                continue;
            };
            let event: String = self.unread.drain(..end + 2).collect();
            if let Some((name, data)) = event.strip_prefix("event: ").and_then(|rest| rest.split_once("\ndata: ")) {
                return Some((name.to_owned(), serde_json::from_str(data).unwrap()));
            }
        }
    }
}

/// Has `scanner` find a new file, and waits to hear of both the change and the end of the job.
async fn hear_of_a_scan(server: &TestServer, scanner: &Engine) {
    let mut events = Events::of(server).await;
    pictures::save(server.file("owl.png"), picture("an owl", 1), THEN + 1);
    let job = scanner.scan(AfterScan::Stop).await.unwrap().id;

    let (mut has_changed, mut has_finished) = (false, false);
    while !(has_changed && has_finished) {
        let (name, data) = events.next().await.unwrap();
        if name == "job" {
            assert_eq!(data["id"], job.0, "jobs that ended earlier are not news");
            has_finished = data["state"] == "finished";
        }
        has_changed |= name == "library";
    }
    assert_eq!(paths(&server.json("/api/v1/images").await), ["owl.png", "fox.png"]);
}

#[tokio::test]
async fn the_stream_tells_of_the_servers_own_scan() {
    let server = TestServer::with_fox().await;
    hear_of_a_scan(&server, &server.engine).await;
}

#[tokio::test]
async fn the_stream_tells_of_a_scan_through_another_handle() {
    let server = TestServer::with_fox().await;
    hear_of_a_scan(&server, &Engine::open(server.path("library"), Options::default()).await.unwrap()).await;
}

#[tokio::test]
async fn the_stream_ends_cleanly_when_the_server_stops() {
    let mut server = TestServer::with_fox().await;
    let mut events = Events::of(&server).await;
    // A stream that was cut off at the shutdown's time limit would fail here instead.
    assert_eq!(tokio::join!(events.next(), server.stop()).0, None);
}
