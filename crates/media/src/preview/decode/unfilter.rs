//! Undoes PNG's row filters sixteen rows at a time.
//!
//! A byte is predicted from its left, upper and upper-left neighbours, so a row alone gives SIMD
//! nothing to do. But if each row lags one pixel behind the row above, a column of the band
//! depends only on earlier columns. The band is copied with that skew, and each vector lane takes
//! one row:
//!
//! ```text
//! lane 0   a0 a1 a2 a3 ..
//! lane 1    0 b0 b1 b2 ..
//! lane 2    0  0 c0 c1 ..
//! ```
//!
//! The zeros in front are the neighbours that PNG assumes outside the picture.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x16, u8x16};

const LANES: usize = 16;
/// Columns in one step: a whole number both of vectors and of 3- or 4-byte pixels.
const STEP: usize = 48;

const SUB: u8 = 1;
const UP: u8 = 2;
const AVERAGE: u8 = 3;
const PAETH: u8 = 4;

/// Turns rows that each start with their filter type into bare rows of samples, in place.
/// Returns `None` at an unknown filter type.
pub(super) fn unfilter<const PIXEL: usize>(data: &mut Vec<u8>, width: usize) -> Option<()> {
    let row_bytes = width * PIXEL;
    let height = data.len() / (row_bytes + 1);
    let stride = (row_bytes + LANES * PIXEL).next_multiple_of(STEP);
    let skewed_row = |lane: usize| {
        let start = lane * (stride + PIXEL);
        start..start + row_bytes
    };
    let mut band = vec![0; LANES * stride];
    let mut row_above = vec![0; stride];
    let level = Level::new();

    for top in (0..height).step_by(LANES) {
        let rows = (top..height).take(LANES);
        let mut filters = [0; LANES];
        for (lane, row) in rows.clone().enumerate() {
            let filtered = &data[row * (row_bytes + 1)..];
            filters[lane] = Some(filtered[0]).filter(|&filter| filter <= PAETH)?;
            band[skewed_row(lane)].copy_from_slice(&filtered[1..=row_bytes]);
        }
        dispatch!(level, simd => unfilter_band::<_, PIXEL>(simd, &mut band, &row_above, filters));
        for (lane, row) in rows.enumerate() {
            data[row * row_bytes..][..row_bytes].copy_from_slice(&band[skewed_row(lane)]);
        }
        row_above[..row_bytes].copy_from_slice(&band[skewed_row(LANES - 1)]);
    }
    data.truncate(height * row_bytes);
    Some(())
}

// Everything below is inlined into the dispatch, which is what compiles it for each CPU level.

#[inline(always)]
fn unfilter_band<S: Simd, const PIXEL: usize>(simd: S, band: &mut [u8], row_above: &[u8], filters: [u8; LANES]) {
    let stride = row_above.len();
    let predictor = Predictor::new(simd, filters);
    let zero = u8x16::splat(simd, 0);
    let (mut left, mut upper_left) = ([zero; PIXEL], [zero; PIXEL]);
    let mut tiles = [[zero; LANES]; STEP / LANES];

    for (step, above) in row_above.as_chunks::<STEP>().0.iter().enumerate() {
        let offset = |tile: usize, lane: usize| lane * stride + step * STEP + tile * LANES;
        for (tile, columns) in tiles.iter_mut().enumerate() {
            let mut rows = [zero; LANES];
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = u8x16::from_slice(simd, &band[offset(tile, lane)..][..LANES]);
            }
            *columns = transpose(rows);
        }
        let pixels = tiles.as_flattened_mut().as_chunks_mut::<PIXEL>().0;
        for (pixel, above) in pixels.iter_mut().zip(above.as_chunks::<PIXEL>().0) {
            for channel in 0..PIXEL {
                // What a lane made last is above the next lane's present pixel.
                let upper = u8x16::splat(simd, above[channel]).slide::<{ LANES - 1 }>(left[channel]);
                pixel[channel] += predictor.predict(left[channel], upper, upper_left[channel]);
                (left[channel], upper_left[channel]) = (pixel[channel], upper);
            }
        }
        for (tile, columns) in tiles.iter().enumerate() {
            for (lane, row) in transpose(*columns).iter().enumerate() {
                row.store_slice(&mut band[offset(tile, lane)..][..LANES]);
            }
        }
    }
}

/// Each lane's filter. With its unused neighbours zeroed, Paeth is also None, Sub and Up.
struct Predictor<S: Simd> {
    uses_left: u8x16<S>,
    uses_upper: u8x16<S>,
    uses_upper_left: u8x16<S>,
    averages: mask8x16<S>,
}

impl<S: Simd> Predictor<S> {
    #[inline(always)]
    fn new(simd: S, filters: [u8; LANES]) -> Self {
        let lanes_with = |kinds: [u8; 2]| filters.map(|filter| u8::MAX * u8::from(kinds.contains(&filter)));
        let uses_left = u8x16::load_array(simd, lanes_with([SUB, PAETH]));
        let uses_upper = u8x16::load_array(simd, lanes_with([UP, PAETH]));
        Self {
            uses_left,
            uses_upper,
            uses_upper_left: uses_left & uses_upper,
            averages: u8x16::load_array(simd, filters).simd_eq(AVERAGE),
        }
    }

    #[inline(always)]
    fn predict(&self, left: u8x16<S>, upper: u8x16<S>, upper_left: u8x16<S>) -> u8x16<S> {
        let average = (left & upper) + ((left ^ upper) >> 1);
        let paeth = paeth(left & self.uses_left, upper & self.uses_upper, upper_left & self.uses_upper_left);
        self.averages.select(average, paeth)
    }
}

/// Paeth's choice within 8 bits. If the corner lies in the lower third between the other two
/// neighbours, or below, the higher wins; in the upper third or above, the lower; else the corner.
#[inline(always)]
fn paeth<S: Simd>(left: u8x16<S>, upper: u8x16<S>, corner: u8x16<S>) -> u8x16<S> {
    let (low, high) = (left.min(upper), left.max(upper));
    let (above_low, below_high) = (corner.saturating_sub(low), high.saturating_sub(corner));
    let high_wins = above_low.simd_le(below_high.saturating_sub(above_low));
    let low_wins = below_high.simd_le(above_low.saturating_sub(below_high));
    high_wins.select(high, low_wins.select(low, corner))
}

/// Four perfect shuffles transpose 16 x 16 bytes.
#[inline(always)]
fn transpose<S: Simd>(rows: [u8x16<S>; LANES]) -> [u8x16<S>; LANES] {
    shuffle(shuffle(shuffle(shuffle(rows))))
}

#[inline(always)]
fn shuffle<S: Simd>(rows: [u8x16<S>; LANES]) -> [u8x16<S>; LANES] {
    let mut shuffled = rows;
    for row in 0..LANES / 2 {
        (shuffled[2 * row], shuffled[2 * row + 1]) = rows[row].interleave(rows[row + LANES / 2]);
    }
    shuffled
}
