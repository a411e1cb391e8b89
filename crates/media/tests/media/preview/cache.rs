use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::{Duration, SystemTime};

use promptarium_media::preview::{
    Cache, ContentHash, Ensured, Outcome, PictureRenderer, Rendered, Renderer, Settings, Undecodable,
};
use tempfile::TempDir;

use super::pictures::{render, small_png};

/// The real renderer, which first counts the call and runs a hook.
struct Watched {
    calls: AtomicUsize,
    hook: Box<dyn Fn() + Send + Sync>,
}

impl Renderer for Watched {
    fn render(&self, bytes: &[u8], settings: &Settings) -> Result<Rendered, Undecodable> {
        self.calls.fetch_add(1, Ordering::SeqCst);
        (self.hook)();
        PictureRenderer.render(bytes, settings)
    }
}

struct Fixture {
    root: TempDir,
    cache: Cache,
    renderer: Arc<Watched>,
}

impl Fixture {
    fn new() -> Self {
        Self::before_each_render(|| {})
    }

    fn before_each_render(hook: impl Fn() + Send + Sync + 'static) -> Self {
        let root = tempfile::tempdir().unwrap();
        let renderer = Arc::new(Watched { calls: AtomicUsize::new(0), hook: Box::new(hook) });
        let cache = Cache::new(root.path().join("previews"), Settings::default()).with_renderer(renderer.clone());
        Self { root, cache, renderer }
    }

    fn ensure(&self, bytes: &[u8]) -> Ensured {
        self.cache.ensure(&file_of(bytes)).unwrap()
    }

