use std::fs;

use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use crate::fixture::Sandbox;

/// Writes behind the library's back.
async fn plant(sandbox: &Sandbox, sql: &str) {
    let options = SqliteConnectOptions::new().filename(sandbox.path("library/library.db")).foreign_keys(false);
    let mut database = options.connect().await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
}

fn marked() -> Sandbox {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["rate", "4", "output/fox.png"]);
    sandbox.stdout(&["tag", "add", "best", "output/fox.png"]);
    sandbox
}

/// What a person can see of the library.
fn state(sandbox: &Sandbox) -> (Vec<Value>, String, String) {
    let graph = sandbox.stdout(&["workflow", "output/fox.png", "--graph"]);
    (sandbox.json(&["search"]), sandbox.stdout(&["search", "red", "--count"]), graph)
}

#[tokio::test]
async fn whatever_can_be_derived_again_is_found_damaged_and_repaired_with_marks_untouched() {
    let misfiled_index = "PRAGMA writable_schema = 1; PRAGMA schema_version = 999;
        UPDATE sqlite_schema SET sql = replace(sql, 'modified', 'size') WHERE name = 'images_by_time'";
    let cases = [
        (misfiled_index, "integrity"),
        ("UPDATE text_words_data SET block = zeroblob(length(block)) WHERE id > 10", "search_index"),
        ("UPDATE text_words SET words = 'a blue whale' WHERE rowid = 1", "search_index"),
        ("UPDATE folders SET listed = 7; UPDATE tags SET listed = 0; DELETE FROM text_tallies", "tallies"),
        ("UPDATE documents SET body = x'00' WHERE base_id IS NULL", "documents"),
        ("UPDATE documents SET sha256 = randomblob(32)", "documents"),
        ("DELETE FROM documents; DELETE FROM setups; DELETE FROM texts WHERE text LIKE '%fox'", "consistency"),
        (
            "UPDATE texts SET text = CAST(x'ff' AS TEXT) WHERE text LIKE '%fox'; UPDATE setups SET steps = 999",
            "digests",
        ),
        ("UPDATE texts SET digest = randomblob(16); UPDATE setups SET digest = randomblob(16)", "digests"),
        ("UPDATE prompts SET digest = randomblob(16)", "digests"),
    ];
    let sandbox = marked();
    let before = state(&sandbox);
    for (damage, name) in cases {
        plant(&sandbox, damage).await;

        let checked = sandbox.run(&["check", "--json"]);
        let report: Value = serde_json::from_str(&checked.stdout).unwrap();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
        assert!(checked.status == 1 && check["state"] == "issues", "{damage}: {checked}");

        let repaired = sandbox.run(&["check", "--repair"]);
        assert!(repaired.status == 0 && repaired.stderr.contains("-repair-"), "{damage}: {repaired}");
        assert_eq!(state(&sandbox), before, "{damage}");
    }
    assert_eq!(sandbox.json(&["check"])[0]["verdict"], "passed");
}

#[tokio::test]
async fn repair_waits_for_an_offline_drive_and_gives_up_only_on_files_that_are_gone() {
    let sandbox = marked();
    let before = state(&sandbox);
    plant(&sandbox, "UPDATE documents SET body = x'00'").await;

    fs::rename(sandbox.path("output"), sandbox.path("away")).unwrap();
    let waiting = sandbox.run(&["check", "--repair"]);
    assert!(waiting.status == 1 && waiting.stderr.contains("Connect every source's drive"), "{waiting}");

    fs::rename(sandbox.path("away"), sandbox.path("output")).unwrap();
    fs::rename(sandbox.path("output/fox.png"), sandbox.path("fox.png")).unwrap();
    let partly = sandbox.run(&["check", "--repair"]);
    assert!(partly.status == 0 && partly.stderr.contains("1 image lost"), "{partly}");

    fs::rename(sandbox.path("fox.png"), sandbox.path("output/fox.png")).unwrap();
    sandbox.scan();
    assert_eq!(state(&sandbox), before);
}

#[tokio::test]
async fn what_no_file_can_give_back_is_named_with_its_remedy() {
    let sandbox = Sandbox::scanned();
    sandbox.stdout(&["backup"]);
    plant(&sandbox, "UPDATE images SET state = 3 WHERE name = 'fox.png'").await;
    let refused = sandbox.run(&["check", "--repair"]);
    assert!(refused.status == 1 && refused.stderr.contains("Restore a backup"), "{refused}");

    let database = sandbox.path("library/library.db");
    let whole = fs::read(&database).unwrap();
    for bytes in [&whole[..5000], &whole[100..]] {
        fs::write(&database, bytes).unwrap();
        let unopened = sandbox.run(&["check"]);
        assert!(unopened.status == 1 && unopened.stderr.contains("to go back to the newest backup"), "{unopened}");
    }
}

#[test]
fn missing_files_and_offline_drives_are_no_damage() {
    let sandbox = Sandbox::scanned();
    fs::remove_file(sandbox.path("output/fox.png")).unwrap();
    assert!(sandbox.stdout(&["check"]).contains("files missing from output: 1"));

    fs::remove_dir_all(sandbox.path("output")).unwrap();
    assert!(sandbox.stdout(&["check"]).contains("No damage was found. Not fully checked: files in the sources."));
}

#[test]
fn stats_count_what_the_library_holds_and_say_where_it_is() {
    let sandbox = marked();
    sandbox.stdout(&["trash", "add", "output/birds/owl.png"]);

    let stats = sandbox.json(&["stats"]).remove(0);
    let counts =
        ["images", "pictures", "trashed", "prompts", "marked", "rated", "tags"].map(|name| &stats["counts"][name]);
    assert_eq!(json!(counts), json!([2, 2, 1, 3, 1, 1, 1]));
    assert_eq!(stats["location"]["folder"].as_str(), sandbox.path("library").to_str());
    assert!(stats["sizes"]["database"].as_u64() > Some(0));
    assert!(sandbox.stdout(&["stats"]).contains("pictures 2, videos 0"));
}
