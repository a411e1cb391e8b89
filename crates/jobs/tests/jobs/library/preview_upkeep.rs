//! Changing, converting, clearing and capping the previews.

use std::fs::{self, File};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::{Duration, SystemTime};

use promptarium_jobs::registry::{JobReport, JobState};
use promptarium_jobs::{Error, Options, Preview, PreviewScope, SettingsError, Upkeep};
use promptarium_media::preview::{Jxl, PictureRenderer, PreviewFormat, Rendered, Renderer, Settings, Undecodable};

use super::previews::{spying, sticking};
use super::{Studio, counts, rows};

impl Studio {
    async fn previewed(paths: &[&str]) -> Self {
        let studio = Self::scanned(paths).await;
        studio.previews(PreviewScope::New).await;
        studio
    }

    async fn keep_up(&self, upkeep: Upkeep) -> JobReport {
        self.finished(self.keep_up_previews(upkeep).await.unwrap()).await
    }

    async fn shown_as(&self, path: &str, takes_jxl: bool) -> PreviewFormat {
        let preview = self.preview_or_placeholder(self.id(path).await, takes_jxl).await.unwrap();
        let Preview::Made(viewed) = preview else { panic!("{path} has a placeholder") };
        assert_eq!(viewed.bytes.starts_with(b"RIFF"), viewed.format == PreviewFormat::Webp);
        viewed.format
    }

    /// Stored, outdated and missing.
    async fn census(&self) -> (u64, u64, u64) {
        let status = self.preview_status().await.unwrap();
        (status.stored.count, status.outdated.count, status.missing)
    }
}

#[tokio::test]
async fn outdated_previews_are_served_until_converted_and_kept_if_their_file_is_away() {
    let studio = Studio::previewed(&["fox.png", "owl.png"]).await;
    studio.set_setting("previews.format", "jpeg").await.unwrap();
    assert_eq!(studio.shown_as("fox.png", false).await, PreviewFormat::Webp);
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), [("skipped", 2)]);
    assert_eq!(studio.census().await, (2, 2, 0));

    studio.delete("owl.png");
    let report = studio.keep_up(Upkeep::Convert).await;

    assert!(report.summary.status_line.ends_with("Kept 1 old preview whose file is away."));
    let studio = studio.reopen(Options::default()).await;
    assert_eq!(studio.shown_as("fox.png", false).await, PreviewFormat::Jpeg);
    assert_eq!(studio.shown_as("owl.png", false).await, PreviewFormat::Webp);
    assert_eq!(studio.census().await, (2, 1, 0));
}

#[tokio::test]
async fn a_conversion_that_cannot_write_or_is_cancelled_leaves_every_file_a_preview() {
    let (options, entered, release) = sticking();
    let studio = Studio::previewed(&["old.png", "new.png"]).await;
    studio.set_setting("previews.quality", "50").await.unwrap();
    let obstacle = studio.root.join("library/previews/webp-512-50");
    fs::write(&obstacle, b"a file in the folder's place").unwrap();
    assert_eq!(rows(&studio.keep_up(Upkeep::Convert).await, "errors").len(), 2);
    assert_eq!(studio.census().await, (2, 2, 0));

    fs::remove_file(obstacle).unwrap();
    let studio = studio.reopen(options).await;
    let job = studio.keep_up_previews(Upkeep::Convert).await.unwrap();
    entered.notified().await;
    studio.jobs().cancel(job.id);
    drop(release);

    assert_eq!(studio.jobs().wait(job.id).await.unwrap().state, JobState::Cancelled);
    assert_eq!(studio.census().await.2, 0);
}

#[tokio::test]
async fn a_rebuild_mends_damaged_previews_and_keeps_one_that_it_cannot_replace() {
    let studio = Studio::previewed(&["fox.png"]).await;
    let path = studio.preview(studio.id("fox.png").await).await.unwrap();
    let (good, edition) = (fs::read(&path).unwrap(), studio.preview_edition());
    fs::write(&path, b"damaged").unwrap();

    assert_eq!(counts(&studio.keep_up(Upkeep::Rebuild).await), [("generated", 1)]);
    let studio = studio.reopen(spying(1, |_| panic!("a planted fault"))).await;
    assert_ne!(studio.preview_edition(), edition);
    assert_eq!(rows(&studio.keep_up(Upkeep::Rebuild).await, "errors"), ["fox.png"]);

    assert_eq!(fs::read(path).unwrap(), good);
    assert_eq!(studio.preview_status().await.unwrap().failed, 0);
}

#[tokio::test]
async fn no_write_in_flight_revives_a_cleared_preview() {
    let (options, entered, release) = sticking();
    let studio = Studio::scanned(&["old.png", "new.png"]).await.reopen(options).await;
    let job = studio.make_previews(PreviewScope::New).await.unwrap();
    entered.notified().await;
    studio.shown_as("old.png", false).await;
    studio.delete("old.png");

    assert_eq!(counts(&studio.keep_up(Upkeep::Clear).await), [("removed", 1)]);
    drop(release);
    studio.finished(job).await;

    assert_eq!(studio.census().await.0, 0);
    assert_eq!(studio.shown_as("new.png", false).await, PreviewFormat::Webp);
}

