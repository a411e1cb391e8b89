//! However files come and go, a library ends up as a first scan would make it.

use std::fs;

use promptarium_jobs::PreviewScope;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{LONG_AGO, Studio};
use crate::pictures::{picture, save};

const FILES: &[&str] = &["x.png", "y.png", "a/x.png", "a/y.png", "a/deep/x.png", "b/x.png", ".hidden/x.png"];
const FOLDERS: &[&str] = &["a", "b", "a/deep", ".hidden"];

#[derive(Clone, Debug)]
enum Step {
    Write { path: &'static str, seed: u64, is_cut: bool },
    Move(&'static str, &'static str),
    Delete(&'static str),
    Scan,
    Preview,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => (select(FILES), 0..3_u64, prop::bool::weighted(0.2))
            .prop_map(|(path, seed, is_cut)| Step::Write { path, seed, is_cut }),
        2 => (select(FILES), select(FILES)).prop_map(|(from, to)| Step::Move(from, to)),
        1 => (select(FOLDERS), select(FOLDERS)).prop_map(|(from, to)| Step::Move(from, to)),
        2 => select([FILES, FOLDERS].concat()).prop_map(Step::Delete),
        3 => Just(Step::Scan),
        1 => Just(Step::Preview),
    ]
}

async fn play(steps: Vec<Step>) {
    // A source with none of its files left would be offline, and keep its listing.
    let studio = Studio::scanned(&["anchor.png"]).await;
    for (time, step) in (LONG_AGO..).zip(steps) {
        // A step on something that is not there does nothing.
        match step {
            Step::Write { path, seed, is_cut } => {
                let bytes = picture(&format!("fox {seed}"), seed);
                save(studio.output(path), &bytes[..bytes.len() - usize::from(is_cut) * 100], time);
            }
            Step::Move(from, to) => drop(fs::rename(studio.output(from), studio.output(to))),
            Step::Delete(path) => {
                drop(fs::remove_file(studio.output(path)).or_else(|_| fs::remove_dir_all(studio.output(path))));
            }
            Step::Scan => drop(studio.rescan().await),
            Step::Preview => drop(studio.previews(PreviewScope::New).await),
        }
    }
    studio.rescan().await;

    studio.assert_equals_a_fresh_scan().await;
    for image in studio.images("").await {
        let hash = promptarium_db_core::Sha256::of(&fs::read(&image.full_path).unwrap());
        assert!(image.sha256.is_none_or(|stored| stored == hash), "{} has another file's hash", image.path);
    }
    studio.close().await;
}

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_history_of_changes_and_scans_ends_as_a_fresh_scan_does(steps in prop::collection::vec(step(), 1..40)) {
        tokio::runtime::Runtime::new().unwrap().block_on(play(steps));
    }
}
