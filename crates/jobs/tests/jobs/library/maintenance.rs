//! Preview, token, apply.

use std::fs;
use std::time::Duration;

use promptarium_db_core::{MarksChange, PromptChange, PromptEdit};
use promptarium_jobs::registry::{self, Admission, JobSpec, JobState};
use promptarium_jobs::{CleanUp, Error, PLAN_LIFE, PLANS_HELD};
use serde_json::json;

use super::{Studio, fingerprint};

impl Studio {
    async fn planned(&self, operation: CleanUp) -> String {
        self.plan_maintenance(operation).await.unwrap().token.token
    }

    async fn applied(&self, token: &str, leave_out: &[i64]) -> String {
        let report = self.finished(self.apply_maintenance(token, leave_out).await.unwrap()).await;
        assert_eq!(self.library().check().await.unwrap(), [""; 0]);
        report.summary.status_line
    }

    /// Applies a plan that must fail with `code` and change nothing.
    async fn assert_fails(&self, token: &str, code: &str) {
        let revision = self.library().revision().await.unwrap();
        let ended = self.jobs().wait(self.apply_maintenance(token, &[]).await.unwrap().id).await.unwrap();
        assert_eq!((ended.state, ended.error_code.as_deref()), (JobState::Failed, Some(code)), "{}", ended.status_line);
        assert_eq!(self.library().revision().await.unwrap(), revision);
        assert_eq!(self.library().check().await.unwrap(), [""; 0]);
    }
}

fn five_stars() -> MarksChange {
    MarksChange { rating: Some(Some(5)), ..MarksChange::default() }
}

#[tokio::test]
async fn previews_write_nothing_and_every_missing_file_can_be_seen_and_forgotten_but_not_its_marks() {
    let studio = Studio::new().await;
    studio.draw_many(61);
    studio.rescan().await;
    studio.mark(studio.id("0/0.png").await, &five_stars(), None).await.unwrap();
    (0..60).for_each(|seed| studio.delete(&format!("{}/{seed}.png", seed % 3)));

    let stored =
        || ["library.db", "library.db-wal"].map(|name| fs::read(studio.root.join("library").join(name)).unwrap());
    let before = (stored(), fingerprint(&studio.output("")));
    for operation in [CleanUp::DuplicatePrompts, CleanUp::UnusedPrompts, CleanUp::Compact] {
        studio.planned(operation).await;
    }
    let (plan, again) =
        (studio.plan_maintenance(CleanUp::MissingFiles).await.unwrap(), studio.planned(CleanUp::MissingFiles).await);
    assert!(before == (stored(), fingerprint(&studio.output(""))));
    let rows = |token, skip| studio.maintenance_rows(token, false, skip, 50).unwrap();
    assert_eq!(rows(&plan.token.token, 0), rows(&again, 0));
    assert_eq!((plan.count, rows(&again, 0).0.len(), rows(&again, 50).0.len()), (60, 50, 10));
    assert_eq!(Vec::from_iter(plan.cautions.iter().map(|caution| caution.count)), [1, 60]);

    let line = studio.applied(&again, &[]).await;
    assert!(
        line.starts_with("Forgot 60 missing files.") && line.contains(&studio.backups().await.unwrap().backups[0].name)
    );
    assert_eq!((studio.paths("").await.len(), studio.paths("is:missing").await.len()), (1, 0));
    studio.draw("back.png", "a fox", 0);
    studio.rescan().await;
    assert_eq!(studio.paths("rating:5").await, ["back.png"]);
}

#[tokio::test]
async fn a_file_that_returns_or_a_source_that_goes_voids_the_plan_unless_its_row_is_left_out() {
    let studio = Studio::scanned(&["a.png", "b.png", "c.png"]).await;
    let a = studio.id("a.png").await;
    studio.rename("a.png", "../a.png");
    studio.delete("b.png");
    studio.rescan().await;
    let mut tokens = Vec::new();
    for _ in 0..3 {
        tokens.push(studio.planned(CleanUp::MissingFiles).await);
    }

    fs::rename(studio.root.join("output"), studio.root.join("unplugged")).unwrap();
    studio.assert_fails(&tokens[0], "plan-changed").await;
    let offline = studio.plan_maintenance(CleanUp::MissingFiles).await.unwrap();
    assert!((offline.count, offline.protected) == (0, 2) && offline.protections[0].text.contains("offline"));

    fs::rename(studio.root.join("unplugged"), studio.root.join("output")).unwrap();
    studio.rename("../a.png", "a.png");
    studio.assert_fails(&tokens[1], "plan-changed").await;
    assert!(studio.apply_maintenance(&tokens[2], &[999]).await.unwrap_err().to_string().contains("no row 999"));
    assert!(studio.applied(&tokens[2], &[a.0]).await.starts_with("Forgot 1 missing file."));
    studio.rescan().await;
    assert_eq!(studio.id("a.png").await, a);
}

