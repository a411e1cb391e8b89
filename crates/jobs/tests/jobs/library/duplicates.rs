//! Finding files with the same bytes, choosing among them, and removing the rest.

use promptarium_db_core::InTrash;
use promptarium_jobs::{DuplicatePlan, Error, Keep, KeepRule, Keepers};
use proptest::prelude::*;

use super::keeping::stars;
use super::*;

impl Studio {
    /// Saves one picture under these paths, each newer than the one before.
    pub(super) fn copy(&self, seed: u64, paths: &[&str]) {
        (0..).zip(paths).for_each(|(age, path)| save(self.output(path), picture("a fox", seed), LONG_AGO + age));
    }

    pub(super) async fn with_copies(paths: &[&str]) -> Self {
        let studio = Self::new().await;
        studio.copy(1, paths);
        studio.groups().await;
        studio
    }

    /// Scans, hashes, and gives each group's paths.
    pub(super) async fn groups(&self) -> Vec<Vec<String>> {
        self.rescan().await;
        self.finished(self.find_duplicates().await.unwrap()).await;
        let found = self.duplicates().await.unwrap();
        found.groups.iter().map(|group| group.files.iter().map(|file| file.shown_path.clone()).collect()).collect()
    }

    pub(super) async fn plan_oldest(&self) -> DuplicatePlan {
        self.plan_duplicates(Keepers { rule: Some(KeepRule::default()), chosen: vec![] }).await.unwrap()
    }

    pub(super) async fn remove(&self, plan: &DuplicatePlan) -> JobReport {
        self.finished(self.remove_duplicates(&plan.token.token).await.unwrap()).await
    }
}

fn removals(plan: &DuplicatePlan) -> Vec<(&str, &str)> {
    plan.removals.iter().map(|row| (&*row.file.shown_path, &*row.keeper.shown_path)).collect()
}

#[tokio::test]
async fn groups_come_by_space_to_gain_and_only_files_of_a_shared_size_are_read() {
    let studio = Studio::new().await;
    studio.copy(1, &["b.png", "a.png"]);
    studio.copy(2, &["z.png", "y.png", "x.png"]);
    studio.draw("alone.png", "a long prompt that no other picture has, and so a size of its own", 3);
    studio.rescan().await;
    assert_eq!(studio.duplicates().await.unwrap().unhashed, 5);

    assert_eq!(studio.groups().await, [vec!["z.png", "y.png", "x.png"], vec!["b.png", "a.png"]]);
    assert_eq!(studio.image("alone.png").await.sha256, None);
    let cursor = studio.duplicates().await.unwrap().groups[0].cursor();
    assert_eq!(studio.duplicates_after(Some(&cursor)).await.unwrap().1, 1);
    assert!(studio.duplicates_after(Some("nonsense")).await.is_err());
}

#[cfg(unix)]
#[tokio::test]
async fn a_sole_file_is_never_offered_however_many_names_it_has() {
    let studio = Studio::new().await;
    studio.copy(1, &["nested/fox.png"]);
    fs::hard_link(studio.output("nested/fox.png"), studio.output("link.png")).unwrap();
    studio.add_folder("output").await;
    studio.add_folder("output/nested").await;
    // Two more sources come to be links to the first one, and to a folder in it.
    for (source, target) in [("twice", ""), ("inner", "nested")] {
        studio.add_folder(source).await;
        fs::remove_dir(studio.root.join(source)).unwrap();
        std::os::unix::fs::symlink(studio.output(target), studio.root.join(source)).unwrap();
    }

    assert!(studio.groups().await.is_empty());
    assert!(studio.paths("").await.len() > 2);
    assert!(studio.plan_oldest().await.removals.is_empty());
}

