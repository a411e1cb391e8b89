//! Results on stdout, as text or as JSON lines.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use serde::Serialize;

pub struct Output {
    pub json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, stdout: BufWriter::with_capacity(64 << 10, io::stdout()) }
    }

    /// Prints `value` as one line of JSON, or else what `text` gives.
    pub fn record<T: Display>(&mut self, value: &impl Serialize, text: impl FnOnce() -> T) -> io::Result<()> {
        if self.json {
            serde_json::to_writer(&mut self.stdout, value)?;
            writeln!(self.stdout)
        } else {
            writeln!(self.stdout, "{}", plain(&text().to_string()))
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stdout.write_all(bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// Prompts and file names come from anywhere, and a terminal would obey the control characters in them.
pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
