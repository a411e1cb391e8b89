use image::{RgbaImage, imageops};

pub(super) fn of(picture: &RgbaImage) -> u64 {
    let grid = imageops::grayscale(&imageops::thumbnail(picture, 9, 8));
    grid.chunks(9).flat_map(|row| row.windows(2)).fold(0, |hash, pair| hash << 1 | u64::from(pair[0] < pair[1]))
}
