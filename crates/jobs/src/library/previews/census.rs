//! What the cache holds, and keeping it under its cap.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use promptarium_db_core::{PreviewUse, Sha256};
use promptarium_media::preview::{Cache, Stored};
use serde::Serialize;

use crate::library::workers::blocking;
use crate::library::{Engine, Error, Result};

/// A preview is written before its content is recorded, so a young one without a record is no orphan yet.
const ORPHAN_AGE: Duration = Duration::from_secs(120);

/// What the cache holds. It is also the plan of each [`Upkeep`](super::Upkeep).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PreviewStatus {
    /// All previews.
    pub stored: PreviewAmount,
    /// Those made under other settings, apart from orphans.
    pub outdated: PreviewAmount,
    /// Those that belong to no image, whether listed, missing or trashed.
    pub orphans: PreviewAmount,
    /// Listed files that have none yet, or no longer.
    pub missing: u64,
    /// Listed files that could not be decoded.
    pub failed: u64,
    /// The most bytes that previews may take.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub cap_bytes: Option<u64>,
}

/// Some previews.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PreviewAmount {
    /// How many.
    pub count: u64,
    /// Their size.
    pub bytes: u64,
}

impl PreviewAmount {
    pub(super) fn add(&mut self, file: &Stored) {
        self.count += 1;
        self.bytes += file.bytes;
    }
}

/// A stored preview, and the images that it stands for.
pub(super) struct Entry {
    pub file: Stored,
    pub used: Option<PreviewUse>,
}

impl Entry {
    pub fn is_orphan(&self) -> bool {
        self.used.is_none() && self.file.made.elapsed().is_ok_and(|age| age >= ORPHAN_AGE)
    }

    /// Its last view, or else its newest image's time. The second pass goes from new to old, so when it was made says nothing.
    fn last_needed(&self) -> SystemTime {
        let after_epoch = |nanos: i64| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos.max(0).cast_unsigned());
        match self.used {
            Some(used) => self.file.viewed.unwrap_or_else(|| after_epoch(used.modified)),
            None if self.is_orphan() => SystemTime::UNIX_EPOCH,
            None => self.file.made,
        }
    }
}

/// The cache's size when it was last counted.
#[derive(Clone, Copy)]
pub(in crate::library) struct Measured {
    bytes: u64,
    /// What this process had written by then.
    written: u64,
}

impl Engine {
    /// Counts the previews. It walks the cache, so it takes time in proportion to the library.
    pub async fn preview_status(&self) -> Result<PreviewStatus> {
        let settings = self.in_cache(|cache| Ok(cache.usable_settings())).await?;
        let counts = self.library.preview_counts().await?;
        let mut status = PreviewStatus { failed: counts.failed, cap_bytes: self.preview_cap(), ..Default::default() };
        let (mut present, mut last_present) = (0, None);
        self.census(|entry| {
            status.stored.add(&entry.file);
            if entry.is_orphan() {
                status.orphans.add(&entry.file);
            } else if entry.file.settings != settings {
                status.outdated.add(&entry.file);
            }
            let is_present = entry.file.bytes > 0 && entry.used.is_some_and(|used| used.is_counted);
            present += u64::from(is_present && last_present.replace(entry.file.hash) != Some(entry.file.hash));
        })
        .await?;
        Ok(PreviewStatus { missing: counts.pending + counts.made.saturating_sub(present), ..status })
    }

    /// Shows each stored preview to `visit`, in the order of their hashes.
    pub(super) async fn census(&self, mut visit: impl FnMut(Entry)) -> Result<()> {
        self.act_on_cache(|cache| cache.store().refresh()).await?;
        for first_byte in 0..=u8::MAX {
            let mut files = self.in_cache(move |cache| cache.store().list(first_byte)).await?;
            if files.is_empty() {
                continue;
            }
            files.sort_unstable_by_key(|file| file.hash);
            let uses = self.library.preview_uses(&Vec::from_iter(files.iter().map(|file| Sha256(file.hash.0)))).await?;
            files.into_iter().zip(uses).for_each(|(file, used)| visit(Entry { file, used }));
        }
        Ok(())
    }

    /// Evicts the least recently needed previews if the cap is passed. It is quick when there is nothing to do.
    ///
    /// They stay made on record, so only a view makes them again.
    pub(in crate::library) async fn keep_previews_under_cap(&self) -> Result<PreviewAmount> {
        let Some(cap) = self.preview_cap() else { return Ok(PreviewAmount::default()) };
        let mut measured = self.previews_measured.lock().await;
        let written = self.previews.store().written();
        if measured.is_some_and(|then| then.bytes + (written - then.written) <= cap) {
            return Ok(PreviewAmount::default());
        }
        let mut files = Vec::new();
        self.census(|entry| files.push((entry.last_needed(), entry.file))).await?;
        files.sort_unstable_by_key(|(needed, _)| *needed);
        let mut bytes: u64 = files.iter().map(|(_, file)| file.bytes).sum();
        // The room that is left saves counting again for each new preview.
        let goal = if bytes > cap { cap / 10 * 9 } else { cap };
        let mut evicted = Vec::new();
        for (_, file) in files {
            if bytes <= goal {
                break;
            }
            bytes -= file.bytes;
            evicted.push(file);
        }
        let (removed, _) = self.remove_previews(evicted).await?;
        *measured = Some(Measured { bytes, written });
        Ok(removed)
    }

    /// How many more bytes may be written before previews would be evicted, if there is a cap.
    pub(super) async fn room_for_previews(&self) -> Result<Option<u64>> {
        let Some(cap) = self.preview_cap() else { return Ok(None) };
        let mut bytes = 0;
        self.census(|entry| bytes += entry.file.bytes).await?;
        Ok(Some((cap / 10 * 8).saturating_sub(bytes)))
    }

    /// What was removed, and how many files could not be.
    pub(super) async fn remove_previews(&self, files: Vec<Stored>) -> Result<(PreviewAmount, u64)> {
        self.in_cache(move |cache| {
            let mut removed = PreviewAmount::default();
            let gone = files.iter().filter(|file| cache.store().remove(&file.hash, file.settings).is_ok());
            gone.for_each(|file| removed.add(file));
            Ok((removed, files.len() as u64 - removed.count))
        })
        .await
    }

    /// Runs a call on the cache that blocks, and that `close` waits for.
    pub(in crate::library) async fn in_cache<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Cache) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (cache, in_hand) = (Arc::clone(&self.previews), self.tasks.token());
        blocking(move || {
            let _in_hand = in_hand;
            call(&cache).map_err(Error::FileUnreadable)
        })
        .await
    }

    /// The same for a call that cannot fail.
    pub(super) async fn act_on_cache(&self, call: fn(&Cache)) -> Result<()> {
        self.in_cache(move |cache| {
            call(cache);
            Ok(())
        })
        .await
    }

    fn preview_cap(&self) -> Option<u64> {
        Some(self.settings().previews.cap_mb << 20).filter(|cap| *cap > 0)
    }
}
