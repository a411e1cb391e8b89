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

impl TestServer {
    pub async fn maintenance_plan(&self, operation: &str) -> Value {
        let plan = self.post("/api/v1/maintenance/plans", &json!({ "operation": operation }), &[]).await;
        plan.error_for_status().unwrap().json().await.unwrap()
    }

    async fn maintain(&self, operation: &str) {
        let plan = self.maintenance_plan(operation).await;
        let job = self.engine.apply_maintenance(text(&plan["token"]), &[]).await.unwrap();
        assert_eq!(self.engine.jobs().wait(job.id).await.unwrap().state, JobState::Finished);
    }
}

#[tokio::test]
async fn the_plan_and_the_health_check_count_the_same_missing_files() {
    let names = Vec::from_iter((0..63).map(|index| format!("{index}.png")));
    let server = TestServer::with_pictures(&Vec::from_iter(names.iter().map(|name| (&**name, "a fox")))).await;
    for gone in names[..60].chunks(30) {
        // In the end, a scan has noticed only the first half.
        server.scan().await;
        gone.iter().for_each(|name| std::fs::remove_file(server.file(name)).unwrap());
    }

    let report = server.engine.check_health().await.unwrap();
    let check = report.checks.iter().find(|check| check.name == "missing_files").unwrap();
    assert_eq!(json!([server.maintenance_plan("missing-files").await["count"], check.count]), json!([60, 60]));
}

#[tokio::test]
async fn facets_count_what_is_left_after_missing_files_are_forgotten_and_the_library_is_compacted() {
    let files = [("gone/a.png", "an owl"), ("kept/b.png", "a fox"), ("kept/c.png", "a cat"), ("kept/d.png", "a fox")];
    let server = TestServer::with_pictures(&files).await;
    assert_eq!(server.json("/api/v1/facets").await["total"], 4);
    files[..2].iter().for_each(|(name, _)| std::fs::remove_file(server.file(name)).unwrap());

    server.maintain("missing-files").await;
    server.maintain("compact").await;

    let fresh = TestServer::with_pictures(&files[2..]).await;
    for (route, total) in [("/api/v1/facets", 2), ("/api/v1/facets?q=fox", 1), ("/api/v1/facets?q=owl", 0)] {
        let facets = server.json(route).await;
        assert_eq!((&facets["total"], &facets), (&json!(total), &fresh.json(route).await));
    }
    assert_eq!(server.engine.library().check().await.unwrap(), [""; 0]);
}
