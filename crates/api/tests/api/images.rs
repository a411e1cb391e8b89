use serde_json::{Value, json};

use crate::fixture::{THEN, TestServer, header, paths, text};
use crate::pictures::{self, CHECKPOINT, NEGATIVE, picture};

async fn menagerie() -> TestServer {
    TestServer::with_pictures(&[
        ("b.png", "a red fox"),
        ("birds/c.png", "an owl in a tree, by night, in the rain"),
        ("birds/sea/a.png", "a red gull at sea"),
        ("birds2/d.png", "crow"),
    ])
    .await
}

#[tokio::test]
async fn a_listing_is_searched_sorted_and_scoped() {
    let server = menagerie().await;
    let (a, b, c, d) = ("birds/sea/a.png", "b.png", "birds/c.png", "birds2/d.png");
    for (query, expected) in [
        ("", &[d, a, c, b][..]),
        ("q=&cursor=&folder=", &[d, a, c, b]),
        ("sort=oldest", &[b, c, a, d]),
        ("sort=name", &[a, b, c, d]),
        ("sort=name-desc", &[d, c, b, a]),
        ("sort=largest", &[c, a, b, d]),
        ("q=red", &[a, b]),
        ("q=red+-fox", &[a]),
        ("q=%22((%00%FF", &[]),
        ("source=1&folder=birds", &[a, c]),
        ("source=1&folder=birds&q=red", &[a]),
        ("source=2", &[]),
    ] {
        let page = server.json(&format!("/api/v1/images?{query}")).await;
        assert_eq!(paths(&page), expected, "{query}");
        assert_eq!((&page["total"], &page["next_cursor"]), (&json!(expected.len()), &Value::Null), "{query}");
    }
}

#[tokio::test]
async fn paging_neither_repeats_nor_skips_when_a_file_arrives_between_pages() {
    let server = menagerie().await;
    let first = server.json("/api/v1/images?limit=3").await;
    assert_eq!((paths(&first).len(), &first["total"]), (3, &json!(4)));
    server.add("new.png", picture("new", 9)).await;

    let cursor = text(&first["next_cursor"]);
    let second = server.json(&format!("/api/v1/images?limit=3&cursor={cursor}")).await;
    assert_eq!((paths(&second), &second["next_cursor"]), (vec!["b.png"], &Value::Null));
    server.refused(server.get(&format!("/api/v1/images?q=red&cursor={cursor}")).await, 400, "invalid-cursor").await;
}

#[tokio::test]
async fn the_detail_holds_the_prompts_and_the_largest_seed_exactly() {
    let server = TestServer::with_pictures(&[]).await;
    let item = server.add("fox.png", picture("a <b>red</b> fox", u64::MAX)).await;
    assert_eq!((&item["seed"], item.get("rating")), (&json!("18446744073709551615"), Some(&Value::Null)));

    let detail = server.json(&format!("/api/v1/images/{}", item["id"])).await;
    let expected = json!({
        "path": "fox.png", "source_name": "output", "kind": "picture", "format": "png", "width": 16,
        "modified": (THEN + 1000) * 1000, "missing": false, "offline": false, "has_workflow": true, "has_graph": true,
        "positive": {"status": "resolved", "text": "a <b>red</b> fox", "source": "graph"},
        "negative": {"status": "resolved", "text": NEGATIVE, "source": "graph"},
        "seed": "18446744073709551615", "steps": 20, "model": CHECKPOINT, "preview_url": item["preview_url"],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&detail[key], value, "{key}");
    }
}

#[tokio::test]
async fn documents_are_served_byte_for_byte_even_after_the_file_is_deleted() {
    let server = TestServer::with_pictures(&[]).await;
    let workflow = "{ \"nodes\" : [],\r\n\t\"extra\": {\"z\": NaN, \"a\": 1.50, \"é\": \"\\u00e9\"} }\n";
    let graph = pictures::graph("fox", u64::MAX);
    let file = pictures::png(1, &[("prompt", graph.as_bytes()), ("workflow", workflow.as_bytes())]);
    let id = server.add("fox.png", file).await["id"].clone();
    std::fs::remove_file(server.file("fox.png")).unwrap();

    for (part, expected) in [("workflow", workflow), ("graph", &graph)] {
        let response = server.get(&format!("/api/v1/images/{id}/{part}")).await;
        assert_eq!(header(&response, "content-disposition"), format!("attachment; filename*=UTF-8''fox.{part}.json"));
        assert_eq!(response.bytes().await.unwrap(), expected.as_bytes());
    }
}

#[tokio::test]
async fn a_picture_without_metadata_is_listed_and_has_no_documents() {
    let server = TestServer::with_pictures(&[]).await;
    let item = server.add("plain.png", pictures::png(1, &[])).await;
    assert_eq!((item.get("excerpt"), item.get("seed")), (Some(&Value::Null), Some(&Value::Null)));
    let response = server.get(&format!("/api/v1/images/{}/workflow", item["id"])).await;
    assert_eq!(server.refused(response, 404, "not-found").await, "This image has no workflow.");
}
