use image::{DynamicImage, ImageFormat};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::pictures::{RawPng, encoded, png_chunk, preview, render, seeded};

/// Colour type, samples in a pixel and bit depth.
const KINDS: [(u8, u32, u8); 15] = [
    (0, 1, 1),
    (0, 1, 2),
    (0, 1, 4),
    (0, 1, 8),
    (0, 1, 16),
    (2, 3, 8),
    (2, 3, 16),
    (3, 1, 1),
    (3, 1, 2),
    (3, 1, 4),
    (3, 1, 8),
    (4, 2, 8),
    (4, 2, 16),
    (6, 4, 8),
    (6, 4, 16),
];
/// The left, top, horizontal step and vertical step of each interlacing pass.
const PASSES: [[u32; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

fn any_png() -> impl Strategy<Value = RawPng> {
    (select(&KINDS), 1..40_u32, 1..40_u32, any::<bool>(), any::<bool>()).prop_flat_map(
        |((colour_type, samples, depth), width, height, interlaced, keyed)| {
            let passes = if interlaced { &PASSES[..] } else { &[[0, 0, 1, 1]] };
            let mut rows = Vec::new();
            for &[left, top, across, down] in passes.iter().filter(|pass| pass[0] < width) {
                let length = ((width - left).div_ceil(across) * samples * u32::from(depth)).div_ceil(8);
                rows.extend(
                    (top..height).step_by(down as usize).map(|_| (0..=4_u8, vec(any::<u8>(), length as usize))),
                );
            }
            let palette: Vec<u8> = (0..3_u32 << depth.min(8)).map(|index| (index * 37) as u8).collect();
            let mut chunks = if colour_type == 3 { png_chunk(b"PLTE", &palette) } else { Vec::new() };
            if keyed && colour_type < 4 {
                chunks.extend(png_chunk(b"tRNS", &vec![0; 2 * samples as usize]));
            }
            rows.prop_map(move |rows| RawPng {
                width,
                height,
                depth,
                colour_type,
                interlaced,
                chunks_before_pixels: chunks.clone(),
                filtered_rows: rows.into_iter().flat_map(|(filter, row)| [vec![filter], row].concat()).collect(),
            })
        },
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_kind_of_png_previews_like_its_pixels_stored_without_loss(png in any_png()) {
        let bytes = png.bytes();
        let deep = image::load_from_memory(&bytes).unwrap().into_rgba16();
        let high_bytes = deep.iter().map(|sample| (sample >> 8) as u8).collect();
        let pixels = DynamicImage::from(image::RgbaImage::from_raw(png.width, png.height, high_bytes).unwrap());
        prop_assert_eq!(render(&bytes, 512), render(&encoded(&pixels, ImageFormat::WebP), 512));
    }
}

#[test]
fn the_colour_key_of_an_rgb_png_is_transparent() {
    let png = RawPng {
        chunks_before_pixels: png_chunk(b"tRNS", &[0, 9, 0, 8, 0, 7]),
        ..RawPng::rgb(2, 1, vec![0, 9, 8, 7, 1, 2, 3])
    };
    let alphas: Vec<u8> = preview(&png.bytes(), 512).pixels().map(|pixel| pixel[3]).collect();
    assert_eq!(alphas, [0, 255]);
}

#[test]
fn a_wrong_crc_on_an_ancillary_chunk_is_tolerated() {
    // One colour type for the fast path and one for the general path.
    for (colour_type, row) in [(2, vec![0, 9, 8, 7]), (0, vec![0, 9])] {
        let sound = RawPng { colour_type, ..RawPng::rgb(1, 1, row) };
        for kind in [b"tEXt", b"pHYs", b"prVt"] {
            let mut chunk = png_chunk(kind, b"prompt\0{}");
            *chunk.last_mut().unwrap() ^= 1;
            let flawed = RawPng { chunks_before_pixels: chunk, ..sound.clone() };
            assert_eq!(render(&flawed.bytes(), 512), render(&sound.bytes(), 512));
        }
    }
}

#[test]
fn pixel_data_beyond_the_last_row_is_ignored() {
    let padded = RawPng::rgb(4, 4, vec![0; 1 << 20]);
    assert_eq!(render(&padded.bytes(), 512), render(&RawPng::rgb(4, 4, vec![0; 4 * 13]).bytes(), 512));
}
