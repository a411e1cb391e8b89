//! Pictures to test with, and ways to compare them.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, RgbaImage};
use promptarium_media::preview::{PictureRenderer, Rendered, Renderer, Settings};

pub const FORMATS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif];

/// Soft hills without symmetry. One seed gives the same scene at every size.
pub fn scene(seed: u32, width: u32, height: u32) -> DynamicImage {
    let hills: Vec<[f32; 3]> = (1..=24)
        .map(|hill| [0.31, 0.57, 0.83].map(|step| ((seed * 24 + hill).pow(2) as f64 * f64::sqrt(step)).fract() as f32))
        .collect();
    RgbImage::from_fn(width, height, |x, y| {
        let (x, y) = ((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
        let lift =
            |[left, top, height]: &[f32; 3]| (height - 0.5) / (1.0 + 150.0 * ((x - left).powi(2) + (y - top).powi(2)));
        let level = 128.0 + 200.0 * hills.iter().map(lift).sum::<f32>();
        Rgb([level + 40.0 * x, level, level - 40.0 * y].map(|sample| sample as u8))
    })
    .into()
}

pub fn encoded(picture: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn small_png(seed: u32) -> Vec<u8> {
    encoded(&scene(seed, 40, 30), ImageFormat::Png)
}

pub fn render(bytes: &[u8], edge: u32) -> Rendered {
    PictureRenderer.render(bytes, &Settings { edge, ..Settings::default() }).unwrap()
}

pub fn preview(bytes: &[u8], edge: u32) -> RgbaImage {
    image::load_from_memory_with_format(&render(bytes, edge).bytes, ImageFormat::WebP).unwrap().into_rgba8()
}

#[track_caller]
pub fn assert_looks_like(preview: &RgbaImage, expected: &DynamicImage) {
    let expected = expected.to_rgba8();
    assert_eq!(preview.dimensions(), expected.dimensions());
    let total: u64 = preview.iter().zip(expected.iter()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    let mean = total as f64 / preview.len() as f64;
    assert!(mean < 4.0, "samples differ by {mean} on average");
}

pub fn png_chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let body = [kind, data].concat();
    [&(data.len() as u32).to_be_bytes()[..], &body, &libdeflater::crc32(&body).to_be_bytes()].concat()
}

/// A PNG put together from parts, which need not agree with one another.
#[derive(Clone, Debug)]
pub struct RawPng {
    pub width: u32,
    pub height: u32,
    pub depth: u8,
    pub colour_type: u8,
    pub interlaced: bool,
    pub chunks_before_pixels: Vec<u8>,
    pub filtered_rows: Vec<u8>,
}

impl RawPng {
    pub fn rgb(width: u32, height: u32, filtered_rows: Vec<u8>) -> Self {
        Self {
            width,
            height,
            depth: 8,
            colour_type: 2,
            interlaced: false,
            chunks_before_pixels: Vec::new(),
            filtered_rows,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut compressor = libdeflater::Compressor::default();
        let mut compressed = vec![0; compressor.zlib_compress_bound(self.filtered_rows.len())];
        let length = compressor.zlib_compress(&self.filtered_rows, &mut compressed).unwrap();
        let kind = [self.depth, self.colour_type, 0, 0, self.interlaced.into()];
        let header = [&self.width.to_be_bytes()[..], &self.height.to_be_bytes(), &kind].concat();
        [
            b"\x89PNG\r\n\x1a\n".to_vec(),
            png_chunk(b"IHDR", &header),
            self.chunks_before_pixels.clone(),
            compressed[..length].chunks(97).flat_map(|data| png_chunk(b"IDAT", data)).collect(),
            png_chunk(b"IEND", &[]),
        ]
        .concat()
    }
}

/// A fixed seed, and no files left behind.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
