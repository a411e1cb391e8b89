//! A temporary folder that holds the user's home, an `output` folder and a `library`.

use std::fmt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::pictures::{self, picture};

/// A modification time long enough ago that no file counts as still being written.
pub const THEN: u64 = 1_700_000_000;
/// Only keeps a broken build from hanging.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Sandbox {
    root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// Three pictures, of which the fox is the oldest, and no library yet.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // macOS reaches its temporary folder through a link, and sources are recorded without links.
        let root = if cfg!(unix) { folder.path().canonicalize().unwrap() } else { folder.path().to_owned() };
        let files = [("fox.png", "a red fox"), ("birds/owl.png", "an owl at dusk"), ("birds/gull.png", "a red gull")];
        for (seed, (name, prompt)) in (0..).zip(files) {
            pictures::save(root.join("output").join(name), picture(prompt, seed), THEN + seed);
        }
        Self { root, _folder: folder }
    }

    pub fn scanned() -> Self {
        let sandbox = Self::new();
        sandbox.scan();
        sandbox
    }

    pub fn scan(&self) {
        self.stdout(&["scan", "output", "--quick"]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        pictures::save(self.path(name), bytes, THEN + 100);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_promptarium"));
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("HOME", self.path("home")).env("USERPROFILE", self.path("home")).env_remove("XDG_DATA_HOME");
        command.env("PROMPTARIUM_LIBRARY", self.path("library")).env("NO_COLOR", "1").env("COLUMNS", "100");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (stdout, stderr) = (text(output.stdout), text(output.stderr));
        Ran { status: output.status.code().unwrap(), stdout, stderr, root: self.root.display().to_string() }
    }

    /// What a command that must succeed prints.
    pub fn stdout(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments:?}: {ran}");
        ran.stdout
    }

    /// Runs it with `--json`, under which every line must be a JSON value.
    pub fn json(&self, arguments: &[&str]) -> Vec<Value> {
        let stdout = self.stdout(&[arguments, &["--json"]].concat());
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running {
        Running(self.command(arguments).spawn().unwrap())
    }
}

/// How a command ended. It displays as the user would see it, less what differs between runs.
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    root: String,
}

impl fmt::Display for Ran {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "exit {}", self.status)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                let text = text.replace(&self.root, "ROOT").replace('\\', "/").replace('\t', " → ");
                write!(formatter, "--- {name}\n{text}")?;
            }
        }
        Ok(())
    }
}

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Another process gives no signal to wait on, so its effects are polled.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
