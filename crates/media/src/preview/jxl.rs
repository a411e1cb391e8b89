//! JPEG XL, through libjxl's `cjxl` and `djxl`.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::process::{self, Limits};
use super::program::Program;

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The encoder, and the decoder that serves browsers without the format.
#[derive(Debug)]
pub struct Jxl {
    encoder: Program,
    decoder: Program,
}

impl Default for Jxl {
    /// The programs on `PATH`.
    fn default() -> Self {
        Self::in_folder("".as_ref())
    }
}

impl Jxl {
    /// The programs in this folder. They are not looked for until they are needed.
    pub fn in_folder(folder: &Path) -> Self {
        let program = |name| Program::new(folder.join(name), "--version");
        Self { encoder: program("cjxl"), decoder: program("djxl") }
    }

    /// The encoder's version, if both programs run.
    pub(super) fn version(&self, stop: &AtomicBool) -> Option<String> {
        self.encoder.version(stop).filter(|_| self.decoder.version(stop).is_some())
    }

    pub(super) fn forget(&self) {
        self.encoder.forget();
        self.decoder.forget();
    }

    /// The distance is libjxl's own for a quality of 30 or more, except that 100 is not lossless.
    pub(super) fn encode(&self, png: &[u8], quality: u8, stop: &AtomicBool) -> io::Result<Vec<u8>> {
        let distance = format!("--distance={:.2}", 0.1 + f32::from(100_u8.saturating_sub(quality)) * 0.09);
        self.convert(&self.encoder, png, ["in.png", "out.jxl"], &[&distance], stop)
    }

    /// A PNG of the same picture.
    pub(super) fn decode(&self, jxl: &[u8], stop: &AtomicBool) -> io::Result<Vec<u8>> {
        self.convert(&self.decoder, jxl, ["in.jxl", "out.png"], &[], stop)
    }

    /// Older versions of the programs take only files.
    fn convert(
        &self,
        program: &Program,
        bytes: &[u8],
        names: [&str; 2],
        options: &[&str],
        stop: &AtomicBool,
    ) -> io::Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let [input, output] = names.map(|name| folder.path().join(name));
        fs::write(&input, bytes)?;
        let limits = Limits { end: Instant::now() + TIME_LIMIT, bytes: 1 << 20, is_background: false, stop };
        match process::output(program.command().args([&input, &output]).args(options).arg("--num_threads=0"), limits) {
            Ok(Some(_)) => fs::read(output),
            _ => {
                self.forget();
                Err(io::Error::other("a JPEG XL program failed"))
            }
        }
    }
}
