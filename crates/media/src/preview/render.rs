use super::{Settings, decode, encode, identity, libwebp, perceptual_hash};

/// The edge that pictures are decoded for when their pixel digest is taken. Stored digests depend on it.
const DIGEST_EDGE: u32 = 512;

/// Turns the bytes of a picture into its preview.
pub trait Renderer: Send + Sync {
    /// Makes the preview of a whole file.
    fn render(&self, bytes: &[u8], settings: &Settings) -> Result<Rendered, Undecodable>;
}

/// A finished preview.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rendered {
    /// A whole file in the settings' format. For JPEG XL it is a PNG, which the cache has encoded.
    pub bytes: Vec<u8>,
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
        // A large JPEG is decoded at a scale that suits the edge, and its digest must not change with the settings.
        let is_jpeg = matches!(decode::Format::detect(bytes), Ok(decode::Format::Jpeg));
        let apart = (is_jpeg && settings.edge != DIGEST_EDGE).then(|| pixel_digest_of(bytes)).transpose()?;
        let frame = decode::first_frame(bytes, settings.usable_edge())?;
        let pixel_digest = apart.unwrap_or_else(|| identity::pixel_digest(&frame.picture));
        let picture = frame.reduced(settings.usable_edge());
        Ok(Rendered {
            bytes: encode::encode(&picture, settings)?,
            perceptual_hash: perceptual_hash::of(&picture),
            pixel_digest,
        })
    }
}

pub(super) fn perceptual_hash_of(preview: &[u8]) -> Result<u64, Undecodable> {
    Ok(perceptual_hash::of(&decode::first_frame(preview, libwebp::MAX_EDGE)?.reduced(libwebp::MAX_EDGE)))
}

pub(super) fn pixel_digest_of(bytes: &[u8]) -> Result<u64, Undecodable> {
    Ok(identity::pixel_digest(&decode::first_frame(bytes, DIGEST_EDGE)?.picture))
}