/// Its previews take 0.3 MiB each.
struct Bulky;

impl Renderer for Bulky {
    fn render(&self, bytes: &[u8], settings: &Settings) -> Result<Rendered, Undecodable> {
        let mut rendered = PictureRenderer.render(bytes, settings)?;
        rendered.bytes.resize(300 << 10, 0);
        Ok(rendered)
    }
}

#[tokio::test]
async fn the_cap_evicts_the_least_recently_needed_and_no_pass_makes_them_again() {
    let names = ["0.png", "1.png", "2.png", "3.png", "4.png"];
    let studio =
        Studio::scanned(&names).await.reopen(Options { renderer: Arc::new(Bulky), ..Options::default() }).await;
    studio.previews(PreviewScope::New).await;
    let mut paths = Vec::new();
    for name in names {
        paths.push(studio.preview(studio.id(name).await).await.unwrap());
    }
    studio.shown_as("0.png", false).await;

    studio.set_setting("previews.cap_mb", "1").await.unwrap();
    assert_eq!(counts(&studio.keep_up(Upkeep::Tidy).await), [("removed", 2)]);

    assert_eq!(Vec::from_iter(paths.iter().map(|path| path.exists())), [true, false, false, true, true]);
    assert_eq!(counts(&studio.previews(PreviewScope::New).await), []);
    assert_eq!(counts(&studio.previews(PreviewScope::All).await), [("skipped", 5)]);
    assert_eq!(studio.shown_as("1.png", false).await, PreviewFormat::Webp);
}

#[tokio::test]
async fn tidying_removes_old_orphans_and_temporary_files_and_nothing_else() {
    let studio = Studio::previewed(&["missing.png"]).await;
    let kept = studio.preview(studio.id("missing.png").await).await.unwrap();
    studio.delete("missing.png");
    studio.rescan().await;
    let shard = studio.root.join("library/previews/00");
    fs::create_dir_all(&shard).unwrap();
    let [orphan, young] = [1, 2].map(|number| shard.join(format!("{number:064}.webp")));
    let [temporary, foreign] = [".preview-x.tmp", "notes.txt"].map(|name| shard.join(name));
    for path in [&orphan, &temporary, &foreign, &kept] {
        let file = File::options().create(true).append(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    }
    fs::write(&young, b"not recorded yet").unwrap();
    assert_eq!(studio.preview_status().await.unwrap().orphans.count, 1);

    studio.keep_up(Upkeep::Tidy).await;

    assert_eq!([orphan, temporary, young, foreign, kept].map(|path| path.exists()), [false, false, true, true, true]);
}

#[tokio::test]
async fn jpeg_xl_needs_its_programs_and_gives_way_to_webp_without_them() {
    let lacking = || Options { jxl: Arc::new(Jxl::in_folder("/no such folder".as_ref())), ..Options::default() };
    let studio = Studio::scanned(&["fox.png", "owl.png"]).await.reopen(lacking()).await;
    let refusal = studio.set_setting("previews.format", "jxl").await;
    assert!(matches!(refusal, Err(Error::Settings(SettingsError::JxlUnavailable))));

    let studio = studio.reopen(Options::default()).await;
    if studio.diagnostics("").await.unwrap().jxl_encoder.is_none() {
        return eprintln!("skipped: cjxl is not installed");
    }
    studio.set_setting("previews.format", "jxl").await.unwrap();
    assert_eq!(studio.shown_as("fox.png", true).await, PreviewFormat::Jxl);
    assert_eq!(studio.shown_as("fox.png", false).await, PreviewFormat::Webp);
    assert_eq!(studio.census().await.0, 1);

    let studio = studio.reopen(lacking()).await;
    assert_eq!(studio.shown_as("fox.png", false).await, PreviewFormat::Webp);
    assert_eq!(studio.shown_as("owl.png", true).await, PreviewFormat::Webp);
}

#[tokio::test]
async fn lowering_the_thread_cap_holds_a_pass_that_is_under_way() {
    let (entered, released) = (Arc::new(Barrier::new(5)), Arc::new(Barrier::new(5)));
    let (begun, running, most) = (AtomicUsize::new(0), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (barriers, seen) = ([entered.clone(), released.clone()], most.clone());
    let options = spying(4, move |_| {
        if begun.fetch_add(1, Ordering::SeqCst) < 4 {
            return barriers.iter().for_each(|barrier| _ = barrier.wait());
        }
        seen.fetch_max(running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        (0..20).for_each(|_| std::thread::yield_now());
        running.fetch_sub(1, Ordering::SeqCst);
    });
    let studio = Studio::with(options).await;
    studio.draw_many(30);
    studio.rescan().await;

    let job = studio.make_previews(PreviewScope::New).await.unwrap();
    tokio::task::spawn_blocking(move || entered.wait()).await.unwrap();
    studio.set_setting("threads", "1").await.unwrap();
    released.wait();

    assert_eq!(counts(&studio.finished(job).await), [("generated", 30)]);
    assert_eq!(most.load(Ordering::SeqCst), 1);
}
