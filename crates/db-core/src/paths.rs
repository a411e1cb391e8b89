//! Paths as the database holds them: text to search and show, and the bytes too if the text loses any.

use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StoredPath {
    pub text: String,
    pub raw: Vec<u8>,
}

impl StoredPath {
    /// A full path or a file name, as it is.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::from_bytes(Vec::from_path_lossy(path.as_ref()).into_owned())
    }

    /// A path within a source, with `/` on every system so that a library can move between them.
    pub fn relative(path: &Path) -> Self {
        Self::from_bytes(bstr::join("/", path.iter().map(Vec::from_os_str_lossy)))
    }

    /// The folder and the name of a file within a source.
    pub fn split(path: &Path) -> (Self, Self) {
        (Self::relative(path.parent().unwrap_or(path)), Self::new(path.file_name().unwrap_or_default()))
    }

    fn from_bytes(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self { text, raw: Vec::new() },
            Err(error) => Self { text: error.as_bytes().to_str_lossy().into_owned(), raw: error.into_bytes() },
        }
    }
}

pub(crate) fn restore(text: &str, raw: &[u8]) -> PathBuf {
    if raw.is_empty() { text.into() } else { raw.to_path_lossy().into_owned() }
}

/// A file's path within its source, to show.
pub(crate) fn display(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}
