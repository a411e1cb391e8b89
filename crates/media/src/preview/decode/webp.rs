use std::io::Cursor;

use image_webp::WebPDecoder;

use super::{Admission, Format, Frame, orientation_in};
use crate::preview::picture::{Layout, Picture, Size};
use crate::preview::{Undecodable, libwebp};

pub(super) fn decode(bytes: &[u8]) -> Result<Frame, Undecodable> {
    let damaged = |error| Format::WebP.damaged(error);
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = Size { width, height };
    // An animation needs its canvas and a frame besides the result.
    let admission = Admission::wait(size, if decoder.is_animated() { 12 } else { 8 })?;
    // The EXIF chunk's stated length is allocated before it is read.
    decoder.set_memory_limit(bytes.len());
    let orientation = orientation_in(decoder.exif_metadata().unwrap_or_default().as_deref());

    let layout = if decoder.has_alpha() { Layout::Rgba } else { Layout::Rgb };
    let mut picture = Picture::blank(size, layout);
    // libwebp is faster, but its plain decoder reads no animation and names no cause.
    if !libwebp::decode_still(bytes, &mut picture) {
        decoder.read_image(&mut picture.samples).map_err(damaged)?;
    }
    Ok(Frame { picture, orientation, admission })
}
