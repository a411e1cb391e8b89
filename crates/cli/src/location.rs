//! Where the library is.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use directories::ProjectDirs;

use crate::failure::hinted;

/// The library's folder, given what `--library` said.
pub fn library_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let from_environment = || env::var_os("PROMPTARIUM_LIBRARY").filter(|value| !value.is_empty()).map(PathBuf::from);
    match given.or_else(from_environment) {
        // A desktop install keeps its code elsewhere, and a bare checkout may have no nodes.
        Some(folder) if ["custom_nodes", "comfy"].iter().any(|part| folder.join(part).is_dir()) => {
            Ok(folder.join("user").join("__promptarium"))
        }
        Some(folder) => Ok(folder),
        None => match ProjectDirs::from("", "", "Promptarium") {
            Some(folders) => Ok(folders.data_local_dir().to_owned()),
            None => Err(hinted("this user has no data folder", "name a folder with --library")),
        },
    }
}
