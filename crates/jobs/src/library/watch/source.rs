//! The watch on one source.

use std::collections::HashSet;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use notify::{ErrorKind, RecommendedWatcher};
use promptarium_db_core::{Source, SourceId};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::hints::Hints;
use crate::library::error::is_gone;
use crate::library::scan::{Progress, SCAN_KIND, SETTLING_TIME, Survey};
use crate::registry::JobState;
use crate::{AfterScan, Engine, Result};

/// Work on this many files is done by a job, where it can be seen and cancelled.
const BULK: usize = 200;
/// Writing a file causes a stream of events, and this spaces out the looks that they lead to.
const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct SourceWatch {
    engine: Engine,
    source: SourceId,
    root: PathBuf,
    stop: CancellationToken,
    hints: Arc<Hints>,
    listener: Option<RecommendedWatcher>,
    /// Changes may have been missed, so the source needs a walk and a new listener.
    is_deaf: bool,
    has_events: Arc<AtomicBool>,
    /// Files that were still being written, and when to look at them again.
    unsettled: Option<(Vec<PathBuf>, Instant)>,
    last_walk: Instant,
    walk_time: Duration,
}

impl SourceWatch {
    /// Returns once events are being gathered.
    pub async fn start(engine: Engine, source: &Source, stop: CancellationToken) -> Self {
        let mut watch = Self {
            engine,
            source: source.id,
            root: source.path.clone(),
            stop,
            hints: Arc::default(),
            listener: None,
            is_deaf: false,
            has_events: Arc::default(),
            unsettled: None,
            last_walk: Instant::now(),
            // Until a walk has been timed, go by the number of files.
            walk_time: Duration::from_micros(source.images * 5),
        };
        watch.listen(source).await;
        watch.set_deaf(watch.is_deaf || !source.online);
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
            if let Err(error) = self.look().await {
                tracing::warn!(%error, source = %self.source, "cannot record a source's changes");
                self.set_deaf(true);
            }
            sleep(PAUSE).await;
        }
    }

    /// Network drives send no events without saying so, so even a watched source is walked now and then.
    /// The wait grows with the walk, which keeps its cost to a small share of one core.
    fn next_walk(&self) -> Instant {
        let (least, factor) = if self.has_events.load(Ordering::Relaxed) { (30, 200) } else { (3, 20) };
        self.last_walk + Duration::from_secs(least).max(self.walk_time * factor)
    }

    /// Surveys whatever is due, and records what differs.
    async fn look(&mut self) -> Result<()> {
        let walk_is_due = self.take_due_walk().await?;
        let paths = self.take_due_paths();
        if paths.is_empty() && !walk_is_due {
            return Ok(());
        }
        let Some(source) = &self.current_source().await? else { return Ok(()) };

        // Events were lost, the root was replaced, or the drive was away.
        if paths.contains(&PathBuf::new()) || !source.online {
            self.set_deaf(true);
        }
        let survey = if walk_is_due || self.is_deaf {
            self.walk(source, &paths).await?
        } else {
            self.survey(source, paths).await?
        };
        if !survey.is_online {
            self.set_deaf(true);
        }
        // What was found in the old folder says nothing of a source that was relocated meanwhile.
        if self.current_source().await?.is_some() { self.record(source, survey).await } else { Ok(()) }
    }

    /// The source, unless it has been removed or relocated, in which case this watch is about to be stopped.
    async fn current_source(&self) -> Result<Option<Source>> {
        let sources = self.engine.library.sources().await?;
        Ok(sources.into_iter().find(|source| source.id == self.source && source.path == self.root))
    }

    /// Whether it is time for a walk. A scan that is under way stands for it.
    async fn take_due_walk(&mut self) -> Result<bool> {
        if Instant::now() < self.next_walk() {
            return Ok(false);
        }
        self.last_walk = Instant::now();
        let jobs = self.engine.jobs.list().await?;
        Ok(!jobs.iter().any(|job| job.kind == SCAN_KIND && !job.state.is_final()))
    }

    fn take_due_paths(&mut self) -> Vec<PathBuf> {
        let mut paths = self.hints.take();
        if let Some((unsettled, _)) = self.unsettled.take_if(|(_, due)| *due <= Instant::now()) {
            paths.extend(unsettled);
        }
        paths
    }

    /// Surveys the whole source, and renews the listener if it has missed anything.
    async fn walk(&mut self, source: &Source, hinted: &[PathBuf]) -> Result<Survey> {
        let survey = self.survey_all(source, hinted).await?;
        let missed_changes = self.listener.is_some() && survey.has_changes();
        if survey.is_online && (self.is_deaf || missed_changes) {
            self.listen(source).await;
            // Files may have come while nothing was listening.
            return self.survey_all(source, hinted).await;
        }
        Ok(survey)
    }

    async fn survey_all(&mut self, source: &Source, hinted: &[PathBuf]) -> Result<Survey> {
        let began = Instant::now();
        let mut survey = self.survey(source, vec![PathBuf::new()]).await?;
        (self.last_walk, self.walk_time) = (Instant::now(), began.elapsed());
        // What a cancelled scan left undone waits until another is asked for.
        let scans = self.engine.jobs.list().await?.into_iter().filter(|job| job.kind == SCAN_KIND);
        if let Some(scan) = scans.max_by_key(|job| job.id).filter(|job| job.state == JobState::Cancelled) {
            // A file that an event named is news whatever its time, which a move keeps and a coarse clock rounds down.
            let hinted: HashSet<_> =
                hinted.iter().map(PathBuf::as_path).filter(|path| path.parent().is_some()).collect();
            survey.to_read.retain(|file| {
                file.stamp.modified / 1_000_000 >= scan.queued_at
                    || file.folder.join(&file.name).ancestors().any(|path| hinted.contains(path))
            });
        }
        // Files that stay unreadable would otherwise look like news at every walk.
        Ok(survey.without_retries())
    }

    async fn survey(&self, source: &Source, paths: Vec<PathBuf>) -> Result<Survey> {
        self.engine.survey(source, paths, &Progress::quiet(&self.engine)).await
    }

    async fn record(&mut self, source: &Source, survey: Survey) -> Result<()> {
        // A source that was away may also have missed an upgrade of the resolver, or its previews.
        if survey.to_read.len() >= BULK || (survey.is_online && !source.online) {
            return self.engine.scan(AfterScan::MakePreviews).await.map(drop);
        }
        let read: Vec<PathBuf> = survey.to_read.iter().map(|file| file.folder.join(&file.name)).collect();
        let applied = self.engine.apply(source, survey, &Progress::quiet(&self.engine)).await?;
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
        let (engine, source) = (self.engine.clone(), self.source);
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

    /// Asks for events anew. If the system refuses, the source is polled.
    async fn listen(&mut self, source: &Source) {
        let (hints, root) = (Arc::clone(&self.hints), source.path.clone());
        // Dropped first, because the system allows only so many watches.
        self.listener = None;
        let answer = tokio::task::spawn_blocking(|| hints.listen(root)).await;
        let mut is_away = false;
        match answer.unwrap_or_else(|_| Err(notify::Error::generic("its thread failed"))) {
            Ok(listener) => self.listener = Some(listener),
            Err(error) if is_not_found(&error) => is_away = true,
            Err(error) => tracing::warn!(%error, source = %self.source, "cannot watch a source, so it is polled"),
        }
        self.set_deaf(is_away);
    }

    fn set_deaf(&mut self, is_deaf: bool) {
        self.is_deaf = is_deaf;
        self.has_events.store(self.listener.is_some() && !is_deaf, Ordering::Relaxed);
    }
}

fn is_not_found(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => is_gone(error),
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}
