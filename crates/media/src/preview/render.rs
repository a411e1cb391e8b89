use super::{decode, libwebp, perceptual_hash};

/// Turns the bytes of a picture into its preview.
pub trait Renderer: Send + Sync {
    /// Makes the preview of a whole file.
    fn render(&self, bytes: &[u8], settings: &Settings) -> Result<Rendered, Undecodable>;
}

/// How large and how faithful previews are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The longest edge in pixels, 512 by default. A smaller picture keeps its size.
    pub edge: u32,
    /// WebP quality from 0 to 100, 80 by default.
    pub quality: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self { edge: 512, quality: 80 }
    }
}

/// A finished preview.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    /// A whole WebP file.
    pub webp: Vec<u8>,
    /// Pictures that look alike differ in few bits of this, whatever their size and format.
    pub perceptual_hash: u64,
}

/// Why a content can have no preview. The cause names no path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Undecodable(pub String);

/// Renders the first frame of a PNG, JPEG, WebP or GIF, upright and with its transparency.
#[derive(Clone, Copy, Debug, Default)]
pub struct PictureRenderer;

impl Renderer for PictureRenderer {
    fn render(&self, bytes: &[u8], settings: &Settings) -> Result<Rendered, Undecodable> {
        let picture = decode::reduced(bytes, settings.edge.clamp(1, libwebp::MAX_EDGE))?;
        Ok(Rendered {
            webp: libwebp::encode(&picture, settings.quality)?,
            perceptual_hash: perceptual_hash::of(&picture),
        })
    }
}

pub(super) fn perceptual_hash_of(preview: &[u8]) -> Result<u64, Undecodable> {
    Ok(perceptual_hash::of(&decode::reduced(preview, libwebp::MAX_EDGE)?))
}
