//! Small pictures for the gallery, and the hashes that come from the same read of a file.
//!
//! A [`Cache`] keeps one WebP preview for each [`ContentHash`]. It reads originals and asks a
//! [`Renderer`], by default the [`PictureRenderer`], to turn their bytes into previews.

mod budget;
mod cache;
mod content_hash;
mod decode;
mod libwebp;
mod original;
mod perceptual_hash;
mod picture;
mod render;
mod store;

pub use cache::{Cache, Ensured, Outcome};
pub use content_hash::ContentHash;
pub use render::{PictureRenderer, Rendered, Renderer, Settings, Undecodable};
