//! A script in ffmpeg's place that hangs, crashes, floods or is absent.
#![cfg(unix)]

use std::fs;
use std::process::Command;
use std::thread;
use std::time::Duration;

use promptarium_media::preview::{Clip, Ffmpeg, Outcome};
use tempfile::TempDir;

use super::frames::Stage;
use super::pictures::small_png;

const VIDEO: &[u8] = b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\x08mdat";
const WORKS: &str = "cat frame.png";

struct Fake(TempDir);

impl Fake {
    /// It exists once it has been given something to do.
    fn absent() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("frame.png"), small_png(1)).unwrap();
        Self(folder)
    }

    fn that(does: &str) -> Self {
        let fake = Self::absent();
        fake.now(does);
        fake
    }

    fn now(&self, does: &str) {
        let script = format!("#!/bin/sh\ncd \"${{0%/*}}\"\n[ \"$1\" = -version ] && exit\necho $$ >> runs\n{does}\n");
        fs::write(self.0.path().join("script"), script).unwrap();
        // A program that this process wrote could still be open in another test's child, and would not start.
        let installed = Command::new("install").args(["script", "ffmpeg"]).current_dir(&self.0).status();
        assert!(installed.unwrap().success());
    }

    fn ffmpeg(&self) -> Ffmpeg {
        Ffmpeg::new(self.0.path().join("ffmpeg"))
    }

    fn stage(&self) -> Stage {
        Stage::new("clip.mp4", VIDEO, self.ffmpeg())
    }

    fn lines(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.0.path().join(file)).unwrap_or_default().lines().map(String::from).collect()
    }

    fn is_running(&self) -> bool {
        let exists = |id: &String| Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap().status.success();
        self.lines("runs").iter().any(exists)
    }
}

#[test]
fn a_hang_ends_at_the_time_limit_and_is_not_remembered() {
    for hang in ["exec sleep 600", "exec sleep 600 >&-"] {
        let fake = Fake::that(hang);
        let stage = Stage::new("clip.mp4", VIDEO, fake.ffmpeg().with_time_limit(Duration::from_millis(200)));
        for _ in 0..2 {
            assert!(matches!(stage.ensure(stage.clip()), Outcome::TimedOut));
            assert!(!fake.is_running());
        }
    }
}

#[test]
fn a_crash_or_a_signal_is_not_remembered() {
    for crash in ["kill -KILL $$", "exit 255"] {
        let fake = Fake::that(crash);
        let stage = fake.stage();
        assert!(matches!(stage.ensure(stage.clip()), Outcome::Interrupted(_)));
        fake.now(WORKS);
        assert!(matches!(stage.ensure(stage.clip()), Outcome::Made { .. }));
    }
}

#[test]
fn a_refusal_junk_or_a_flood_is_undecodable_and_is_not_tried_again() {
    for failure in ["exit 1", "echo junk", "exec yes"] {
        let fake = Fake::that(failure);
        let stage = fake.stage();
        assert!(matches!(stage.ensure(stage.clip()), Outcome::Undecodable(_)), "{failure}");
        fake.now(WORKS);
        assert!(matches!(stage.ensure(stage.clip()), Outcome::Undecodable(_)), "{failure}");
        assert!(!fake.is_running() && !stage.cache.contains(&stage.hash()));
    }
}

#[test]
fn stopping_kills_the_program_and_starts_no_other() {
    let fake = Fake::that("exec sleep 600");
    let stage = fake.stage();
    thread::scope(|scope| {
        let extraction = scope.spawn(|| stage.ensure(stage.clip()));
        while fake.lines("runs").is_empty() && !extraction.is_finished() {
            thread::yield_now();
        }
        stage.cache.stop_extracting();
        assert!(matches!(extraction.join().unwrap(), Outcome::NotAPicture));
    });
    assert!(matches!(stage.ensure(stage.clip()), Outcome::NotAPicture));
    assert_eq!((fake.lines("runs").len(), fake.is_running()), (1, false));
}

#[test]
fn absence_is_believed_for_a_while_and_then_checked_again() {
    let fake = Fake::absent();
    let (patient, eager) = (fake.stage(), Stage::new("a", VIDEO, fake.ffmpeg().with_recheck_after(Duration::ZERO)));
    for stage in [&patient, &eager] {
        assert!(matches!(stage.ensure(stage.clip()), Outcome::NotAPicture));
    }
    fake.now(WORKS);
    assert!(matches!(patient.ensure(patient.clip()), Outcome::NotAPicture));
    assert!(matches!(eager.ensure(eager.clip()), Outcome::Made { .. }));
}

#[test]
fn many_callers_share_one_run() {
    let fake = Fake::that(WORKS);
    let stage = fake.stage();
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| assert!(matches!(stage.ensure(stage.clip()), Outcome::Made { .. } | Outcome::Existing)));
        }
    });
    assert_eq!(fake.lines("runs").len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn in_the_background_the_program_has_the_lowest_priority() {
    let fake = Fake::that(&format!("until [ $(cut -d' ' -f19 /proc/$$/stat) = 19 ]; do :; done; {WORKS}"));
    let stage = fake.stage();
    assert!(matches!(stage.ensure(Clip { is_background: true, ..stage.clip() }), Outcome::Made { .. }));
}
