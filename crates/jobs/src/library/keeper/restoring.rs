//! Reviewing a backup beside the library, and putting it in the library's place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptarium_db_core::backup::{Backup, Staged};
use promptarium_db_core::steps::step;
use promptarium_db_core::{self as db, Counts, Library};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::{Keeper, Pause, Switch};
use crate::library::{Engine, Error, Options, PlanToken, Result};
use crate::registry::JobSummary;

const RESTORED: &str = "Restored the library from a backup.";

/// A backup beside the library that it would replace.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    /// What the library holds now. Null if there is none, or it is too damaged to tell.
    pub live: Option<Counts>,
    /// What it would hold.
    pub backup: Counts,
    /// Whether the backup was of an older format, and its copy has been brought up to date.
    pub migrated: bool,
    /// How many damaged workflows and graphs were put right.
    pub documents_repaired: u64,
    /// How many were past repair, and are left out.
    pub documents_lost: u64,
    /// How many images had one of those.
    pub images_affected: u64,
    /// The ComfyUI hosts that the backup follows, and that will not be followed until they are added again.
    pub paused_hosts: Vec<String>,
}

/// A restore that awaits an answer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RestoreReview {
    /// What applies or discards it.
    #[serde(flatten)]
    pub plan: PlanToken,
    /// What it would do.
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// A verified copy of a backup, ready to become the library. Dropping it discards the copy.
pub struct Restoration {
    staged: Staged,
    /// The library's count of edits when it was compared.
    edits: Option<i64>,
    /// What it would do.
    pub comparison: Comparison,
}

impl Restoration {
    /// Compares `staged` with the library, if there is one that opens.
    pub async fn review(staged: Staged, live: Option<&Library>) -> Result<Self> {
        let (edits, live) = match live {
            // In this order, an edit between the two is taken for a later one.
            Some(library) => (library.edit_count().await.ok(), library.counts().await.ok()),
            None => (None, None),
        };
        let report = &staged.report;
        let comparison = Comparison {
            live,
            backup: staged.counts().await?,
            migrated: report.migrated_from.is_some(),
            documents_repaired: report.documents.repaired,
            documents_lost: report.documents.cleared,
            images_affected: report.documents.images,
            paused_hosts: report.paused_hosts.clone(),
        };
        Ok(Self { staged, edits, comparison })
    }

    /// Restores the library in `folder`, which no process has open. It may be damaged, or absent.
    pub async fn apply_alone(self, folder: PathBuf, options: Options) -> Result<JobSummary> {
        self.staged.confirm().await?;
        let kept = Switch::Restore.lock(&folder).await?.restore(&self.staged, self.edits, None).await?;
        drop(self);
        let engine = Engine::open(folder, options).await?;
        let recorded = async { engine.jobs.hold(Switch::Restore.spec()).await?.finish(last_line(kept)).await }.await;
        engine.close().await;
        _ = step("restore.done");
        Ok(recorded?)
    }
}

impl Keeper {
    /// Stages and verifies the backup at `file`, and holds it for an answer. Neither it nor the library is changed.
    pub async fn review_backup(&self, file: &Path) -> Result<RestoreReview> {
        self.review_staged(db::backup::stage_restore(file, self.engine().library.folder()).await?).await
    }

    /// The same for a backup that is staged already, as an upload is.
    pub async fn review_staged(&self, staged: Staged) -> Result<RestoreReview> {
        let restoration = Restoration::review(staged, Some(&self.engine().library)).await?;
        let comparison = restoration.comparison.clone();
        Ok(RestoreReview { plan: self.shared.reviews.hold(restoration, 0)?, comparison })
    }

    /// Removes the staged copy of a review.
    pub fn discard_review(&self, token: &str) {
        self.shared.reviews.discard(token);
    }

    /// Starts the restore that was reviewed under `token`. If it is refused as busy, now or later, the token still works.
    pub async fn restore(&self, token: &str) -> Result<JobSummary> {
        let restoration = self.shared.reviews.get::<Restoration>(token)?;
        let (turn, engine) = (self.take_turn()?, self.engine());
        if restoration.edits.is_some() && engine.library.edit_count().await.ok() != restoration.edits {
            self.discard_review(token);
            return Err(db::Error::PlanChanged.into());
        }
        restoration.staged.confirm().await.inspect_err(|_| self.discard_review(token))?;
        drop(restoration);

        let (keeper, token, (reply, answer)) = (self.clone(), token.to_owned(), oneshot::channel());
        self.shared.runtime.spawn(async move {
            let mut pause = None;
            let spent = keeper.shared.reviews.spend(&token, |plan| keeper.apply(engine, plan, reply, &mut pause)).await;
            // Any other failure may have come after the stage was written to.
            if spent.is_err_and(|error| !matches!(error, Error::Jobs(_))) {
                keeper.discard_review(&token);
            }
            drop((turn, pause));
        });
        answer.await.unwrap_or(Err(Error::PlanExpired))
    }

    async fn apply(
        &self,
        engine: Engine,
        plan: Arc<Restoration>,
        reply: oneshot::Sender<Result<JobSummary>>,
        pause: &mut Option<Pause>,
    ) -> Result<JobSummary> {
        let hold = match engine.jobs.hold(Switch::Restore.spec()).await {
            Ok(hold) => hold,
            Err(error) => {
                _ = reply.send(Err(error.into()));
                return Err(super::other_work());
            }
        };
        hold.context().status("Keeping the current library, then switching.");
        let id = hold.context().id();
        _ = reply.send(Ok(hold.context().summary()));

        let change = |library: db::ClosedLibrary, job| async move {
            Ok(last_line(library.restore(&plan.staged, plan.edits, Some(&job)).await?))
        };
        match self.pause().await {
            Ok(begun) => {
                self.switch(Switch::Restore, hold, pause.insert(begun), RESTORED.to_owned(), change, |line| line).await;
            }
            Err(error) => Switch::Restore.fail(hold, error).await,
        }
        let ended = self.engine().jobs.summary(id).await?;
        match ended.error_code.as_deref() {
            None => Ok(ended),
            Some("busy") => Err(super::other_work()),
            Some(_) => Err(Error::PlanExpired),
        }
    }
}

fn last_line(kept: Option<Backup>) -> String {
    match kept {
        Some(kept) => format!("{RESTORED} What it held before is kept as the backup {}.", kept.name),
        None => RESTORED.to_owned(),
    }
}
