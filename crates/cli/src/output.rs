//! Results on stdout, as text or as JSON lines.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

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

    /// Prints a document unchanged, unless a terminal would be the one to read it.
    pub fn document(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.stdout.get_ref().is_terminal() {
            return writeln!(self.stdout, "{}", plain(&String::from_utf8_lossy(bytes)));
        }
        self.stdout.write_all(bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// Prints a line to stderr. Unlike `eprintln!`, it does not panic if the reader has gone.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "{}", plain(text));
}

/// A path that cannot pass for a further line or column.
pub fn one_line(path: &str) -> String {
    path.replace(['\n', '\t'], "\u{fffd}")
}

/// Prompts and file names come from anywhere, and a terminal would obey the control characters in them.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
