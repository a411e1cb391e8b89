//! The shapes between the oldest and the newest.

use super::*;
use crate::pictures::png;

/// Imports one prompt with tags in its own row, after `rest` has made the shape. Only `bare.png` is on disk.
async fn imported(rest: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.save("output/bare.png", png(8, &[]));
    let sql = format!(
        r#"CREATE TABLE prompts (id INTEGER PRIMARY KEY, text TEXT, created_at TIMESTAMP, tags TEXT, hash TEXT UNIQUE);
        INSERT INTO prompts VALUES (1, 'a heron', '2026-01-01 00:00:00', '["inline"]', 'stale');
        CREATE TABLE generated_images (id INTEGER PRIMARY KEY, prompt_id INTEGER, image_path TEXT, filename TEXT);
        INSERT INTO generated_images VALUES (1, 1, ':output/bare.png', 'bare.png');
        {rest}"#
    );
    build(&sandbox, &sql.replace(":output", &sandbox.path("output").display().to_string())).await;
    let plan = import(&sandbox, &["--dry-run"]);
    let report = import(&sandbox, &[]);
    assert_eq!((&plan["tables"], &plan["links"]), (&report["tables"], &report["links"]));
    assert_eq!(only(&sandbox, "heron name:bare")["positive"]["source"], "unverified");
    assert_a_repeat_changes_nothing(&sandbox, &[]).await;
    (sandbox, report)
}

#[tokio::test]
async fn repeated_rows_of_an_image_make_one_link() {
    let (sandbox, report) =
        imported("INSERT INTO generated_images VALUES (2, 1, ':output/bare.png', 'bare.png')").await;
    assert_eq!(["imported", "not-needed"].map(|fate| rows(&report, "generated_images", fate)), [1, 1]);
    assert_eq!(exported_prompt(&sandbox, "a heron")["tags"], json!(["inline"]));
}

#[tokio::test]
async fn images_that_are_unique_by_name_keep_their_own_folders() {
    let sql = "CREATE UNIQUE INDEX once ON generated_images (prompt_id, filename);
        INSERT INTO prompts VALUES (2, 'a crane', NULL, NULL, NULL);
        INSERT INTO generated_images VALUES (2, 2, ':output/birds/bare.png', 'bare.png')";
    let (sandbox, report) = imported(sql).await;
    assert_eq!(report["links"], 2);
    assert_eq!(only(&sandbox, "is:missing")["positive"]["text"], "a crane");
}

#[tokio::test]
async fn estimated_uses_become_no_runs_and_stale_tags_stay_away() {
    let sql = "ALTER TABLE prompts ADD run_count INTEGER DEFAULT 0; ALTER TABLE prompts ADD last_used_at TIMESTAMP;
        UPDATE prompts SET run_count = 3, last_used_at = '2026-01-02T00:00:00.758+00:00';
        ALTER TABLE generated_images ADD file_path TEXT;
        INSERT INTO generated_images VALUES (2, 1, '', 'gone.png', ':output/gone.png');
        CREATE TABLE tags AS SELECT 1 AS id, 'current' AS name;
        CREATE TABLE prompt_tags AS SELECT 1 AS prompt_id, 1 AS tag_id";
    let (sandbox, _) = imported(sql).await;
    let heron = exported_prompt(&sandbox, "a heron");
    assert_eq!(
        json!([heron["tags"], heron["uses"], heron["last_use_at"]]),
        json!([["current"], 3, 1_767_312_000_758_i64])
    );
    only(&sandbox, "heron is:missing name:gone");
    assert_eq!(sandbox.json(&["history"]), [json!(null); 0]);
}
