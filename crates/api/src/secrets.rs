//! The token and the node pack's secret: generated once, and kept where only the owner can read them.

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, fs};

use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

const RANDOM_BYTES: usize = 24;

#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    /// Reads the secret in `folder/name`. A file that is absent or too short to be one gets a new secret.
    pub fn load(folder: &Path, name: &str) -> io::Result<Self> {
        let path = folder.join(name);
        match fs::read_to_string(&path) {
            Ok(text) if text.trim().len() >= RANDOM_BYTES * 2 => return Ok(Self(text.trim().to_owned())),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let mut random = [0; RANDOM_BYTES];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let secret = hex::encode(random);
        // A temporary file is owner-only from its first moment.
        let mut file = NamedTempFile::new_in(folder)?;
        writeln!(file, "{secret}")?;
        file.persist(path)?;
        Ok(Self(secret))
    }

    pub fn matches(&self, offered: &str) -> bool {
        self.0.as_bytes().ct_eq(offered.as_bytes()).into()
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}
