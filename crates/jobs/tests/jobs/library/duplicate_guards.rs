//! What keeps a duplicate in its place: changes after the plan, races with the move, and failures.

use std::io::ErrorKind;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use promptarium_jobs::{Spared, TrashStep};

use super::trash_recovery::at;
use super::*;

/// Changes one byte, and leaves the size and the time as they were.
fn edit_unseen(path: &Path) {
    let (mut bytes, time) = (fs::read(path).unwrap(), fs::metadata(path).unwrap().modified().unwrap());
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(path, bytes).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

fn reasons(report: &JobReport) -> Vec<(&str, String)> {
    report.groups["kept"].rows.iter().map(|row| (&*row.path, row.detail.clone())).collect()
}

#[cfg(unix)]
#[tokio::test]
async fn a_copy_that_changed_after_the_plan_is_kept_with_its_reason() {
    let names = ["fox.png", "edited.png", "link.png", "hard.png", "away/fox.png", "gone.png", "true.png"];
    let studio = Studio::with_copies(&names).await;
    let plan = studio.plan_oldest().await;
    edit_unseen(&studio.output("edited.png"));
    ["link.png", "hard.png", "gone.png"].into_iter().for_each(|name| studio.delete(name));
    std::os::unix::fs::symlink("fox.png", studio.output("link.png")).unwrap();
    fs::hard_link(studio.output("fox.png"), studio.output("hard.png")).unwrap();
    studio.rename("away", "../away");
    std::os::unix::fs::symlink("../away", studio.output("away")).unwrap();
    studio.copy(1, &["new.png"]);

    let report = studio.remove(&plan).await;
    let expected = [Spared::Changed, Spared::NotAFile, Spared::SameFile, Spared::OutsideSource, Spared::Gone];
    assert_eq!(reasons(&report), Vec::from_iter(names[1..].iter().copied().zip(expected.map(|why| why.to_string()))));
    assert_eq!(studio.in_trash().await, ["true.png"]);
    assert!(studio.output("new.png").exists());
}

#[tokio::test]
async fn a_group_whose_keeper_changed_is_kept_whole() {
    let studio = Studio::with_copies(&["fox.png", "a.png", "b.png"]).await;
    let plan = studio.plan_oldest().await;
    edit_unseen(&studio.output("fox.png"));
    assert_eq!(counts(&studio.remove(&plan).await), [("kept", 2)]);

    studio.delete("fox.png");
    let plan = studio.plan_oldest().await;
    assert!(plan.removals.is_empty());
    assert_eq!(Vec::from_iter(plan.protected.iter().map(|(_, why)| *why)), [Spared::NoKeeper; 2]);
}

#[tokio::test]
async fn a_copy_goes_back_if_its_keeper_is_lost_around_the_move() {
    let mishaps: &[fn(&Path)] = &[
        |keeper| fs::remove_file(keeper).unwrap(),
        |keeper| save(keeper, picture("an owl", 7), LONG_AGO + 7),
        #[cfg(unix)]
        edit_unseen,
    ];
    for (step, mishap) in [TrashStep::Noted, TrashStep::Moved]
        .into_iter()
        .flat_map(|step| mishaps.iter().map(move |mishap| (step, mishap)))
    {
        let (barrier, reached) = (Arc::new(Barrier::new(2)), AtomicUsize::new(0));
        let inside = barrier.clone();
        let pause_once = move || {
            if reached.fetch_add(1, Ordering::SeqCst) == 0 {
                inside.wait();
                inside.wait();
            }
            Ok(())
        };
        let studio = Studio::with(at(step, pause_once)).await;
        studio.copy(1, &["fox.png", "fox copy.png"]);
        studio.copy(2, &["owl.png", "owl copy.png"]);
        studio.groups().await;
        let (keeper, mishap) = (studio.output("fox.png"), *mishap);
        let other = std::thread::spawn(move || {
            barrier.wait();
            mishap(&keeper);
            barrier.wait();
        });

        let report = studio.remove(&studio.plan_oldest().await).await;
        other.join().unwrap();
        assert_eq!(reasons(&report), [("fox copy.png", Spared::NoKeeper.to_string())]);
        assert_eq!(fs::read(studio.output("fox copy.png")).unwrap(), picture("a fox", 1));
        assert_eq!((studio.in_trash().await, studio.trash_folder_size()), (vec!["owl copy.png".into()], 2));
    }
}

#[tokio::test]
async fn two_plans_that_keep_different_files_cannot_remove_both() {
    let studio = Studio::with_copies(&["a.png", "b.png"]).await;
    let other = studio.twin(Options::default()).await;
    let keep_b = promptarium_jobs::Keepers { rule: None, chosen: vec![studio.id("b.png").await] };
    let (first, second) = (studio.plan_oldest().await, other.plan_duplicates(keep_b).await.unwrap());

    studio.remove(&first).await;
    assert_eq!(counts(&other.remove(&second).await), [("kept", 1)]);
    assert_eq!(studio.paths("").await, ["a.png"]);
}

#[tokio::test]
async fn a_drive_that_fails_in_the_second_batch_stops_the_job_and_every_record_has_its_file() {
    let moves = AtomicUsize::new(0);
    let fail_second =
        move || if moves.fetch_add(1, Ordering::SeqCst) == 1 { Err(ErrorKind::Other.into()) } else { Ok(()) };
    let studio = Studio::with(at(TrashStep::Moved, fail_second)).await;
    (0..132).for_each(|index| studio.copy(1, &[&format!("{index}.png")]));
    studio.groups().await;

    let job = studio.remove_duplicates(&studio.plan_oldest().await.token.token).await.unwrap();
    let ended = studio.jobs().wait(job.id).await.unwrap();
    assert_eq!((ended.state, ended.counters["removed"]), (JobState::Failed, 128));
    assert_eq!(studio.paths("").await.len(), 4);
    studio.assert_equals_a_fresh_scan().await;
}

#[tokio::test]
async fn a_file_that_cannot_be_moved_does_not_stop_the_others() {
    let studio = Studio::with_copies(&["fox.png", "copy.png"]).await;
    studio.add_folder("blocked").await;
    save(studio.root.join("blocked/stuck.png"), picture("a fox", 1), LONG_AGO + 9);
    fs::write(studio.root.join("blocked").join(promptarium_db_core::TRASH_FOLDER), "in the way").unwrap();
    studio.groups().await;

    assert_eq!(counts(&studio.remove(&studio.plan_oldest().await).await), [("errors", 1), ("removed", 1)]);
    assert_eq!(studio.paths("").await, ["fox.png", "stuck.png"]);
}
