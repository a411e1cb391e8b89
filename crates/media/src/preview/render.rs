use super::{decode, identity, libwebp, perceptual_hash};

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

impl Settings {
    fn usable_edge(&self) -> u32 {
        self.edge.clamp(1, libwebp::MAX_EDGE)
    }
}

/// A finished preview.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    /// A whole WebP file.
    pub webp: Vec<u8>,
    /// Pictures that look alike differ in few bits of this, whatever their size and format.
    pub perceptual_hash: u64,
    /// A digest of the first frame's decoded pixels, which no change of metadata alters.
    pub pixel_digest: u64,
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
        let frame = decode::first_frame(bytes, settings.usable_edge())?;
        let pixel_digest = identity::pixel_digest(&frame.picture);
        let picture = frame.reduced(settings.usable_edge());
        Ok(Rendered {
            webp: libwebp::encode(&picture, settings.quality)?,
            perceptual_hash: perceptual_hash::of(&picture),
            pixel_digest,
        })
    }
}

pub(super) fn perceptual_hash_of(preview: &[u8]) -> Result<u64, Undecodable> {
    Ok(perceptual_hash::of(&decode::first_frame(preview, libwebp::MAX_EDGE)?.reduced(libwebp::MAX_EDGE)))
}

pub(super) fn pixel_digest_of(bytes: &[u8], settings: &Settings) -> Result<u64, Undecodable> {
    Ok(identity::pixel_digest(&decode::first_frame(bytes, settings.usable_edge())?.picture))
}
