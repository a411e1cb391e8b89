//! What a person finds after a restart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptarium_db_core::{Sha256, TRASH_FOLDER};
use serde_json::{Value, json};

use super::files::Files;
use crate::fixture::Sandbox;

/// The folders that hold the user's pictures and what is imported or restored.
const USERS_FOLDERS: [&str; 2] = ["output", "old"];

/// The library, as the commands show it.
#[derive(Debug, Default, PartialEq)]
pub struct Records {
    pub export: Value,
    pub images: Vec<Value>,
    /// The paths that the files in the trash had.
    pub trash: BTreeSet<String>,
    /// What else tells the old state from the new, for the operation at hand.
    pub more: Value,
}

impl Records {
    pub fn read(json: impl Fn(&[&str]) -> Vec<Value>) -> Self {
        let mut export = json(&["export"]).remove(0);
        drop_times(&mut export);
        let mut images = json(&["search", "--all"]);
        images.sort_by_key(|image| image["path"].to_string());
        let trash = json(&["trash"]).iter().map(|item| item["path"].as_str().unwrap().to_owned()).collect();
        Self { export, images, trash, more: json!(null) }
    }

    pub fn listed(&self) -> BTreeSet<String> {
        self.images.iter().map(|image| image["path"].as_str().unwrap().to_owned()).collect()
    }
}

/// What a repeated operation makes, it makes later.
fn drop_times(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !name.ends_with("_at"));
            fields.values_mut().for_each(drop_times);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_times),
        _ => {}
    }
}

/// A lock, a log, a backup that has its name, or the report of our own `check`.
fn is_harmless(path: &Path) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("lock" | "log") => true,
        Some("db") => path.parent() == Some(Path::new("library/backups")),
        _ => path.ends_with("health.json"),
    }
}

/// The sandbox's files.
#[derive(Debug, Default)]
pub struct Disk {
    /// The user's files outside the trash, with their hashes.
    pub in_place: BTreeSet<(PathBuf, String)>,
    /// The hashes of the files in the trash.
    pub in_trash: Vec<String>,
    /// The paths of Promptarium's own files, less their digits.
    pub own: BTreeSet<String>,
}

impl Disk {
    pub fn read(sandbox: &Sandbox) -> Self {
        let mut disk = Self::default();
        for (path, bytes) in Files::of(sandbox).iter() {
            let hash = || Sha256::of(bytes).to_string();
            if path.starts_with(Path::new("output").join(TRASH_FOLDER)) {
                disk.in_trash.extend((path.extension().unwrap() != "json").then(hash));
            } else if USERS_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
                disk.in_place.insert((path.to_owned(), hash()));
            } else if !is_harmless(path) {
                disk.own.insert(path.to_string_lossy().replace(|it: char| it.is_ascii_digit(), ""));
            }
        }
        disk
    }

    /// The hash of each of the user's files, wherever it is.
    pub fn hashes(&self) -> Vec<&String> {
        let mut hashes = Vec::from_iter(self.in_place.iter().map(|(_, hash)| hash).chain(&self.in_trash));
        hashes.sort();
        hashes
    }
}
