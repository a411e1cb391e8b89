use image::RgbaImage;
use image::codecs::webp::WebPEncoder;

use super::Undecodable;

pub(super) const MAX_EDGE: u32 = 16_383;

pub(super) fn encode(picture: &RgbaImage, _quality: u8) -> Result<Vec<u8>, Undecodable> {
    let mut webp = Vec::new();
    picture.write_with_encoder(WebPEncoder::new_lossless(&mut webp)).map_err(|error| Undecodable(error.to_string()))?;
    Ok(webp)
}