#[tokio::test]
async fn a_prompt_that_gains_a_title_or_a_rating_voids_the_plan_unless_its_row_is_left_out() {
    let studio = Studio::new().await;
    for (seed, text) in (0..).zip(["fox", "fox,", "owl", "owl,"]) {
        studio.draw(format!("{seed}.png"), text, seed);
    }
    studio.rescan().await;
    studio.change_settings(json!({"backups": {"before_risky_work": false}}), None).await.unwrap();
    let edit = async |text, change| {
        let id = studio.library().prompt(text).await.unwrap().unwrap().id;
        studio.library().edit_prompt(id, &PromptEdit { change, ..PromptEdit::default() }).await.unwrap().id.0
    };

    let (first, second) =
        (studio.planned(CleanUp::DuplicatePrompts).await, studio.planned(CleanUp::DuplicatePrompts).await);
    let fox = edit("fox", PromptChange { rating: Some(Some(3)), ..PromptChange::default() }).await;
    studio.assert_fails(&first, "plan-changed").await;
    assert_eq!(studio.applied(&second, &[fox]).await, "Merged 1 duplicate group. No backup was taken.");

    studio.library().remove_source(studio.source().await.id).await.unwrap();
    let unused = studio.planned(CleanUp::UnusedPrompts).await;
    edit("owl", PromptChange { title: Some(Some("Owl".into())), ..PromptChange::default() }).await;
    studio.assert_fails(&unused, "plan-changed").await;
    assert!(
        studio
            .applied(&studio.planned(CleanUp::UnusedPrompts).await, &[])
            .await
            .starts_with("Deleted 1 unused prompt.")
    );
}

#[tokio::test]
async fn a_token_outlives_a_refusal_and_is_spent_once() {
    let studio = Studio::scanned(&["a.png"]).await;
    let token = studio.planned(CleanUp::Compact).await;
    let other = studio.jobs().hold(JobSpec::new("other", "Other work", Admission::Records)).await.unwrap();
    assert!(matches!(studio.apply_maintenance(&token, &[]).await, Err(Error::Jobs(registry::Error::Busy { .. }))));
    other.finish("Done.").await.unwrap();

    let (job, repeat) = tokio::join!(studio.apply_maintenance(&token, &[]), studio.apply_maintenance(&token, &[]));
    let job = job.unwrap();
    assert!(matches!(repeat, Err(Error::PlanUsed(Some(id))) if id == job.id));
    let image = studio.id("a.png").await;
    while !studio.jobs().summary(job.id).await.unwrap().state.is_final() {
        studio.mark(image, &MarksChange { rating: Some(None), ..MarksChange::default() }, None).await.unwrap();
        studio.mark(image, &five_stars(), None).await.unwrap();
        assert_eq!(studio.paths("rating:5").await, ["a.png"]);
    }
    studio.finished(job).await;
    assert_eq!(studio.library().check().await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_backup_that_was_promised_and_fails_stops_the_clean_up() {
    let studio = Studio::scanned(&["a.png", "b.png"]).await;
    studio.delete("a.png");
    let token = studio.planned(CleanUp::MissingFiles).await;
    studio.change_settings(json!({"backups": {"before_risky_work": false}}), None).await.unwrap();
    fs::write(studio.root.join("library/backups"), "not a folder").unwrap();
    studio.assert_fails(&token, "backup-failed").await;
}

#[tokio::test]
async fn a_plan_lasts_fifteen_minutes_or_until_newer_ones_push_it_out() {
    let studio = Studio::new().await;
    tokio::time::pause();
    let plans = studio.plans();
    let tokens = Vec::from_iter((0..=PLANS_HELD).map(|number| plans.hold(number, 0).unwrap().token));
    assert!(matches!(plans.get::<usize>(&tokens[0]), Err(Error::PlanExpired)));
    assert!(matches!(plans.get::<String>(&tokens[1]), Err(Error::PlanExpired)));
    assert!(plans.hold((), usize::MAX).is_err());

    tokio::time::advance(PLAN_LIFE).await;
    assert_eq!(*plans.get::<usize>(&tokens[1]).unwrap(), 1);
    tokio::time::advance(Duration::from_millis(1)).await;
    assert!(matches!(plans.get::<usize>(&tokens[1]), Err(Error::PlanExpired)));
}
