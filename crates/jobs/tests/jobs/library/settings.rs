//! The settings file, and the log's files.

use std::fs;
use std::io::Write;

use promptarium_jobs::{Error, Options, SETTINGS_FILE, Settings, SettingsError};
use serde_json::json;
use tokio::task::JoinSet;

use super::{PATIENCE, Studio};

impl Studio {
    fn write_settings(&self, text: impl AsRef<[u8]>) {
        fs::write(self.library().folder().join(SETTINGS_FILE), text).unwrap();
    }

    fn settings_bytes(&self) -> Vec<u8> {
        fs::read(self.library().folder().join(SETTINGS_FILE)).unwrap()
    }
}

#[tokio::test]
async fn a_save_keeps_comments_and_unknown_keys_and_outlasts_a_restart() {
    let studio = Studio::new().await;
    studio.write_settings("# mine\ncolour = 'red'\n\n[previews]\nquality = 70  # enough\nqality = 3\n");

    let saved = studio.change_settings(json!({"previews": {"quality": 90}, "log.files": 2}), None).await.unwrap();

    let expected = "# mine\ncolour = 'red'\n\n[previews]\nquality = 90  # enough\nqality = 3\n\n[log]\nfiles = 2\n";
    assert_eq!(String::from_utf8(studio.settings_bytes()).unwrap(), expected);
    assert_eq!(saved.unknown_keys, ["colour", "previews.qality"]);
    assert_eq!(studio.reopen(Options::default()).await.settings(), saved.settings);
}

#[tokio::test]
async fn a_bad_value_is_refused_by_its_key_and_nothing_is_saved() {
    let studio = Studio::new().await;
    for (key, value) in [
        ("previews.quality", json!(0)),
        ("previews.quality", json!(80.5)),
        ("previews.size", json!(2049)),
        ("previews.format", json!("png")),
        ("backups.daily", json!("true")),
        ("backups.folder", json!("relative")),
        ("threads", json!(-1)),
        ("log", json!(3)),
        ("log.colour", json!(true)),
    ] {
        let refusal = studio.change_settings(json!({"backups.keep": 2, key: value}), None).await.unwrap_err();
        assert!(refusal.to_string().contains(&format!("`{key}`")), "{refusal}");
    }
    assert_eq!(studio.reload_settings().await.unwrap().settings, Settings::default());
}

#[tokio::test]
async fn of_the_saves_from_one_revision_exactly_one_wins() {
    let studio = Studio::new().await;
    let (twin, revision) = (studio.twin(Options::default()).await, studio.reload_settings().await.unwrap().revision);

    let save = |keep: usize| {
        let (engine, revision) = ([&studio, &twin][keep % 2].engine.clone(), revision.clone());
        async move { engine.change_settings(json!({"backups.keep": keep}), Some(revision)).await }
    };
    let (won, lost): (Vec<_>, Vec<_>) =
        JoinSet::from_iter((10..18).map(save)).join_all().await.into_iter().partition(Result::is_ok);

    let [Ok(winner)] = &won[..] else { panic!("{won:?}") };
    assert!(
        lost.iter().all(|lost| matches!(lost, Err(Error::Settings(SettingsError::Changed(now))) if **now == *winner))
    );
}

#[tokio::test]
async fn a_broken_file_stops_no_start_and_is_never_overwritten() {
    let mut studio = Studio::new().await;
    let broken: [(&[u8], _); 4] = [
        (b"threads = 1\n\n[previews\n", "line 3"),
        (b"threads = 1\nlog = 3\n", "line 2: `log` must be a table"),
        (b"# caf\xe9\n", "UTF-8"),
        (b"[backups]\nkeep = 30\ndaily = 'no'\n", "line 3: `backups.daily` must be true or false"),
    ];
    for (text, complaint) in broken {
        studio.write_settings(text);
        studio = studio.reopen(Options::default()).await;

        let refusal = studio.set_setting("previews.quality", "50").await.unwrap_err();
        assert!(
            matches!(&refusal, Error::Settings(SettingsError::Unreadable(cause)) if cause.contains(complaint)),
            "{refusal}"
        );
        assert_eq!(studio.settings_bytes(), text);
    }
    assert_eq!(studio.settings().backups.keep, 30);
    assert_eq!(studio.set_setting("backups.daily", "false").await.unwrap().problem, None);
}

#[tokio::test]
async fn an_edit_by_hand_takes_effect_and_a_slip_keeps_the_last_values() {
    let studio = Studio::new().await;
    studio.watch().await;
    assert!(studio.settings_bytes().starts_with(b"# "));
    let mut changes = studio.watch_settings();

    studio.write_settings("threads = 1\n");
    tokio::time::timeout(PATIENCE, changes.wait_for(|state| state.settings.threads == 1)).await.unwrap().unwrap();
    studio.write_settings("threads = \n");

    assert!(studio.reload_settings().await.unwrap().problem.is_some());
    assert_eq!(studio.threads(), 1);
}

#[tokio::test]
async fn the_tail_of_the_log_spans_its_files() {
    let studio = Studio::new().await;
    assert_eq!(studio.log_tail(10).await.unwrap().files, 0);
    let logs = studio.library().folder().join("logs");
    fs::create_dir(&logs).unwrap();
    let mut older = fs::File::create(logs.join("promptarium.1.log")).unwrap();
    write!(older, "{}\none\ntwo\n", "x".repeat(3 << 20)).unwrap();
    fs::write(logs.join("promptarium.log"), "three\n").unwrap();

    assert_eq!(studio.log_tail(2).await.unwrap().lines, ["two", "three"]);
    assert_eq!(studio.log_tail(9).await.unwrap().lines, ["one", "two", "three"]);
}
