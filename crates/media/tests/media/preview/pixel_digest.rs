use std::io::Write;

use image::{DynamicImage, ImageFormat};
use promptarium_media::preview::{ContentHash, identify};

use super::pictures::{FORMATS, encoded, render, scene};

fn digest(picture: impl Into<DynamicImage>) -> u64 {
    render(&encoded(&picture.into(), ImageFormat::Png), 16).pixel_digest
}

#[test]
fn one_step_in_one_sample_changes_the_digest_and_an_opaque_alpha_channel_does_not() {
    let mut picture = scene(1, 96, 64).to_rgb8();
    let before = digest(picture.clone());
    assert_eq!(digest(DynamicImage::from(picture.clone()).to_rgba8()), before);

    picture.get_pixel_mut(50, 30).0[1] ^= 1;
    assert_ne!(digest(picture), before);
}

#[test]
fn identifying_a_file_gives_the_digest_that_its_preview_would() {
    for format in FORMATS {
        let bytes = encoded(&scene(1, 96, 64), format);
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&bytes).unwrap();

        let expected = (ContentHash::of_bytes(&bytes), Some(render(&bytes, 16).pixel_digest));
        assert_eq!(identify(&file).unwrap(), expected, "{format:?}");
    }
}

#[test]
fn a_jpeg_has_the_same_digest_whatever_the_size_of_its_preview() {
    let jpeg = encoded(&scene(1, 96, 64), ImageFormat::Jpeg);
    assert_eq!(render(&jpeg, 8).pixel_digest, render(&jpeg, 512).pixel_digest);
}
