//! What a preview is made to.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::libwebp;

/// How large and how faithful previews are, and in which format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The longest edge in pixels, 512 by default. A smaller picture keeps its size.
    pub edge: u32,
    /// Quality from 0 to 100, 80 by default.
    pub quality: u8,
    /// WebP by default.
    pub format: PreviewFormat,
}

/// The format of a preview's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum PreviewFormat {
    /// Lossy WebP.
    Webp,
    /// JPEG. What was transparent is grey.
    Jpeg,
    /// Lossy JPEG XL, which needs libjxl's programs.
    Jxl,
}

impl PreviewFormat {
    /// The type to serve it as.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Webp => "image/webp",
            Self::Jpeg => "image/jpeg",
            Self::Jxl => "image/jxl",
        }
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Webp => "webp",
            Self::Jpeg => "jpg",
            Self::Jxl => "jxl",
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { edge: 512, quality: 80, format: PreviewFormat::Webp }
    }
}

impl Settings {
    pub(super) fn usable_edge(&self) -> u32 {
        self.edge.clamp(1, libwebp::MAX_EDGE)
    }

    /// The settings that display as exactly `name`.
    pub(super) fn named(name: &str) -> Option<Self> {
        let mut numbers = name.split('-').skip(1);
        let (edge, quality) = (numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
        let formats = [PreviewFormat::Webp, PreviewFormat::Jpeg, PreviewFormat::Jxl];
        formats.map(|format| Self { edge, quality, format }).into_iter().find(|one| one.to_string() == name)
    }
}

/// A name that is safe in a path or a URL, such as `webp-512-80`.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.format.extension(), self.edge, self.quality)
    }
}
