//! The top left corner of a still WebP. Only libwebp can stop decoding below a corner.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;

use libwebp_sys::{VP8StatusCode, WEBP_CSP_MODE, WebPDecode, WebPDecoderConfig, WebPRGBABuffer};

use super::Source;
use crate::metadata::MAX_DOCUMENT_BYTES;

/// The corner is no larger than the picture, whose pixel count the caller has limited.
pub fn corner(source: &mut Source<'_>, columns: usize, rows: usize) -> io::Result<Option<Vec<[u8; 4]>>> {
    if source.size() > MAX_DOCUMENT_BYTES as u64 {
        return Ok(None);
    }
    let file = source.up_to(0, MAX_DOCUMENT_BYTES)?;
    let mut pixels = vec![[0; 4]; columns * rows];
    let output = pixels.as_flattened_mut();
    let mut config = WebPDecoderConfig::new().expect("libwebp is built together with its bindings");
    config.options.use_cropping = 1;
    config.options.crop_width = columns as c_int;
    config.options.crop_height = rows as c_int;
    config.output.colorspace = WEBP_CSP_MODE::MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA =
        WebPRGBABuffer { rgba: output.as_mut_ptr(), stride: 4 * columns as c_int, size: output.len() };
    // SAFETY: each pointer comes with its slice's length, and libwebp refuses an output that is too
    // small for the corner. With external memory it leaves nothing to be freed.
    let status = unsafe { WebPDecode(file.as_ptr(), file.len(), &mut config) };
    Ok((status == VP8StatusCode::VP8_STATUS_OK).then_some(pixels))
}