    /// Asks for one file from many threads, through one handle.
    fn ensure_at_once(&self, bytes: &[u8]) -> Vec<Outcome> {
        let (file, start) = (file_of(bytes), Barrier::new(16));
        thread::scope(|scope| {
            let ask = || {
                start.wait();
                self.cache.ensure(&file).unwrap().outcome
            };
            let threads: Vec<_> = (0..16).map(|_| scope.spawn(ask)).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    }

    fn renders(&self) -> usize {
        self.renderer.calls.load(Ordering::SeqCst)
    }

    fn files(&self) -> Vec<PathBuf> {
        files_under(self.root.path())
    }
}

fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

fn create_aged(path: &Path, seconds: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::create(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

#[test]
fn the_content_hash_is_sha_256_in_memory_and_streamed() {
    let million = vec![b'a'; 1_000_000];
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&million).unwrap();
    let streamed = ContentHash::of_file(file.path()).unwrap();
    assert_eq!(streamed.to_string(), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    assert_eq!(streamed, ContentHash::of_bytes(&million));
}

#[test]
fn identical_files_share_one_preview_named_after_their_content() {
    let (fixture, png) = (Fixture::new(), small_png(1));
    let (first, second) = (fixture.ensure(&png), fixture.ensure(&png));
    let expected = render(&png, 512);
    assert!(
        matches!(first.outcome, Outcome::Made { perceptual_hash, .. } if perceptual_hash == expected.perceptual_hash)
    );
    assert!(matches!(second.outcome, Outcome::Existing));

    let hex = ContentHash::of_bytes(&png).to_string();
    let path = fixture.root.path().join("previews").join(&hex[..2]).join(format!("{hex}.webp"));
    assert_eq!(fixture.cache.path(&second.hash), path);
    assert_eq!(fs::read(&path).unwrap(), expected.bytes);
    assert_eq!((fixture.files(), fixture.renders()), (vec![path], 1));
}

#[test]
fn the_perceptual_hash_can_be_recovered_from_the_preview() {
    let (fixture, png) = (Fixture::new(), small_png(1));
    assert!(fixture.cache.perceptual_hash(&ContentHash::of_bytes(&png)).is_err());
    let recovered = fixture.cache.perceptual_hash(&fixture.ensure(&png).hash).unwrap();
    assert!((recovered ^ render(&png, 512).perceptual_hash).count_ones() <= 4);
}

#[test]
fn simultaneous_requests_for_one_content_render_it_once() {
    let fixture = Fixture::new();
    let outcomes = fixture.ensure_at_once(&small_png(1));
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Outcome::Made { .. } | Outcome::Existing)));
    assert_eq!((fixture.renders(), fixture.files().len()), (1, 1));
}

#[test]
fn different_contents_render_at_the_same_time() {
    let both_rendering = Barrier::new(2);
    let fixture = Fixture::before_each_render(move || _ = both_rendering.wait());
    thread::scope(|scope| {
        scope.spawn(|| fixture.ensure(&small_png(1)));
        fixture.ensure(&small_png(2));
    });
    assert_eq!(fixture.files().len(), 2);
}

#[test]
fn a_panic_in_the_decoder_is_an_outcome_for_everyone_who_asked() {
    let fixture = Fixture::before_each_render(|| panic!("planted"));
    for outcome in fixture.ensure_at_once(&small_png(1)) {
        assert!(matches!(outcome, Outcome::Undecodable(cause) if cause.0.contains("crashed")));
    }
    assert_eq!((fixture.renders(), fixture.files().len()), (1, 0));
}

#[test]
fn the_latest_4096_undecodable_contents_are_not_tried_again() {
    let fixture = Fixture::new();
    let broken = |number: u32| fixture.ensure(&[&b"\x89PNG\r\n\x1a\n"[..], &number.to_le_bytes()].concat());
    for number in (0..=4096).chain([1, 4096]) {
        assert!(matches!(broken(number).outcome, Outcome::Undecodable(_)));
    }
    assert_eq!(fixture.renders(), 4097);
    broken(0);
    assert_eq!(fixture.renders(), 4098);
}

#[test]
fn video_audio_and_junk_are_hashed_but_never_rendered() {
    let fixture = Fixture::new();
    for (start, is_media) in [
        (&b"\0\0\0\x18ftypisom"[..], true),
        (b"\x1a\x45\xdf\xa3\x42\x82\x84webm", true),
        (b"fLaC", true),
        (b"junk", false),
    ] {
        let bytes = [start, &[7; 5000]].concat();
        let Ensured { hash, outcome } = fixture.ensure(&bytes);
        assert_eq!(hash, ContentHash::of_bytes(&bytes));
        assert!(matches!((outcome, is_media), (Outcome::NotAPicture, true) | (Outcome::Undecodable(_), false)));
    }
    assert_eq!(fixture.renders(), 0);
}

#[test]
fn an_original_that_cannot_be_read_is_an_error() {
    let fixture = Fixture::new();
    let mut write_only = File::create(fixture.root.path().join("a.png")).unwrap();
    write_only.write_all(&small_png(1)).unwrap();
    assert!(fixture.cache.ensure(&write_only).is_err());
}

#[test]
fn a_failed_write_leaves_nothing_behind_and_is_tried_again() {
    let (fixture, png) = (Fixture::new(), small_png(1));
    let obstacle = fixture.cache.path(&ContentHash::of_bytes(&png));
    fs::create_dir_all(&obstacle).unwrap();
    assert!(matches!(fixture.ensure(&png).outcome, Outcome::NotWritten(_)));
    assert!(fixture.files().is_empty());

    fs::remove_dir(obstacle).unwrap();
    assert!(matches!(fixture.ensure(&png).outcome, Outcome::Made { .. }));
}

#[test]
fn an_empty_preview_left_by_a_power_cut_is_made_again() {
    let (fixture, png) = (Fixture::new(), small_png(1));
    let hash = fixture.ensure(&png).hash;
    fs::write(fixture.cache.path(&hash), []).unwrap();
    assert!(!fixture.cache.contains(&hash));
    assert!(matches!(fixture.ensure(&png).outcome, Outcome::Made { .. }));
    assert!(fixture.cache.contains(&hash));
}

#[test]
fn the_sweep_removes_only_old_temporary_files_of_its_own() {
    let fixture = Fixture::new();
    assert_eq!(fixture.cache.sweep_temporary_files().unwrap(), 0);
    let shard = fixture.root.path().join("previews/ab");
    for (name, age) in [(".preview-old.tmp", 130), (".preview-new.tmp", 10), (".other.tmp", 130), ("ab.webp", 130)] {
        create_aged(&shard.join(name), age);
    }
    assert_eq!(fixture.cache.sweep_temporary_files().unwrap(), 1);
    assert!(!shard.join(".preview-old.tmp").exists());
    assert_eq!(fixture.files().len(), 3);
}

#[cfg(unix)]
#[test]
fn the_sweep_does_not_follow_links() {
    let fixture = Fixture::new();
    let root = fixture.root.path();
    create_aged(&root.join("elsewhere/.preview-old.tmp"), 130);
    fs::create_dir(root.join("previews")).unwrap();
    std::os::unix::fs::symlink(root.join("elsewhere"), root.join("previews/ab")).unwrap();
    assert_eq!(fixture.cache.sweep_temporary_files().unwrap(), 0);
}
