//! Which settings are in force, and reading what was made under any.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;
use std::{fs, io};

use super::Cache;
use crate::preview::{ContentHash, PictureRenderer, PreviewFormat, Renderer, Settings, render};

/// A preview to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Viewed {
    /// A whole file.
    pub bytes: Vec<u8>,
    /// The format of those bytes.
    pub format: PreviewFormat,
    /// What the stored preview was made under.
    pub settings: Settings,
}

impl Cache {
    /// Has previews made under these settings from now on. Those that exist are still served.
    pub fn configure(&self, settings: Settings) {
        *self.settings.write().unwrap_or_else(PoisonError::into_inner) = settings;
    }

    /// The settings in force. JPEG XL gives way to WebP while its programs are known to be absent. It does not block.
    pub fn settings(&self) -> Settings {
        let settings = self.configured();
        let gives_way = settings.format == PreviewFormat::Jxl && self.lacks_jxl.load(Ordering::Relaxed);
        if gives_way { Settings { format: PreviewFormat::Webp, ..settings } } else { settings }
    }

    /// [`Cache::settings`], after looking for the programs if they are wanted.
    pub fn usable_settings(&self) -> Settings {
        if self.configured().format == PreviewFormat::Jxl {
            self.lacks_jxl.store(self.jxl.version(&self.is_stopped).is_none(), Ordering::Relaxed);
        }
        self.settings()
    }

    /// The JPEG XL encoder's version, if a fresh look finds it and its decoder.
    pub fn jxl_version(&self) -> Option<String> {
        self.jxl.forget();
        self.jxl.version(&self.is_stopped)
    }

    /// The frame extractor's name and version, if there is one.
    pub fn extractor_version(&self) -> Option<String> {
        self.extractor.version(&self.is_stopped)
    }

    /// A content's preview, outdated or not. JPEG XL is turned into WebP unless `takes_jxl`.
    ///
    /// The error is `NotFound` if there is none, and `Unsupported` if it could not be turned.
    pub fn view(&self, hash: &ContentHash, takes_jxl: bool) -> io::Result<Viewed> {
        let settings = self.store.find(hash, self.settings()).ok_or(io::ErrorKind::NotFound)?;
        let bytes = self.store.view(hash, settings)?;
        if takes_jxl || settings.format != PreviewFormat::Jxl {
            return Ok(Viewed { bytes, format: settings.format, settings });
        }
        let format = PreviewFormat::Webp;
        let png = self.jxl.decode(&bytes, &self.is_stopped).ok();
        let webp = png.and_then(|png| PictureRenderer.render(&png, &Settings { format, ..settings }).ok());
        Ok(Viewed { bytes: webp.ok_or(io::ErrorKind::Unsupported)?.bytes, format, settings })
    }

    /// The perceptual hash of a stored preview. It is within a few bits of the one reported when
    /// the preview was made.
    pub fn perceptual_hash(&self, hash: &ContentHash) -> io::Result<u64> {
        let settings = self.store.find(hash, self.settings()).ok_or(io::ErrorKind::NotFound)?;
        let mut bytes = fs::read(self.store.path(hash, settings))?;
        if settings.format == PreviewFormat::Jxl {
            bytes = self.jxl.decode(&bytes, &self.is_stopped)?;
        }
        render::perceptual_hash_of(&bytes).map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
    }

    fn configured(&self) -> Settings {
        *self.settings.read().unwrap_or_else(PoisonError::into_inner)
    }
}