#[tokio::test]
async fn a_rule_decides_every_group_but_those_that_were_chosen_in() {
    let studio = Studio::new().await;
    studio.copy(1, &["a.png", "best/deep/b.png", "best-not/c.png", "d.png"]);
    studio.copy(2, &["x.png", "y.png"]);
    studio.groups().await;
    let before = fingerprint(&studio.output(""));
    let plan = async |rule, names: &[&str]| {
        let mut chosen = Vec::new();
        for name in names {
            chosen.push(studio.id(name).await);
        }
        studio.plan_duplicates(Keepers { rule, chosen }).await.unwrap()
    };

    let prefer = Some(studio.preferable(&studio.output("best")).await.unwrap());
    let by_rule = plan(Some(KeepRule { keep: Keep::Newest, prefer }), &[]).await;
    let best = "best/deep/b.png";
    assert_eq!(removals(&by_rule), [("a.png", best), ("best-not/c.png", best), ("d.png", best), ("x.png", "y.png")]);
    let excepted = plan(Some(KeepRule::default()), &["d.png", best, "d.png", "x.png", "y.png"]).await;
    assert_eq!(removals(&excepted), [("a.png", best), ("best-not/c.png", best)]);
    let by_hand = plan(None, &["y.png"]).await;
    assert_eq!((removals(&by_hand), by_hand.bytes()), (vec![("x.png", "y.png")], picture("a fox", 2).len() as u64));

    assert!(studio.preferable(&studio.output("bset")).await.is_err());
    assert_eq!(fingerprint(&studio.output("")), before);
}

#[tokio::test]
async fn marks_stay_with_the_keeper_and_undo_puts_every_copy_back() {
    let studio = Studio::with_copies(&["fox.png", "copies/fox.png", "fox copy.png"]).await;
    let copy = studio.id("copies/fox.png").await;
    studio.mark(studio.id("fox.png").await, &stars(2, "kept"), None).await.unwrap();
    studio.mark(copy, &stars(5, "moved"), None).await.unwrap();

    let plan = studio.plan_oldest().await;
    let job = studio.remove_duplicates(&plan.token.token).await.unwrap();
    assert_eq!(counts(&studio.finished(job.clone()).await), [("removed", 2)]);
    let keeper = studio.image("fox.png").await;
    assert_eq!((keeper.rating, keeper.tags), (Some(5), vec!["kept".into(), "moved".into()]));
    assert!(studio.library().trash(9, None).await.unwrap().items.iter().all(|item| item.as_duplicate));
    assert!(
        matches!(studio.remove_duplicates(&plan.token.token).await, Err(Error::PlanUsed(Some(id))) if id == job.id)
    );

    studio.finished(studio.restore_all(&InTrash::Job(job.id.0)).await.unwrap()).await;
    assert_eq!((studio.paths("tag:moved").await.len(), studio.id("copies/fox.png").await), (3, copy));
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn the_plan_for_emptying_says_when_a_duplicate_has_become_the_last_copy() {
    let studio = Studio::with_copies(&["fox.png", "copy.png"]).await;
    studio.remove(&studio.plan_oldest().await).await;
    let harmless = studio.plan_emptying(&InTrash::All).await.unwrap();
    assert_eq!((harmless.count, harmless.last_copies), (1, 0));

    // No scan has noticed.
    studio.delete("fox.png");
    let refused = studio.empty_trash(&InTrash::All, &harmless.token).await;
    assert!(matches!(refused, Err(Error::PlanChanged(plan)) if plan.last_copies == 1));

    studio.copy(1, &["moved.png"]);
    studio.groups().await;
    studio.previews(PreviewScope::New).await;
    assert_eq!(studio.plan_emptying(&InTrash::All).await.unwrap().last_copies, 0);
    studio.trash_path("moved.png").await;
    assert_eq!(studio.plan_emptying(&InTrash::All).await.unwrap().last_copies, 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each file has one of three pictures, and may be deleted between the plan and the removal.
    #[test]
    fn a_removal_takes_no_picture_away(files in prop::collection::vec((0..3u64, prop::bool::weighted(0.3)), 2..9)) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let studio = Studio::new().await;
            let names = Vec::from_iter((0..files.len()).map(|index| format!("{index}.png")));
            names.iter().zip(&files).for_each(|(name, (seed, _))| studio.copy(*seed, &[name]));
            studio.groups().await;
            let plan = studio.plan_oldest().await;
            names.iter().zip(&files).filter(|(_, (_, goes))| *goes).for_each(|(name, _)| studio.delete(name));
            let pictures = || std::collections::BTreeSet::from_iter(names.iter().flat_map(|name| fs::read(studio.output(name))));

            let before = pictures();
            studio.remove(&plan).await;
            assert_eq!(pictures(), before);
            studio.close().await;
        });
    }
}
