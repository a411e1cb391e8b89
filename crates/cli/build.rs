//! Lists the node pack's files for embedding.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// `requirements.txt` stays behind: an installed pack has its binary, and needs no wheel.
const PARTS: [&str; 5] = ["README.md", "__init__.py", "pack", "pyproject.toml", "web"];
const SHIPPED: [&str; 7] = ["css", "html", "js", "md", "py", "svg", "toml"];

fn main() -> Result<(), Box<dyn Error>> {
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // `pack` is a link, which `cargo package` turns into a copy. A checkout on Windows may have no links.
    let pack = Some(here.join("pack")).filter(|pack| pack.is_dir()).unwrap_or_else(|| here.join("../../comfyui"));
    let mut table = String::from("&[");
    for part in PARTS {
        for file in shipped(&pack.join(part))? {
            println!("cargo::rerun-if-changed={}", file.display());
            let name = file.strip_prefix(&pack)?.to_string_lossy().replace('\\', "/");
            writeln!(table, "({name:?}, include_bytes!({file:?})),")?;
        }
    }
    // Folders are not watched, since Python writes its caches there. A new module changes the file that imports it.
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pack.rs"), table + "]")?)
}

fn shipped(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        let is_shipped = path.extension().is_some_and(|extension| SHIPPED.iter().any(|kind| extension == *kind));
        return Ok(is_shipped.then(|| path.to_owned()).into_iter().collect());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        files.extend(shipped(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}
