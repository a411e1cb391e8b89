//! What a video or a sound shows while it has no preview.

use std::sync::LazyLock;

use super::libwebp;
use super::picture::{Layout, Picture, Size};
use crate::Kind;

const SIDE: u32 = 384;
const GROUND: [f32; 3] = [38.0, 40.0, 45.0];
const INK: [f32; 3] = [150.0, 156.0, 168.0];

/// A WebP file: a play mark for a video, or level bars for a sound. A picture has none.
pub fn placeholder(kind: Kind) -> Option<&'static [u8]> {
    static VIDEO: LazyLock<Vec<u8>> = LazyLock::new(|| drawn(play_mark));
    static AUDIO: LazyLock<Vec<u8>> = LazyLock::new(|| drawn(level_bars));
    match kind {
        Kind::Video => Some(&VIDEO),
        Kind::Audio => Some(&AUDIO),
        Kind::Picture => None,
    }
}

/// Draws a mark within a ring. `distance` says how far a point is outside the mark, in pixels from the centre.
fn drawn(distance: fn(f32, f32) -> f32) -> Vec<u8> {
    let mut picture = Picture::blank(Size { width: SIDE, height: SIDE }, Layout::Rgb);
    for (index, pixel) in (0..).zip(picture.samples.as_chunks_mut::<3>().0) {
        let [x, y] = [index % SIDE, index / SIDE].map(|place| place as f32 + 0.5 - SIDE as f32 / 2.0);
        let ring = (x.hypot(y) - 64.0).abs() - 2.5;
        let cover = (0.5 - distance(x, y).min(ring)).clamp(0.0, 1.0);
        *pixel = [0, 1, 2].map(|channel| (GROUND[channel] + (INK[channel] - GROUND[channel]) * cover) as u8);
    }
    libwebp::encode(&picture, 95).expect("a small picture can be encoded")
}

fn play_mark(x: f32, y: f32) -> f32 {
    (-x).max(x * 0.5 + y.abs() * 0.866) - 16.0
}

fn level_bars(x: f32, y: f32) -> f32 {
    let bars = [(-28.0, 6.0), (-14.0, 18.0), (0.0, 28.0), (14.0, 14.0), (28.0, 8.0)];
    let distance = |(centre, reach): (f32, f32)| (x - centre).hypot((y.abs() - reach).max(0.0)) - 4.0;
    bars.into_iter().map(distance).fold(f32::MAX, f32::min)
}
