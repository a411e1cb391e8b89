//! A library that the Python Prompt Manager itself wrote, if `PROMPTARIUM_SAMPLES` has one.

use std::collections::BTreeSet;

use super::*;

fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let to = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), sandbox, &to)
        } else {
            sandbox.save(&to, fs::read(entry.path()).unwrap())
        }
    }
}

fn names(tags: &Value) -> BTreeSet<String> {
    tags.as_array().into_iter().flatten().map(|tag| tag.as_str().unwrap().to_lowercase()).collect()
}

#[tokio::test]
async fn it_imports_to_what_is_expected() {
    let sample = std::env::var_os("PROMPTARIUM_SAMPLES").map(|samples| Path::new(&samples).join("legacy-library"));
    let Some(sample) = sample.filter(|sample| sample.is_dir()) else { return eprintln!("skipped: there is no sample") };
    let sandbox = Sandbox::new();
    copy(&sample, &sandbox, "old");
    let expected: Value = serde_json::from_slice(&fs::read(sample.join("expected.json")).unwrap()).unwrap();

    let report = import(&sandbox, &[]);

    assert_eq!(report["folders"][0]["state"], "recognised");
    let export = sandbox.json(&["export"]).remove(0);
    let prompts = export["prompts"].as_array().unwrap();
    assert_eq!(expected["counts"]["prompts"], prompts.len());
    assert!(names(&export["tags"]).is_superset(&names(&expected["unused_tags"])));
    for old in expected["prompts"].as_array().unwrap() {
        let new = prompts.iter().find(|prompt| prompt["text"] == old["text"]).unwrap_or_else(|| panic!("{old}"));
        assert_eq!([&new["rating"], &new["notes"]], [&old["rating"], &old["notes"]]);
        assert_eq!(new["category"].as_str(), old["category"].as_str().filter(|name| !name.is_empty()));
        // Tags ignore case and Unicode form, so only those that differ otherwise stay apart.
        assert_eq!(names(&new["tags"]).len(), names(&old["tags"]).len(), "{old}");
        assert!(names(&old["tags"]).iter().all(|tag| !tag.is_ascii() || names(&new["tags"]).contains(tag)), "{old}");
        for image in old["images"].as_array().unwrap() {
            let missing = if image["fixture_file"].is_null() { "is:missing " } else { "" };
            let found = only(&sandbox, &format!("{missing}name:\"{}\"", image["filename"].as_str().unwrap()));
            // Row 10 is a wrong link, and row 4 links the text without its prefix.
            assert_eq!(found["positive"]["text"] == old["text"], image["id"] != 10 && image["id"] != 4, "{image}");
            assert_eq!(found["positive"]["source"] == "unverified", !missing.is_empty());
        }
    }
    assert!(sandbox.stdout(&["workflow", "--graph", "old/output/gone_00001_.png"]).contains("later deleted"));
    assert_a_repeat_changes_nothing(&sandbox, &[]).await;
}
