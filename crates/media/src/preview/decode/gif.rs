use std::error::Error;
use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageError};

use super::{Admission, Format, Frame};
use crate::preview::Undecodable;
use crate::preview::picture::{Layout, Picture, Size};

pub(super) fn decode(bytes: &[u8]) -> Result<Frame, Undecodable> {
    // The outer error only repeats the name of the format.
    let damaged = |error: ImageError| Format::Gif.damaged(error.source().unwrap_or(&error));
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = Size { width, height };
    // The canvas, and a frame that does not line up with it.
    let admission = Admission::wait(size, 9)?;
    // A frame states its own size, which can be far larger than the canvas that was admitted.
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(decoder.total_bytes() + (16 << 20));
    decoder.set_limits(limits).map_err(damaged)?;

    let mut picture = Picture::blank(size, Layout::Rgba);
    decoder.read_image(&mut picture.samples).map_err(damaged)?;
    Ok(Frame { picture, orientation: Orientation::NoTransforms, admission })
}
