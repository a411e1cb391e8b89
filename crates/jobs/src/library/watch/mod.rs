//! Keeping a library current while the program runs. Events are hints; a survey is the truth.

mod hints;
mod source;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use promptarium_db_core::SourceId;
use serde::Serialize;
use tokio_util::sync::DropGuard;

use self::source::SourceWatch;
use super::workers::Workers;
use super::{AfterScan, Engine, Result};
use crate::lock;
use crate::registry::JobSummary;

/// How soon a source that another process added, relocated or removed is noticed.
const SOURCE_LIST_POLL: Duration = Duration::from_secs(1);

/// How a source's changes are noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum WatchState {
    /// The system reports them as they happen.
    Watching,
    /// It is looked over every few seconds, because it is offline or the system cannot watch it.
    Polling,
    /// Only a scan finds them.
    Off,
}

#[derive(Default)]
pub(super) struct Watches {
    is_on: AtomicBool,
    /// Held while watches are being set up, so that nobody takes a half-made one as ready.
    changing: tokio::sync::Mutex<()>,
    by_source: Mutex<HashMap<SourceId, Watch>>,
    /// Held while new files get their previews, so that a burst cannot start threads without end.
    previewing: tokio::sync::Mutex<()>,
}

struct Watch {
    root: PathBuf,
    has_events: Arc<AtomicBool>,
    _stop: DropGuard,
}

impl Engine {
    /// Scans every source, makes its previews, and keeps both current until [`close`](Self::close).
    ///
    /// It returns at once, with the scan's job if there is any source.
    pub async fn keep_current(&self) -> Result<Option<JobSummary>> {
        let was_on = self.watches.is_on.swap(true, Ordering::Relaxed);
        if !was_on {
            self.follow_settings().await?;
        }
        let has_sources = !self.library.sources().await?.is_empty();
        let scan = if has_sources { Some(self.scan(AfterScan::MakePreviews).await?) } else { None };
        if was_on {
            return Ok(scan);
        }

        let engine = self.clone();
        self.tasks.spawn(self.closing.clone().run_until_cancelled_owned(async move {
            // The first scan covers these sources. If it is cancelled in the queue, they must not look new.
            if has_sources && let Err(error) = engine.follow_sources().await {
                tracing::warn!(%error, "cannot watch the sources");
            }
            let cache = Arc::clone(&engine.previews);
            if let Ok(Err(error)) = Workers::run(1, move || cache.sweep_temporary_files()).await {
                tracing::warn!(%error, "cannot clear away half-written previews");
            }
            loop {
                tokio::time::sleep(SOURCE_LIST_POLL).await;
                if let Err(error) = engine.scan_new_sources().await {
                    tracing::warn!(%error, "cannot follow the list of sources");
                }
            }
        }));
        Ok(scan)
    }

    /// How this engine notices changes in a source.
    pub fn watch_state(&self, source: SourceId) -> WatchState {
        match lock(&self.watches.by_source).get(&source) {
            Some(watch) if watch.has_events.load(Ordering::Relaxed) => WatchState::Watching,
            Some(_) => WatchState::Polling,
            None => WatchState::Off,
        }
    }

    async fn scan_new_sources(&self) -> Result<()> {
        if self.follow_sources().await? {
            self.scan(AfterScan::MakePreviews).await?;
        }
        Ok(())
    }

    /// If watching is on, makes the watches match the library's sources, and says whether any is new or relocated.
    pub(super) async fn follow_sources(&self) -> Result<bool> {
        if !self.watches.is_on.load(Ordering::Relaxed) {
            return Ok(false);
        }
        let _changing = self.watches.changing.lock().await;
        let mut sources = self.library.sources().await?;
        {
            let mut watched = lock(&self.watches.by_source);
            watched.retain(|id, watch| sources.iter().any(|source| source.id == *id && source.path == watch.root));
            sources.retain(|source| !watched.contains_key(&source.id));
        }
        for source in &sources {
            let stop = self.closing.child_token();
            let watch = SourceWatch::start(self.clone(), source, stop.clone()).await;
            let handle = Watch { root: source.path.clone(), has_events: watch.has_events(), _stop: stop.drop_guard() };
            lock(&self.watches.by_source).insert(source.id, handle);
            self.tasks.spawn(watch.into_task());
        }
        Ok(!sources.is_empty())
    }
}
