//! Previews of videos, with an extractor that the test controls.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use promptarium_db_core::PreviewState;
use promptarium_jobs::{Options, Preview, PreviewScope, Upkeep};
use promptarium_media::preview::{Clip, FrameExtractor, NoFrame, Undecodable};
use tokio::sync::Notify;

use super::{Studio, VIDEO, counts, rows};
use crate::pictures::png;

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Absent,
    Works,
    TimesOut,
    Refuses,
    Hangs,
}

struct Fake {
    mood: Mutex<Mood>,
    /// Whether each call was in the background.
    calls: Mutex<Vec<bool>>,
    called: Notify,
}

impl Fake {
    fn new(mood: Mood) -> Arc<Self> {
        Arc::new(Self { mood: Mutex::new(mood), calls: Mutex::default(), called: Notify::new() })
    }

    fn options(self: &Arc<Self>) -> Options {
        Options { extractor: self.clone(), ..Options::default() }
    }

    fn turn(&self, mood: Mood) {
        *self.mood.lock().unwrap() = mood;
    }

    fn calls(&self) -> Vec<bool> {
        self.calls.lock().unwrap().clone()
    }
}

impl FrameExtractor for Fake {
    fn is_available(&self, _: &AtomicBool) -> bool {
        *self.mood.lock().unwrap() != Mood::Absent
    }

    fn extract(&self, clip: &Clip<'_>, _: u32, stop: &AtomicBool) -> Result<Vec<u8>, NoFrame> {
        let mood = *self.mood.lock().unwrap();
        self.calls.lock().unwrap().push(clip.is_background);
        self.called.notify_one();
        while mood == Mood::Hangs && !stop.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
        match mood {
            Mood::Works => Ok(png(3, &[])),
            Mood::TimesOut => Err(NoFrame::TimedOut),
            Mood::Refuses => Err(NoFrame::Undecodable(Undecodable("unknown codec".into()))),
            Mood::Absent | Mood::Hangs => Err(NoFrame::Unavailable),
        }
    }
}

async fn with_clip(mood: Mood) -> (Studio, Arc<Fake>) {
    let fake = Fake::new(mood);
    let studio = Studio::with(fake.options()).await;
    studio.put("clip.mp4", VIDEO);
    studio.rescan().await;
    (studio, fake)
}

async fn shows_a_frame(studio: &Studio) -> bool {
    matches!(studio.preview_or_placeholder(studio.id("clip.mp4").await, false).await.unwrap(), Preview::Made(_))
}

#[tokio::test]
async fn without_an_extractor_a_clip_is_hashed_once_and_gets_its_preview_when_one_appears() {
    let (studio, fake) = with_clip(Mood::Absent).await;
    let first = studio.previews(PreviewScope::New).await;
    assert_eq!(counts(&first), [("skipped", 1)]);
    assert!(first.summary.status_line.ends_with("Install ffmpeg to preview 1 file of video or sound."));
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), []);
    assert!(!shows_a_frame(&studio).await && !studio.root.join("library/previews").exists());

    // Other bytes with the same size and time would show a second hashing.
    let hash = studio.image("clip.mp4").await.sha256.unwrap();
    studio.put("clip.mp4", [&VIDEO[..VIDEO.len() - 4], b"free"].concat());
    fake.turn(Mood::Works);

    assert_eq!(counts(&studio.previews(PreviewScope::New).await), [("generated", 1)]);
    let content = studio.image_file(studio.id("clip.mp4").await).await.unwrap().content.unwrap();
    assert_eq!((content.sha256, content.preview, content.perceptual_hash.is_some()), (hash, PreviewState::Made, true));
    assert_eq!(fake.calls(), [true]);
}

#[tokio::test]
async fn a_view_makes_the_preview_once_an_extractor_appears_and_it_outlasts_the_extractor() {
    let (studio, fake) = with_clip(Mood::Absent).await;
    studio.previews(PreviewScope::New).await;
    for mood in [Mood::Works, Mood::Absent] {
        fake.turn(mood);
        assert!(shows_a_frame(&studio).await);
    }
    assert_eq!(fake.calls(), [false]);
}

#[tokio::test]
async fn a_time_out_is_reported_and_tried_again_only_by_a_view_or_on_request() {
    let (studio, fake) = with_clip(Mood::TimesOut).await;
    assert_eq!(rows(&studio.previews(PreviewScope::New).await, "errors"), ["clip.mp4"]);
    let studio = studio.reopen(fake.options()).await;
    assert_eq!(counts(&studio.previews(PreviewScope::New).await), []);
    assert!(!shows_a_frame(&studio).await);
    assert_eq!(fake.calls(), [true, false]);

    fake.turn(Mood::Works);
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), [("generated", 1)]);
}

#[tokio::test]
async fn an_undecodable_clip_is_left_alone_until_it_is_viewed_after_a_restart() {
    let (studio, fake) = with_clip(Mood::Refuses).await;
    assert_eq!(rows(&studio.previews(PreviewScope::New).await, "errors"), ["clip.mp4"]);
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), []);
    assert!(!shows_a_frame(&studio).await);
    assert_eq!(fake.calls().len(), 1);

    assert!(shows_a_frame(&studio.reopen(Fake::new(Mood::Works).options()).await).await);
}

#[tokio::test]
async fn closing_ends_an_extraction_and_the_next_run_makes_the_preview() {
    let (studio, fake) = with_clip(Mood::Hangs).await;
    studio.make_previews(PreviewScope::New).await.unwrap();
    fake.called.notified().await;

    let studio = studio.reopen(Fake::new(Mood::Works).options()).await;

    assert_eq!(counts(&studio.previews(PreviewScope::New).await), [("generated", 1)]);
}

#[tokio::test]
async fn a_cleared_cache_gets_its_frames_again() {
    let (studio, _) = with_clip(Mood::Works).await;
    studio.previews(PreviewScope::New).await;
    fs::remove_dir_all(studio.root.join("library/previews")).unwrap();
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), [("generated", 1)]);
}

#[tokio::test]
async fn a_rebuild_that_gets_no_frame_keeps_the_old_one() {
    let (studio, fake) = with_clip(Mood::Works).await;
    studio.previews(PreviewScope::New).await;
    let path = studio.preview(studio.id("clip.mp4").await).await.unwrap();
    let frame = fs::read(&path).unwrap();

    for mood in [Mood::Absent, Mood::TimesOut, Mood::Refuses] {
        fake.turn(mood);
        let report = studio.finished(studio.keep_up_previews(Upkeep::Rebuild).await.unwrap()).await;
        assert_eq!(rows(&report, "errors"), ["clip.mp4"]);
        assert_eq!(fs::read(&path).unwrap(), frame);
    }
}
