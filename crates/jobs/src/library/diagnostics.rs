//! What a report of a fault should say about the program and its machine.

use std::env::consts::{ARCH, OS};

use serde::Serialize;

use super::{Engine, Result};

/// The program and what it found. It names no path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnostics {
    /// The program's version.
    pub version: String,
    /// The operating system and the processor's kind.
    pub platform: String,
    /// SQLite's version.
    pub sqlite: String,
    /// The machine's cores.
    pub cores: usize,
    /// The threads that scans and previews may use.
    pub threads: usize,
    /// ffmpeg's version, if it was found.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub ffmpeg: Option<String>,
    /// The JPEG XL encoder's version, if it and its decoder were found.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub jxl_encoder: Option<String>,
}

impl Engine {
    /// Describes the program of this `version`, and looks for the outside programs.
    pub async fn diagnostics(&self, version: &str) -> Result<Diagnostics> {
        let (ffmpeg, jxl_encoder) = self.in_cache(|cache| Ok((cache.extractor_version(), cache.jxl_version()))).await?;
        Ok(Diagnostics {
            version: version.to_owned(),
            platform: format!("{OS} {ARCH}"),
            sqlite: self.library.sqlite_version().await?,
            cores: self.cores,
            threads: self.threads(),
            ffmpeg,
            jxl_encoder,
        })
    }
}
