//! Previews of videos and sounds, with the real ffmpeg.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use image::RgbImage;
use promptarium_media::preview::{Cache, Clip, ContentHash, Ensured, Ffmpeg, Outcome, Settings, placeholder};
use promptarium_media::{Format, Kind};
use tempfile::TempDir;

use super::clips::{SHORT_VIDEO, clip};

/// Ten seconds that are red only from 0.8 s to 1.3 s.
const RED_AT_A_TENTH: &str =
    "-f lavfi -i color=blue:s=64x48:d=10:r=10 -vf drawbox=c=red:t=fill:enable='between(t,0.8,1.3)' -pix_fmt yuv420p";

/// One file, and a cache for its preview.
pub struct Stage {
    pub cache: Cache,
    pub path: PathBuf,
    format: Format,
    _folder: TempDir,
}

impl Stage {
    pub fn new(name: &str, bytes: &[u8], ffmpeg: Ffmpeg) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let cache = Cache::new(folder.path().join("previews"), Settings::default()).with_extractor(Arc::new(ffmpeg));
        Self { cache, path, format: Format::from_magic(bytes).unwrap(), _folder: folder }
    }

    pub fn clip(&self) -> Clip<'_> {
        Clip { path: &self.path, format: self.format, duration_ms: None, has_pictures: false, is_background: false }
    }

    pub fn hash(&self) -> ContentHash {
        let Ensured { hash, outcome } = self.cache.ensure(&File::open(&self.path).unwrap()).unwrap();
        assert!(matches!(outcome, Outcome::NotAPicture), "{outcome:?}");
        hash
    }

    pub fn ensure(&self, clip: Clip<'_>) -> Outcome {
        self.cache.ensure_frame(self.hash(), &clip, || true)
    }

    fn preview(&self, duration_ms: Option<u32>) -> RgbImage {
        let outcome = self.ensure(Clip { duration_ms, ..self.clip() });
        assert!(matches!(outcome, Outcome::Made { .. }), "{outcome:?}");
        image::open(self.cache.path(&self.hash())).unwrap().into_rgb8()
    }
}

fn staged(arguments: &str, extension: &str) -> Option<Stage> {
    Some(Stage::new("clip", &clip(arguments, extension)?, Ffmpeg::default()))
}

fn is_red(picture: &RgbImage, x: u32, y: u32) -> bool {
    matches!(picture.get_pixel(x, y).0, [200..=255, 0..60, 0..60])
}

#[test]
fn the_frame_is_a_tenth_of_the_way_in_for_each_codec() {
    let codecs = [("libx264", "mp4"), ("libx264", "mov"), ("libvpx-vp9", "webm"), ("libaom-av1 -cpu-used 8", "mkv")];
    for (codec, extension) in codecs.into_iter().chain([("mjpeg -strict -1", "avi"), ("wmv2", "wmv")]) {
        let Some(stage) = staged(&format!("{RED_AT_A_TENTH} -c:v {codec}"), extension) else { return };
        let preview = stage.preview(Some(10_000));
        assert_eq!(preview.dimensions(), (64, 48), "{codec}");
        assert!(is_red(&preview, 30, 20), "{codec}");
    }
}

#[test]
fn a_very_short_clip_gives_its_first_frame_whatever_its_length_is_said_to_be() {
    for duration_ms in [Some(200), None, Some(60_000)] {
        let Some(stage) = staged("-f lavfi -i color=red:s=64x48:d=0.2:r=5 -pix_fmt yuv420p", "mp4") else { return };
        assert!(is_red(&stage.preview(duration_ms), 30, 20));
    }
}

#[test]
fn a_rotated_video_is_upright() {
    let left_half_red = "-f lavfi -i color=blue:s=64x48:d=1 -vf drawbox=w=32:c=red:t=fill -pix_fmt yuv420p";
    let Some(mut bytes) = clip(left_half_red, "mp4") else { return };
    // The track's matrix, for a quarter turn clockwise. ffmpeg's option for it differs between versions.
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let turn = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
    bytes[matrix..matrix + 20].copy_from_slice(turn.as_flattened());

    let preview = Stage::new("clip", &bytes, Ffmpeg::default()).preview(Some(1000));

    assert_eq!(preview.dimensions(), (48, 64));
    assert!(is_red(&preview, 24, 10) && !is_red(&preview, 24, 54));
}

#[test]
fn a_large_frame_with_wide_pixels_is_reduced_to_its_displayed_shape() {
    let Some(stage) = staged("-f lavfi -i color=red:s=720x720:d=0.1 -vf setsar=2", "mp4") else { return };
    assert_eq!(stage.preview(Some(100)).dimensions(), (512, 256));
}

#[test]
fn a_sound_shows_its_cover_or_else_its_waveform() {
    let covered = "-f lavfi -i sine=d=1 -f lavfi -i color=red:s=40x40:d=0.04 -map 0 -map 1 -c:v png";
    let Some(stage) = staged(&format!("{covered} -disposition:v attached_pic"), "flac") else { return };
    assert!(is_red(&stage.preview(Some(1000)), 20, 20));

    for extension in ["flac", "mp3", "opus", "m4a", "webm"] {
        let Some(stage) = staged("-f lavfi -i sine=d=1 -af volume=6,apad=pad_dur=1", extension) else { return };
        let preview = stage.preview(Some(2000));
        let is_drawn = |x| preview.get_pixel(x, 200).0[2] > 150;
        assert!(is_drawn(128) && !is_drawn(384), "{extension}");
    }
}

#[test]
fn an_avif_picture_is_previewed_too() {
    let Some(stage) = staged("-f lavfi -i color=red:s=64x48:d=0.04 -c:v libaom-av1", "avif") else { return };
    assert!(is_red(&stage.preview(None), 30, 20));
}

#[test]
fn a_name_means_nothing_to_ffmpeg() {
    let Some(bytes) = clip(SHORT_VIDEO, "mp4") else { return };
    let unix_only = ["concat:x|y.mp4", "pipe:0", "a\n'\"?.mp4"].into_iter().filter(|_| cfg!(unix));
    for name in ["-i", "list.m3u8", "%03d #狐;.png"].into_iter().chain(unix_only) {
        assert_eq!(Stage::new(name, &bytes, Ffmpeg::default()).preview(None).dimensions(), (64, 48), "{name}");
    }
}

#[test]
fn a_playlist_is_never_followed() {
    let Some(stage) = staged(SHORT_VIDEO, "mp4") else { return };
    let playlist = stage.path.with_file_name("list.mp4");
    fs::write(&playlist, "ffconcat version 1.0\nfile clip\n").unwrap();
    assert!(matches!(stage.ensure(Clip { path: &playlist, ..stage.clip() }), Outcome::Undecodable(_)));
}

#[test]
fn a_frame_from_a_file_that_changed_meanwhile_is_not_kept() {
    let Some(stage) = staged(SHORT_VIDEO, "mp4") else { return };
    assert!(matches!(stage.cache.ensure_frame(stage.hash(), &stage.clip(), || false), Outcome::Interrupted(_)));
    assert!(!stage.cache.contains(&stage.hash()));
}

#[test]
fn video_and_sound_have_a_placeholder_each() {
    let [video, audio] = [Kind::Video, Kind::Audio].map(|kind| image::load_from_memory(placeholder(kind).unwrap()));
    assert!(video.unwrap() != audio.unwrap());
    assert_eq!(placeholder(Kind::Picture), None);
}
