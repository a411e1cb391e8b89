//! Builds the web workspace, unless the package carries it in `bundle/`, and lists its files for embedding.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const INPUTS: [&str; 6] = [
    "openapi.json",
    "web/index.html",
    "web/package.json",
    "web/package-lock.json",
    "web/svelte.config.js",
    "web/vite.config.ts",
];
/// The build writes this one, so watching it would make every build stale.
const GENERATED: &str = "schema.d.ts";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut bundle = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("bundle");
    if bundle.is_dir() {
        println!("cargo::rerun-if-changed=bundle");
    } else {
        bundle = out.join("bundle");
        build_workspace(&bundle)?;
    }

    let mut table = String::from("&[");
    for file in files_in(&bundle)? {
        let url = file.strip_prefix(&bundle)?.to_string_lossy().replace('\\', "/");
        writeln!(table, "({url:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("bundle.rs"), table + "]")?)
}

fn build_workspace(bundle: &Path) -> Result<(), Box<dyn Error>> {
    let sources = files_in(Path::new("web/src"))?.into_iter().filter(|file| !file.ends_with(GENERATED));
    for input in sources.chain(INPUTS.map(PathBuf::from)) {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    let modified = |path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    if modified("web/node_modules/.package-lock.json") < modified("web/package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build", "--", "--outDir", &bundle.to_string_lossy(), "--emptyOutDir"])
}

fn npm(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir("web").stdout(std::io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` failed with {status}", arguments[0]).into()),
        Err(error) => Err(format!("cannot run npm ({error}). The web workspace needs Node.js 20.19 or later.").into()),
    }
}

fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
