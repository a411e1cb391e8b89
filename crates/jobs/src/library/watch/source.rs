//! The watch on one source.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use notify::RecommendedWatcher;
use promptarium_db_core::Source;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::hints::Hints;
use crate::library::scan::{Progress, SCAN_KIND, SETTLING_TIME};
use crate::{AfterScan, Engine, Result};

/// Work on this many files is done by a job, where it can be seen and cancelled.
const BULK: usize = 200;
/// Writing a file causes a stream of events, and this spaces out the looks that they lead to.
const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct SourceWatch {
    engine: Engine,
    source: Source,
    stop: CancellationToken,
    hints: Arc<Hints>,
    listener: Option<RecommendedWatcher>,
    has_events: Arc<AtomicBool>,
    /// Files that were still being written, and when to look at them again.
    unsettled: Option<(Vec<PathBuf>, Instant)>,
    last_walk: Instant,
    walk_time: Duration,
}

impl SourceWatch {
    /// Returns once events are being gathered.
    pub async fn start(engine: Engine, source: Source, stop: CancellationToken) -> Self {
        // Until a walk has been timed, go by the number of files.
        let walk_time = Duration::from_micros(source.images * 5);
        let (hints, has_events) = Default::default();
        let mut watch = Self {
            engine,
            source,
            stop,
            hints,
            listener: None,
            has_events,
            unsettled: None,
            last_walk: Instant::now(),
            walk_time,
        };
        watch.listen().await;
        watch
    }

    pub fn has_events(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.has_events)
    }

    /// Boxed, because a watch starts scans and a scan starts watches, which no one future's type can hold.
    pub fn into_task(self) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(self.run())
    }

    async fn run(mut self) {
        loop {
            let next_walk = self.next_walk();
            let next_look = self.unsettled.as_ref().map_or(next_walk, |(_, due)| next_walk.min(*due));
            tokio::select! {
                biased;
                () = self.stop.cancelled() => return,
                () = self.hints.arrived() => {}
                () = sleep_until(next_look) => {}
            }
            let mut paths = self.hints.take();
            paths.extend(
                self.unsettled.take_if(|(_, due)| *due <= Instant::now()).into_iter().flat_map(|(paths, _)| paths),
            );
            if let Err(error) = self.look(paths, next_walk <= Instant::now()).await {
                tracing::warn!(%error, source = %self.source.id, "cannot record a source's changes");
                self.look_again(vec![PathBuf::new()]);
            }
            sleep(PAUSE).await;
        }
    }

    /// Network drives send no events without saying so, so even a watched source is walked now and then.
    /// The wait grows with the walk, which keeps its cost to a small share of one core.
    fn next_walk(&self) -> Instant {
        let (least, factor) = if self.listener.is_some() && self.source.online { (30, 200) } else { (3, 20) };
        self.last_walk + Duration::from_secs(least).max(self.walk_time * factor)
    }

    async fn look(&mut self, mut paths: Vec<PathBuf>, walk_is_due: bool) -> Result<()> {
        if walk_is_due {
            self.last_walk = Instant::now();
            let jobs = self.engine.jobs.list().await?;
            paths.extend((!jobs.iter().any(|job| job.kind == SCAN_KIND && !job.state.is_final())).then(PathBuf::new));
        }
        let current = self.engine.library.sources().await?.into_iter().find(|source| source.id == self.source.id);
        let Some(source) = current.filter(|_| !paths.is_empty()) else { return Ok(()) };
        // Only all of a source can show that it is back.
        let is_walk = !source.online || paths.iter().any(|path| path == Path::new(""));
        if is_walk {
            paths = vec![PathBuf::new()];
        }

        let (progress, began) = (Progress::quiet(&self.engine), Instant::now());
        let mut survey = self.engine.survey(&source, paths, &progress).await?;
        if is_walk {
            (self.last_walk, self.walk_time) = (Instant::now(), began.elapsed());
            // Changes that only a walk found, or a root that was replaced, mean that the old watch is deaf.
            let was_deaf = !walk_is_due || !self.source.online || (survey.has_changes() && self.listener.is_some());
            if survey.is_online && was_deaf && self.listen().await {
                survey = self.engine.survey(&source, vec![PathBuf::new()], &progress).await?;
            }
            self.source.online = survey.is_online;
            self.has_events.store(self.listener.is_some() && survey.is_online, Ordering::Relaxed);
        } else if !survey.is_online {
            self.source.online = false;
        }
        if survey.to_read.len() >= BULK {
            return self.engine.scan(AfterScan::MakePreviews).await.map(drop);
        }

        let read: Vec<PathBuf> = survey.to_read.iter().map(|file| file.folder.join(&file.name)).collect();
        let applied = self.engine.apply(&source, survey, &progress).await?;
        self.look_again(applied.unsettled);
        if applied.added + applied.updated > 0 {
            self.make_previews(read);
        }
        Ok(())
    }

    fn look_again(&mut self, mut paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            let (unsettled, _) = self.unsettled.get_or_insert_with(|| (Vec::new(), Instant::now() + SETTLING_TIME / 2));
            unsettled.append(&mut paths);
        }
    }

    /// In a task of its own, so that the next file does not wait for it.
    fn make_previews(&self, paths: Vec<PathBuf>) {
        let (engine, source) = (self.engine.clone(), self.source.id);
        self.engine.tasks.spawn(async move {
            let work = async {
                let mut images = Vec::new();
                for path in paths {
                    images.extend(engine.library.known_file(source, &path).await?.map(|known| known.id));
                }
                let _one_batch_at_a_time = engine.watches.previewing.lock().await;
                engine.preview_images(&images, &Progress::quiet(&engine)).await
            };
            if let Err(error) = work.await {
                tracing::warn!(%error, "cannot make the previews of new files");
            }
        });
    }

    /// Asks for events anew, and says whether the system agreed.
    async fn listen(&mut self) -> bool {
        let (hints, root) = (Arc::clone(&self.hints), self.source.path.clone());
        // Dropped first, because the system allows only so many watches.
        self.listener = None;
        match tokio::task::spawn_blocking(|| hints.listen(root)).await {
            Ok(Ok(listener)) => self.listener = Some(listener),
            failure => tracing::debug!(?failure, source = %self.source.id, "cannot watch a source, so it is polled"),
        }
        self.has_events.store(self.listener.is_some(), Ordering::Relaxed);
        self.listener.is_some()
    }
}
