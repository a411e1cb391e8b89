//! Restoring and moving under a running server.

use std::fs;
use std::path::{Path, PathBuf};

use promptarium_db_core::Library;
use promptarium_db_core::backup::Pool;
use promptarium_jobs::registry::{Admission, JobSpec};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::events::Events;
use crate::fixture::{TestServer, header, text};
use crate::pictures::picture;

const EPOCH: &str = "x-promptarium-epoch";

impl TestServer {
    async fn rate_fox(&self, rating: u8) -> Response {
        self.request(Method::PUT, "/api/v1/images/1/rating").json(&json!({ "rating": rating })).send().await.unwrap()
    }

    /// A fox that was rated 2 in the backup, and 5 since.
    async fn with_backup() -> (Self, PathBuf) {
        let server = Self::with_fox().await;
        server.rate_fox(2).await;
        let backup = server.engine.library().back_up_to(&server.path("backup.db")).await.unwrap().path;
        server.rate_fox(5).await;
        (server, backup)
    }

    async fn upload_backup(&self, bytes: Vec<u8>) -> Response {
        self.request(Method::POST, "/api/v1/restores/upload").body(bytes).send().await.unwrap()
    }

    async fn review_backup(&self, backup: &Path) -> Value {
        self.upload_backup(fs::read(backup).unwrap()).await.error_for_status().unwrap().json().await.unwrap()
    }

    async fn apply_review(&self, review: &Value) -> Response {
        self.post(&format!("/api/v1/restores/{}/apply", text(&review["token"])), &Value::Null, &[]).await
    }

    async fn ask_to_move(&self, folder: &str) -> Response {
        self.post("/api/v1/move", &json!({ "folder": self.path(folder) }), &[]).await
    }

    /// The last summary of the job that `started` answers with.
    async fn end_of_switch(&self, started: Response) -> Value {
        assert_eq!(started.status(), 202, "{}", started.text().await.unwrap());
        let route = format!("/api/v1/jobs/{}", started.json::<Value>().await.unwrap()["id"]);
        loop {
            let job = self.json(&route).await["summary"].take();
            if !job["finished_at"].is_null() {
                return job;
            }
        }
    }

    fn staged_files(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.path("library")).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.is_dir() && path.to_string_lossy().contains("partial")).collect()
    }

    fn kept_backups(&self) -> Vec<PathBuf> {
        Pool::own(&self.path("library")).list().unwrap().into_iter().map(|backup| backup.path).collect()
    }
}

