//! Installing the node pack.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::Result;
use clap::Subcommand;
use promptarium_db_core::DATABASE_FILE;
use serde_json::json;

use crate::failure::hinted;
use crate::location::{comfyui_folder, library_folder};
use crate::output::Output;

/// Each file's path within the pack, and its bytes.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/pack.rs"));
/// Tells the pack where this program is, and marks the folder as ours to replace.
const RECORD: &str = "installed.json";

#[derive(Debug, Subcommand)]
pub enum ComfyAction {
    /// Install the node pack in ComfyUI, or upgrade it
    Install {
        /// ComfyUI's folder, which holds custom_nodes, or a portable build's folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the default library's folder, if there is one; the pack offers to use it
    #[command(hide = true)]
    StandaloneLibrary,
}

pub fn run(action: ComfyAction, output: &mut Output) -> Result<ExitCode> {
    match action {
        ComfyAction::Install { folder } => install(&folder, output)?,
        ComfyAction::StandaloneLibrary => {
            let library = path::absolute(library_folder(None)?)?;
            if library.join(DATABASE_FILE).is_file() {
                output.record(&json!({"library": library.to_string_lossy()}), || library.display())?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn install(given: &Path, output: &mut Output) -> Result<()> {
    let given = path::absolute(given)?;
    let inside = given.parent().filter(|_| given.ends_with("custom_nodes"));
    let Some(comfyui) = comfyui_folder(inside.unwrap_or(&given)) else {
        let message = format!("`{}` is not a ComfyUI folder", given.display());
        return Err(hinted(message, "name the folder that holds custom_nodes"));
    };
    let packs = comfyui.join("custom_nodes");
    let target = packs.join("promptarium");
    let upgraded = target.symlink_metadata().is_ok();
    if upgraded && (target.is_symlink() || !target.join(RECORD).is_file()) {
        let message = format!("`{}` is there already, and this command did not install it", target.display());
        return Err(hinted(message, "update it the way that it was installed, or move it away; it was left as it is"));
    }

    let binary = env::current_exe()?;
    let Some(binary) = binary.to_str() else {
        return Err(hinted("this program's path is not valid Unicode", "move it to another folder"));
    };
    let version = env!("CARGO_PKG_VERSION");
    replace(&packs, &target, &json!({"binary": binary, "version": version}).to_string()).map_err(|cause| {
        let message = format!("cannot install the pack in `{}`: {cause}", packs.display());
        hinted(message, "close ComfyUI, and check that you can write to that folder")
    })?;

    let record = json!({"pack": target.to_string_lossy(), "binary": binary, "version": version, "upgraded": upgraded});
    Ok(output.record(&record, || {
        format!(
            "{} the node pack in {}\nIt runs {binary}, so install it again if you move that file.\n\
             Restart ComfyUI, and open Promptarium in its sidebar.",
            if upgraded { "Upgraded" } else { "Installed" },
            target.display(),
        )
    })?)
}

/// Writes the pack beside its place and renames it there, so ComfyUI never loads half of one.
fn replace(packs: &Path, target: &Path, record: &str) -> io::Result<()> {
    fs::create_dir_all(packs)?;
    // ComfyUI skips this suffix, should a kill leave the folder behind.
    let work = tempfile::Builder::new().prefix(".promptarium-").suffix(".disabled").tempdir_in(packs)?;
    let (new, old) = (work.path().join("new"), work.path().join("old"));
    for (name, bytes) in FILES.iter().copied().chain([(RECORD, record.as_bytes())]) {
        let file = new.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&new))?;
        fs::write(file, bytes)?;
    }
    if target.exists() {
        fs::rename(target, &old)?;
    }
    fs::rename(&new, target).inspect_err(|_| _ = fs::rename(&old, target))
}
