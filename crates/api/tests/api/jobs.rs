use promptarium_jobs::registry::{Admission, JobId, JobSpec};
use serde_json::{Value, json};

use crate::fixture::{THEN, TestServer};
use crate::pictures;

async fn start_scan(server: &TestServer) -> JobId {
    let response = server.post("/api/v1/scan", &Value::Null, &[]).await;
    assert_eq!(response.status(), 202);
    JobId(response.json::<Value>().await.unwrap()["id"].as_i64().unwrap())
}

async fn cancel(server: &TestServer, job: JobId) -> Value {
    server.post(&format!("/api/v1/jobs/{job}/cancel"), &Value::Null, &[]).await.json().await.unwrap()
}

#[tokio::test]
async fn a_scan_is_a_job_whose_report_names_the_files_that_failed() {
    let server = TestServer::with_fox().await;
    pictures::save(server.file("broken.png"), "text", THEN);
    let job = start_scan(&server).await;
    server.engine.jobs().wait(job).await.unwrap();

    let report = server.json(&format!("/api/v1/jobs/{job}")).await;
    assert_eq!(report["groups"]["errors"]["rows"][0]["path"], "broken.png", "{report}");
    let jobs = server.json("/api/v1/jobs").await;
    assert!(jobs["items"].as_array().unwrap().iter().any(|item| item["id"] == job.0 && item["state"] == "finished"));
}

#[tokio::test]
async fn a_job_can_be_cancelled_until_it_has_ended() {
    let server = TestServer::with_fox().await;
    let _in_the_way = server.engine.jobs().hold(JobSpec::new("edit", "Edit", Admission::Records)).await.unwrap();
    let job = start_scan(&server).await;
    assert_eq!(cancel(&server, job).await, json!({"cancellation_requested": true}));
    assert_eq!(json!(server.engine.jobs().wait(job).await.unwrap().state), "cancelled");

    assert_eq!(cancel(&server, job).await, json!({"cancellation_requested": false}));
    assert_eq!(cancel(&server, JobId(99)).await["code"], "not-found");
}
