use serde_json::{Value, json};

use crate::fixture::{TestServer, text};
use crate::pictures::picture;
use crate::trash::{post, run};

async fn with_two_groups() -> TestServer {
    let server = TestServer::with_pictures(&[("alone.png", "a hare")]).await;
    for (name, seed) in [("a.png", 1), ("best/a.png", 1), ("other/a.png", 1), ("b.png", 2), ("b copy.png", 2)] {
        server.add(name, picture("a fox", seed)).await;
    }
    run(&server, "duplicates/find", Value::Null).await;
    server
}

#[tokio::test]
async fn groups_are_paged_and_a_plan_is_applied_once() {
    let server = with_two_groups().await;
    let best = server.item("best/a.png").await;
    let first = server.json(&format!("/api/v1/duplicates?limit=1&source={}&folder=best", best["source_id"])).await;
    assert_eq!(json!([first["total"], first["copies"], first["items"][0]["keeper"]]), json!([2, 3, best["id"]]));
    let second = server.json(&format!("/api/v1/duplicates?cursor={}", text(&first["next_cursor"]))).await;
    assert_eq!(json!([second["items"][0]["files"][0]["path"], second["next_cursor"]]), json!(["b.png", null]));

    let plan = post(&server, "duplicates/plan", json!({ "rule": {}, "keep": [best["id"]] })).await;
    assert_eq!(json!([plan["count"], plan["removals"][0]["keeper"]["path"]]), json!([3, "best/a.png"]));
    let token = json!({ "token": plan["token"] });
    let job = run(&server, "duplicates/remove", token.clone()).await;
    assert_eq!(job["status_line"], "Moved 3 duplicates to the trash.");
    assert_eq!(server.post("/api/v1/duplicates/remove", &token, &[]).await.status(), 409);
    assert_eq!(server.json("/api/v1/duplicates").await["total"], 0);
}

#[tokio::test]
async fn a_choice_that_makes_no_sense_is_refused() {
    let server = with_two_groups().await;
    let alone = server.item("alone.png").await;
    for choice in [
        json!({ "keep": [] }),
        json!({ "keep": [alone["id"]] }),
        json!({ "rule": {}, "remove": [1] }),
        json!({ "rule": { "keep": "largest" } }),
        json!({ "rule": { "prefer": "best" } }),
        json!({ "rule": { "folder": "best" } }),
        json!({ "rule": { "source": alone["source_id"], "folder": "../output" } }),
        json!({ "rule": { "source": alone["source_id"], "folder": "bset" } }),
    ] {
        server.refused(server.post("/api/v1/duplicates/plan", &choice, &[]).await, 400, "invalid-request").await;
    }
    let unknown = server.post("/api/v1/duplicates/remove", &json!({ "token": "none" }), &[]).await;
    server.refused(unknown, 410, "plan-expired").await;
}

#[tokio::test]
async fn a_find_that_is_cancelled_while_it_hashes_is_completed_by_the_next() {
    let server = TestServer::with_pictures(&[]).await;
    for index in 0..40 {
        let bytes = crate::pictures::picture("a fox", index / 2);
        crate::pictures::save(server.file(format!("{index}.png")), bytes, crate::fixture::THEN);
    }
    server.scan().await;
    let jobs = server.engine.jobs();

    // The job shares this thread, so it stands still between the look and the cancellation.
    let job = server.engine.find_duplicates().await.unwrap();
    loop {
        let seen = jobs.report(job.id).await.unwrap().summary;
        assert!(seen.finished_at.is_none(), "it ended unseen");
        if seen.status_line.starts_with("Hashing") {
            break;
        }
        tokio::task::yield_now().await;
    }
    jobs.cancel(job.id);
    let cancelled = jobs.wait(job.id).await.unwrap();
    assert_eq!(json!(cancelled.state), "cancelled");

    let ended = jobs.wait(server.engine.find_duplicates().await.unwrap().id).await.unwrap();
    assert_eq!(json!(ended.state), "finished");
    let found = server.engine.duplicates().await.unwrap();
    assert_eq!((found.groups.len(), found.unhashed), (20, 0));
    assert_eq!(cancelled.counters["hashed"] + ended.counters["hashed"], 40);
}
