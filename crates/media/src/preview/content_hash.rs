use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

/// The SHA-256 of a file. It displays as lower-case hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContentHash(pub [u8; 32]);

impl ContentHash {
    /// Hashes bytes that are already in memory.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes a file of any size without holding it in memory.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::of_stream(File::open(path)?)
    }

    pub(super) fn of_stream(stream: impl Read) -> io::Result<Self> {
        let mut stream = BufReader::with_capacity(256 << 10, stream);
        let mut hasher = Sha256::new();
        loop {
            let block = match stream.fill_buf() {
                Ok([]) => return Ok(Self(hasher.finalize().into())),
                Ok(block) => block,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            hasher.update(block);
            let length = block.len();
            stream.consume(length);
        }
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ContentHash({self})")
    }
}
