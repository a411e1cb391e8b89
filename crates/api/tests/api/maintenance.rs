use promptarium_jobs::registry::{JobId, JobState};
use serde_json::{Value, json};

use crate::fixture::{TestServer, text};

#[tokio::test]
async fn a_plan_is_paged_and_applied_once_without_the_rows_that_were_left_out() {
    let server = TestServer::with_pictures(&[("a.png", "a"), ("b.png", "b"), ("c.png", "c")]).await;
    ["a.png", "b.png"].into_iter().for_each(|name| std::fs::remove_file(server.file(name)).unwrap());
    let plan = server.post("/api/v1/maintenance/plans", &json!({"operation": "missing-files"}), &[]).await;
    let plan: Value = plan.json().await.unwrap();
    let route = format!("/api/v1/maintenance/plans/{}", text(&plan["token"]));

    let first = server.json(&format!("{route}/rows?limit=1")).await;
    let second = server.json(&format!("{route}/rows?limit=1&cursor={}", text(&first["next_cursor"]))).await;
    let seen = json!([first["total"], first["items"][0]["label"], second["items"][0]["label"], second["next_cursor"]]);
    assert_eq!(seen, json!([2, "a.png", "b.png", null]));
    server.refused(server.get(&format!("{route}/rows?cursor=x")).await, 400, "invalid-cursor").await;

    let (apply, choice) = (format!("{route}/apply"), json!({"leave_out": [second["items"][0]["id"]]}));
    let job: Value = server.post(&apply, &choice, &[]).await.json().await.unwrap();
    let ended = server.engine.jobs().wait(JobId(job["id"].as_i64().unwrap())).await.unwrap();
    assert_eq!((ended.state, ended.counters["forgotten"]), (JobState::Finished, 1));
    let again: Value = server.post(&apply, &choice, &[]).await.json().await.unwrap();
    assert_eq!((text(&again["code"]), &again["current"]["job"]), ("plan-used", &job["id"]));
    server.refused(server.post("/api/v1/maintenance/plans/old/apply", &choice, &[]).await, 410, "plan-expired").await;
}
