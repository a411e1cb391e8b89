//! Everything in a sandbox, kept so that each trial starts from the same bytes at the same paths.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::fixture::Sandbox;

pub struct Files {
    /// Each file's bytes and modification time, and `None` for each folder. A folder sorts before what it holds.
    entries: BTreeMap<PathBuf, Option<(Vec<u8>, SystemTime)>>,
}

impl Files {
    pub fn of(sandbox: &Sandbox) -> Self {
        let (root, mut entries) = (sandbox.path(""), BTreeMap::new());
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, found) = (entry.path(), entry.metadata().unwrap());
                let file = found.is_file().then(|| (fs::read(&path).unwrap(), found.modified().unwrap()));
                entries.insert(path.strip_prefix(&root).unwrap().to_owned(), file);
                folders.extend(found.is_dir().then_some(path));
            }
        }
        Self { entries }
    }

    pub fn put_back(&self, sandbox: &Sandbox) {
        let root = sandbox.path("");
        fs::remove_dir_all(&root).unwrap();
        fs::create_dir(&root).unwrap();
        for (path, file) in &self.entries {
            let path = root.join(path);
            match file {
                None => fs::create_dir(path).unwrap(),
                Some((bytes, modified)) => {
                    fs::write(&path, bytes).unwrap();
                    File::open(path).unwrap().set_modified(*modified).unwrap();
                }
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.entries.iter().filter_map(|(path, file)| Some((path.as_path(), &file.as_ref()?.0[..])))
    }
}
