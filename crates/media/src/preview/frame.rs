//! One picture to stand for a video or a sound.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::Undecodable;
use crate::Format;

/// Takes a picture from a file that the [`Renderer`](super::Renderer) cannot decode itself.
///
/// Its methods block, and give up soon after `stop` is set.
pub trait FrameExtractor: Send + Sync {
    /// Whether extracting can be tried at all. It is asked often, so the answer should be kept.
    fn is_available(&self, stop: &AtomicBool) -> bool;

    /// Its name and version, if it is available.
    fn version(&self, stop: &AtomicBool) -> Option<String> {
        self.is_available(stop).then(String::new)
    }

    /// A whole PNG or JPEG file: a video's frame, or a sound's cover or waveform. It need be no larger than `edge`.
    fn extract(&self, clip: &Clip<'_>, edge: u32, stop: &AtomicBool) -> Result<Vec<u8>, NoFrame>;
}

/// A file to take a picture from.
#[derive(Clone, Copy, Debug)]
pub struct Clip<'a> {
    /// Where it is.
    pub path: &'a Path,
    /// The format that its first bytes show.
    pub format: Format,
    /// Its playing time, if that is known.
    pub duration_ms: Option<u32>,
    /// Whether it is known to hold pictures. If so, a waveform never stands in for them.
    pub has_pictures: bool,
    /// Whether nobody is waiting for it, so that the work should yield to other programs.
    pub is_background: bool,
}

impl Clip<'_> {
    /// Whether the previews of this format come from a [`FrameExtractor`].
    pub fn is_needed_for(format: Format) -> bool {
        !matches!(format, Format::Png | Format::Jpeg | Format::WebP | Format::Gif)
    }
}

/// Why no picture was taken from a clip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoFrame {
    /// There is no decoder, or it has been stopped.
    Unavailable,
    /// The decoder ran out of time, as it may well do again.
    TimedOut,
    /// The decoder crashed or was killed, which says nothing about the clip. The cause names no path.
    Interrupted(String),
    /// The decoder tried and failed.
    Undecodable(Undecodable),
}
