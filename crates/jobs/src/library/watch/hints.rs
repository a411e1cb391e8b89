//! Turning the system's file events into paths that are worth a look.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::{EventKind, ModifyKind};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use crate::library::scan::{Rules, is_hidden};
use crate::lock;

/// Beyond this many paths, one walk of the source is cheaper than a look at each.
const MOST_PATHS: usize = 5000;

/// Paths within one source that may have changed. The empty path stands for all of it.
#[derive(Default)]
pub(super) struct Hints {
    paths: Mutex<HashSet<PathBuf>>,
    arrived: Notify,
}

impl Hints {
    /// Has the system report on `root` until the watcher is dropped. It walks the folders, so it blocks.
    pub fn listen(self: Arc<Self>, root: PathBuf) -> notify::Result<RecommendedWatcher> {
        // The default kinds include opening a file, so our own reads would come back as events.
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let watched = root.clone();
        let mut watcher = RecommendedWatcher::new(move |event| self.note(&watched, event), config)?;
        watcher.watch(&root, RecursiveMode::Recursive)?;
        Ok(watcher)
    }

    pub async fn arrived(&self) {
        self.arrived.notified().await;
    }

    pub fn take(&self) -> Vec<PathBuf> {
        lock(&self.paths).drain().collect()
    }

    fn note(&self, root: &Path, event: notify::Result<Event>) {
        let event = match event {
            Ok(event) if !event.need_rescan() => event,
            _ => return self.add(Path::new("")),
        };
        // A folder counts as modified whenever a file in it is, which is no reason to walk it.
        let may_concern_folder =
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        for path in event.paths.iter().filter_map(|path| path.strip_prefix(root).ok()) {
            let (folder, name) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default());
            if !folder.iter().any(is_hidden) && (may_concern_folder || Rules::lists(folder, name)) {
                self.add(path);
            }
        }
    }

    fn add(&self, path: &Path) {
        let mut paths = lock(&self.paths);
        let path = if paths.len() < MOST_PATHS { path } else { Path::new("") };
        paths.insert(path.to_owned());
        self.arrived.notify_one();
    }
}
