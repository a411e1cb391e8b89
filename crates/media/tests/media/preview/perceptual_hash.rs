use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use super::pictures::{FORMATS, encoded, render, scene};

fn hash(picture: impl Into<DynamicImage>, format: ImageFormat) -> u64 {
    render(&encoded(&picture.into(), format), 128).perceptual_hash
}

#[test]
fn resized_and_recompressed_copies_are_near_and_other_pictures_far() {
    let hashes = [1, 2, 3, 4].map(|seed| hash(scene(seed, 192, 128), ImageFormat::Png));
    for (seed, format) in (1..).zip(FORMATS) {
        let copy = hash(scene(seed, 99, 66), format);
        for (other_seed, other) in (1..).zip(hashes) {
            let distance = (copy ^ other).count_ones();
            assert!(
                if seed == other_seed { distance <= 4 } else { distance >= 16 },
                "{seed} to {other_seed}: {distance}"
            );
        }
    }
}

#[test]
fn a_shape_drawn_in_alpha_counts_and_the_colour_behind_it_does_not() {
    let stencil = |seed, hidden| {
        let scene = scene(seed, 64, 64).into_luma8();
        let pixel = |x, y| Rgba(if scene[(x, y)][0] > 128 { [0, 0, 0, 255] } else { [hidden, 0, 0, 0] });
        hash(RgbaImage::from_fn(64, 64, pixel), ImageFormat::Png)
    };
    assert_eq!(stencil(1, 0), stencil(1, 255));
    assert!((stencil(1, 0) ^ stencil(2, 0)).count_ones() >= 16);
}

#[test]
fn a_picture_of_one_colour_hashes_to_zero() {
    assert_eq!(hash(RgbImage::from_pixel(50, 70, Rgb([200, 90, 10])), ImageFormat::Png), 0);
}