#[tokio::test]
async fn a_restore_keeps_the_library_voids_its_epoch_and_can_itself_be_undone() {
    let (server, backup) = TestServer::with_backup().await;
    let old_epoch = header(&server.get("/api/v1/health").await, EPOCH);
    let review = server.review_backup(&backup).await;
    // A new file is no edit.
    server.add("owl.png", picture("an owl", 1)).await;
    assert_eq!((&review["live"]["images"], &review["backup"]["images"]), (&json!(1), &json!(1)));

    let mut events = Events::of(&server).await;
    let job = server.end_of_switch(server.apply_review(&review).await).await;
    assert!(job["state"] == "finished" && text(&job["status_line"]).contains("kept as the backup"), "{job}");
    assert_eq!(server.item("fox.png").await["rating"], 2);
    let (mut has_new_epoch, mut has_ended) = (false, false);
    while !(has_new_epoch && has_ended) {
        let (name, data) = events.next().await.expect("the stream carries on");
        has_new_epoch |= name == "library" && data["epoch"] != old_epoch;
        has_ended |= data == job;
    }
    let stale = server.post("/api/v1/scan", &Value::Null, &[(EPOCH, &old_epoch)]).await;
    server.refused(stale, 409, "storage-changed").await;
    assert_eq!(server.apply_review(&review).await.json::<Value>().await.unwrap()["code"], "plan-used");

    let name = server.kept_backups()[0].file_name().unwrap().to_string_lossy().into_owned();
    let review = server.post("/api/v1/restores", &json!({ "backup": name }), &[]).await.json().await.unwrap();
    server.end_of_switch(server.apply_review(&review).await).await;
    assert_eq!(server.item("fox.png").await["rating"], 5);
    assert_eq!(server.keeper.engine().library().check().await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn an_edit_or_an_altered_stage_refuses_a_restore_before_any_backup() {
    let (server, backup) = TestServer::with_backup().await;
    let review = server.review_backup(&backup).await;
    server.rate_fox(4).await;
    server.refused(server.apply_review(&review).await, 409, "plan-changed").await;

    let review = server.review_backup(&backup).await;
    let [stage] = &server.staged_files()[..] else { panic!("the first stage was not removed") };
    let files = fs::read_dir(stage).unwrap().map(|entry| entry.unwrap().path());
    let database = files.max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    fs::write(&database, [fs::read(&database).unwrap(), vec![0]].concat()).unwrap();
    server.refused(server.apply_review(&review).await, 400, "invalid-backup").await;
    server.refused(server.upload_backup(b"no database".to_vec()).await, 400, "invalid-backup").await;

    let review = server.review_backup(&backup).await;
    server.request(Method::DELETE, &format!("/api/v1/restores/{}", text(&review["token"]))).send().await.unwrap();
    server.refused(server.apply_review(&review).await, 410, "plan-expired").await;
    assert_eq!((server.staged_files(), server.kept_backups()), (vec![], vec![]));
    assert_eq!(server.item("fox.png").await["rating"], 4);
}

#[tokio::test]
async fn a_restore_is_busy_beside_an_import_or_another_program_and_then_waits_for_a_lease() {
    let (server, backup) = TestServer::with_backup().await;
    let review = server.review_backup(&backup).await;
    let import = server.engine.jobs().hold(JobSpec::new("import", "Import", Admission::Records)).await.unwrap();
    server.refused(server.apply_review(&review).await, 409, "busy").await;
    import.finish("").await.unwrap();

    let other_program = Library::open(server.path("library")).await.unwrap();
    let job = server.end_of_switch(server.apply_review(&review).await).await;
    assert_eq!((&job["state"], &job["error_code"]), (&json!("failed"), &json!("busy")));
    assert_eq!(server.item("fox.png").await["rating"], 5);
    other_program.close().await;

    let engine = server.keeper.engine();
    let lease = engine.jobs().lease().unwrap();
    let started = server.apply_review(&review).await;
    while engine.jobs().lease().is_ok() {
        tokio::task::yield_now().await;
    }
    assert!(engine.library().revision().await.is_ok(), "the library stays open for the lease");
    let write = server.rate_fox(3);
    let (written, job) = tokio::join!(write, async {
        drop(lease);
        server.end_of_switch(started).await
    });
    assert_eq!((written.status().as_u16(), &job["state"]), (200, &json!("finished")));
    assert_eq!(server.item("fox.png").await["rating"], 3);
}

/// Holds a move at its switch while a write arrives, and gives the move's last summary.
async fn move_past_a_write(server: &TestServer) -> Value {
    let engine = server.keeper.engine();
    let lease = engine.jobs().lease().unwrap();
    let started = server.ask_to_move("far/new #1%").await;
    while engine.jobs().lease().is_ok() {
        tokio::task::yield_now().await;
    }
    let (written, job) = tokio::join!(server.rate_fox(3), async {
        // Health answers during a switch.
        server.json("/api/v1/health").await;
        drop(lease);
        server.end_of_switch(started).await
    });
    assert_eq!(written.status(), 200);
    assert_eq!(server.item("fox.png").await["rating"], 3);
    job
}

#[tokio::test]
async fn a_write_that_waits_at_a_move_lands_in_the_new_library_alone() {
    let server = TestServer::with_fox().await;
    let (epoch, preview) = (server.engine.library().epoch(), server.item("fox.png").await["preview_url"].take());
    server.get(&format!("/{}", text(&preview).trim_start_matches('/'))).await.error_for_status().unwrap();
    let job = move_past_a_write(&server).await;
    assert_eq!(job["state"], "finished", "{job}");

    let library = server.keeper.engine().library().clone();
    assert!(library.folder().ends_with("far/new #1%") && library.epoch() == epoch);
    assert_eq!(fs::read_dir(library.folder().join("previews")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(library.folder().join("token")).unwrap().trim(), server.token);
    let old = Library::open(server.path("library/before-move")).await.unwrap();
    assert_eq!((old.counts().await.unwrap().rated, library.counts().await.unwrap().rated), (0, 1));
}

#[tokio::test]
async fn a_move_that_fails_at_its_switch_leaves_no_trace_and_the_write_lands_in_the_old_library() {
    let server = TestServer::with_fox().await;
    let other_program = Library::open(server.path("library")).await.unwrap();
    assert_eq!(move_past_a_write(&server).await["error_code"], "busy");
    assert_eq!(other_program.counts().await.unwrap().rated, 1);
    assert!(!server.path("far").exists());
}

#[tokio::test]
async fn a_move_refuses_what_is_no_place_for_a_library() {
    let server = TestServer::with_fox().await;
    for folder in ["taken/previews", "ComfyUI/custom_nodes"] {
        fs::create_dir_all(server.path(folder)).unwrap();
    }
    fs::write(server.path("file"), "").unwrap();
    Library::open(server.path("other")).await.unwrap().close().await;
    for (folder, status, code) in [
        ("nowhere/../library/.", 400, "same-folder"),
        ("library/inner", 400, "target-invalid"),
        ("file", 400, "target-invalid"),
        ("file/below", 400, "target-invalid"),
        ("output/library", 400, "target-invalid"),
        ("", 400, "target-invalid"),
        ("ComfyUI/input/library", 400, "target-invalid"),
        ("ComfyUI/user/default", 400, "target-invalid"),
        ("other", 409, "target-has-library"),
        ("taken", 409, "target-conflict"),
    ] {
        server.refused(server.ask_to_move(folder).await, status, code).await;
    }

    let private = json!({ "folder": server.path("ComfyUI/user/__promptarium") });
    assert_eq!(server.post("/api/v1/move/plan", &private, &[]).await.status(), 200);
    assert!(!server.path("ComfyUI/user").exists());
    let bearer = format!("Bearer {}", server.token);
    let pack = [("x-promptarium-secret", "any"), ("authorization", &bearer)];
    let file = json!({ "file": server.path("file") });
    for (route, body) in [("move", &private), ("move/plan", &private), ("restores", &file), ("restores/upload", &file)]
    {
        server.refused(server.post(&format!("/api/v1/{route}"), body, &pack).await, 403, "outside-allowed").await;
    }
}

#[tokio::test]
async fn a_maintenance_token_from_before_a_restore_is_refused_and_changes_nothing() {
    let (server, backup) = TestServer::with_backup().await;
    let old_epoch = header(&server.get("/api/v1/health").await, EPOCH);
    // An empty folder would count as an unplugged drive.
    server.add("owl.png", picture("an owl", 1)).await;
    fs::remove_file(server.file("fox.png")).unwrap();
    let plan = server.maintenance_plan("missing-files").await;
    assert_eq!(plan["count"], 1);
    let review = server.review_backup(&backup).await;
    assert_eq!(server.end_of_switch(server.apply_review(&review).await).await["state"], "finished");
    let backups = server.kept_backups();

    let apply = format!("/api/v1/maintenance/plans/{}/apply", text(&plan["token"]));
    server.refused(server.post(&apply, &json!({}), &[(EPOCH, &old_epoch)]).await, 409, "storage-changed").await;
    server.refused(server.post(&apply, &json!({}), &[]).await, 410, "plan-expired").await;

    assert_eq!(server.maintenance_plan("missing-files").await["count"], 1);
    assert_eq!(server.kept_backups(), backups);
}
