//! Makes videos and sounds with the real ffmpeg. Test crates include it with `#[path]`.

use std::fs;
use std::process::Command;

/// Two seconds of H.264 at 64 x 48.
pub const SHORT_VIDEO: &str = "-f lavfi -i testsrc=s=64x48:d=2:r=10 -c:v libx264 -pix_fmt yuv420p";

/// The file that these arguments make, or None, with a note that the test is skipped, if there is no ffmpeg.
pub fn clip(arguments: &str, extension: &str) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip").with_extension(extension);
    let mut command = Command::new("ffmpeg");
    let Ok(output) = command.args(["-nostdin", "-v", "error"]).args(arguments.split_whitespace()).arg(&path).output()
    else {
        eprintln!("skipped: ffmpeg is not installed");
        return None;
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(fs::read(path).unwrap())
}
