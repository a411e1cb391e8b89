use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::{DecoderOptions, JpegScale};

use super::{Admission, CUT_SHORT, Format, Frame, orientation_in};
use crate::preview::Undecodable;
use crate::preview::picture::{Layout, Picture, Size};

/// Every block of 8 x 8 pixels takes at least one bit.
const MAX_PIXELS_PER_BYTE: u64 = 8 * 64;

pub(super) fn decode(bytes: &[u8], edge: u32) -> Result<Frame, Undecodable> {
    let damaged = |error| Format::Jpeg.damaged(error);
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let header = decoder.info().expect("the headers are decoded");
    let size = Size { width: header.width.into(), height: header.height.into() };
    // A progressive file keeps 16-bit coefficients for all its pixels until its last scan.
    let admission = Admission::wait(size, if header.sof.is_progressive() { 11 } else { 4 })?;
    if size.pixels() > bytes.len() as u64 * MAX_PIXELS_PER_BYTE || is_cut_short(bytes) {
        return Err(Format::Jpeg.damaged(CUT_SHORT));
    }
    let orientation = orientation_in(decoder.exif().map(Vec::as_slice));

    // Decoding at a smaller scale blurs, so the last halving is left to the resampling filter.
    let (scale, divisor) = match size.longest_side() / (2 * edge) {
        _ if header.sof.is_lossless() => (None, 1),
        0..2 => (None, 1),
        2..4 => (Some(JpegScale::Half), 2),
        4..8 => (Some(JpegScale::Quarter), 4),
        8.. => (Some(JpegScale::Eighth), 8),
    };
    decoder.set_options(options.jpeg_set_scale(scale));
    let scaled = Size { width: size.width.div_ceil(divisor), height: size.height.div_ceil(divisor) };
    let mut picture = Picture::blank(scaled, Layout::Rgb);
    decoder.decode_into(&mut picture.samples).map_err(damaged)?;
    Ok(Frame { picture, orientation, admission })
}

/// Whether the end-of-image marker is missing. The decoder paints what it lacks grey, unless it
/// is made strict, and then it also refuses harmless flaws that browsers accept.
fn is_cut_short(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    while let Some(start) = memchr::memchr(0xff, rest) {
        let skipped = match rest[start + 1..] {
            [0xd9, ..] => return false,
            // Stuffing, fill, restarts and the start of the image have no length.
            [0x00 | 0x01 | 0xd0..=0xd8 | 0xff, ..] => 1,
            // Skipping a whole segment also skips the end marker of a thumbnail inside it.
            [_, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => break,
        };
        rest = rest.get(start + skipped..).unwrap_or_default();
    }
    true
}
