use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;

use super::{Admission, Format, Frame};
use crate::preview::picture::{Layout, Picture, Size};
use crate::preview::{Undecodable, libwebp};

pub(super) fn decode(bytes: &[u8]) -> Result<Frame, Undecodable> {
    let damaged = |error| Format::WebP.damaged_image(error);
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = Size { width, height };
    // An animation needs its canvas and a frame besides the result.
    let admission = Admission::wait(size, if decoder.has_animation() { 12 } else { 8 })?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);

    let layout = if decoder.color_type().has_alpha() { Layout::Rgba } else { Layout::Rgb };
    let mut picture = Picture::blank(size, layout);
    // libwebp is faster, but its plain decoder reads no animation and names no cause.
    if !libwebp::decode_still(bytes, &mut picture) {
        decoder.read_image(&mut picture.samples).map_err(damaged)?;
    }
    Ok(Frame { picture, orientation, admission })
}
