use image::{ImageFormat, RgbaImage};

use super::Undecodable;

pub(super) struct Format;

impl Format {
    pub(super) fn detect(bytes: &[u8]) -> Result<ImageFormat, Undecodable> {
        image::guess_format(bytes)
            .ok()
            .filter(ImageFormat::reading_enabled)
            .ok_or_else(|| Undecodable("not a PNG, JPEG, WebP or GIF picture".into()))
    }
}

pub(super) fn reduced(bytes: &[u8], edge: u32) -> Result<RgbaImage, Undecodable> {
    let picture = image::load_from_memory(bytes).map_err(|error| Undecodable(error.to_string()))?;
    let edge = edge.min(picture.width().max(picture.height()));
    Ok(picture.thumbnail(edge, edge).into_rgba8())
}
