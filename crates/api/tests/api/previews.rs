use std::fs;

use promptarium_media::Kind;
use promptarium_media::preview::placeholder;
use tokio::task::JoinSet;

use crate::clips::{SHORT_VIDEO, clip};
use crate::fixture::{THEN, TestServer, header, text};
use crate::pictures::{self, picture};

#[tokio::test]
async fn a_preview_is_made_on_demand_and_may_be_kept_only_under_its_listed_url() {
    let server = TestServer::with_fox().await;
    let response = server.get(text(&server.item("fox.png").await["preview_url"])).await;
    assert_eq!(header(&response, "content-type"), "image/webp");
    assert!(header(&response, "cache-control").contains("immutable"));
    assert_eq!(&response.bytes().await.unwrap()[8..12], b"WEBP");

    let other_library = TestServer::with_fox().await.item("fox.png").await;
    for url in ["/api/v1/images/1/preview", text(&other_library["preview_url"])] {
        assert_eq!(header(&server.get(url).await, "cache-control"), "private, no-cache", "{url}");
    }
}

#[tokio::test]
async fn other_bytes_under_the_same_name_get_another_url_and_another_preview() {
    let server = TestServer::with_fox().await;
    let old = server.item("fox.png").await;
    let old_preview = server.get(text(&old["preview_url"])).await.bytes().await.unwrap();

    let new = server.add("fox.png", picture("an owl", 7)).await;
    assert_ne!(new["preview_url"], old["preview_url"]);
    let response = server.get(text(&new["preview_url"])).await.error_for_status().unwrap();
    assert_ne!(response.bytes().await.unwrap(), old_preview);
    server.refused(server.get(text(&old["file_url"])).await, 409, "file-changed").await;
}

#[tokio::test]
async fn a_file_that_cannot_be_drawn_has_no_preview() {
    let server = TestServer::with_pictures(&[]).await;
    let whole = picture("fox", 1);
    for (name, bytes) in [("cut.png", &whole[..whole.len() - 700]), ("text.png", b"text"), ("empty.png", b"")] {
        let item = server.add(name, bytes).await;
        server.refused(server.get(text(&item["preview_url"])).await, 422, "no-preview").await;
    }
}

#[tokio::test]
async fn a_preview_that_failed_for_want_of_its_file_appears_once_the_file_is_back() {
    let server = TestServer::with_fox().await;
    let item = server.item("fox.png").await;
    fs::remove_file(server.file("fox.png")).unwrap();
    server.refused(server.get(text(&item["preview_url"])).await, 404, "file-missing").await;

    pictures::save(server.file("fox.png"), picture("a red fox", 0), THEN);
    assert_eq!(server.get(text(&item["preview_url"])).await.status(), 200);
}

#[tokio::test]
async fn fifty_previews_asked_for_twice_at_once_all_arrive() {
    let names: Vec<String> = (0..50).map(|number| format!("{number}.png")).collect();
    let server = TestServer::with_pictures(&Vec::from_iter(names.iter().map(|name| (name.as_str(), "fox")))).await;
    let page = server.json("/api/v1/images").await;

    let mut requests = JoinSet::new();
    for item in page["items"].as_array().unwrap().iter().flat_map(|item| [item, item]) {
        let request = server.request(reqwest::Method::GET, text(&item["preview_url"]));
        requests.spawn(async { request.send().await?.error_for_status()?.bytes().await });
    }
    let previews = requests.join_all().await;
    assert_eq!(previews.len(), 100);
    assert!(previews.into_iter().all(|preview| &preview.unwrap()[8..12] == b"WEBP"));
}

#[tokio::test]
async fn a_video_beside_a_picture_of_the_same_name_has_a_preview_of_its_own() {
    let Some(video) = clip(SHORT_VIDEO, "mp4") else { return };
    let server = TestServer::with_pictures(&[("x.png", "a fox")]).await;
    let mut previews = Vec::new();
    for item in [server.add("x.mp4", video).await, server.item("x.png").await] {
        let response = server.get(text(&item["preview_url"])).await;
        assert!(header(&response, "cache-control").contains("immutable"));
        previews.push(response.bytes().await.unwrap());
    }
    assert!(previews[0] != previews[1] && previews.iter().all(|preview| &preview[8..12] == b"WEBP"));
}

#[tokio::test]
async fn a_clip_that_cannot_be_decoded_gets_a_placeholder_that_is_not_kept() {
    let server = TestServer::with_pictures(&[]).await;
    let clips: [(_, &[u8], _); 3] = [
        ("bare.mp4", b"\0\0\0\x10ftypisom\0\0\0\0", Kind::Video),
        ("list.webm", b"#EXTM3U\nbare.mp4\n", Kind::Video),
        ("bare.flac", b"fLaC", Kind::Audio),
    ];
    for (name, bytes, kind) in clips {
        let response = server.get(text(&server.add(name, bytes).await["preview_url"])).await;
        assert_eq!((response.status().as_u16(), &*header(&response, "cache-control")), (200, "no-store"), "{name}");
        assert_eq!(response.bytes().await.unwrap(), placeholder(kind).unwrap(), "{name}");
    }
    assert!(!server.path("library/previews").exists());
}

#[tokio::test]
async fn probes_may_use_head() {
    let server = TestServer::with_fox().await;
    let item = server.item("fox.png").await;

    for path in ["/api/v1/health", text(&item["preview_url"])] {
        assert_eq!(server.request(reqwest::Method::HEAD, path).send().await.unwrap().status(), 200, "{path}");
    }
}

#[tokio::test]
async fn an_odd_name_is_no_obstacle() {
    let server =
        TestServer::with_pictures(&[("x.Png", "a fox"), ("a (1)!'.png", "an owl"), ("a #%.png", "a cat")]).await;
    for name in ["x.Png", "a (1)!'.png", "a #%.png"] {
        assert_eq!(server.get(text(&server.item(name).await["preview_url"])).await.status(), 200, "{name}");
    }
}
