//! The job that applies a plan.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use promptarium_db_core::backup::Reason;
use promptarium_db_core::{self as db, ImageId, disk};

use super::{CleanUp, Held, counted};
use crate::registry::{Admission, JobContext, JobFailure, JobSpec, JobSummary};
use crate::{Engine, Result};

impl Engine {
    /// Starts the job that applies a plan but for the rows in `leave_out`, and spends its token.
    ///
    /// A refusal, such as for lack of space or because other work is in the way, leaves the token usable.
    pub async fn apply_maintenance(&self, token: &str, leave_out: &[i64]) -> Result<JobSummary> {
        let left_out = BTreeSet::from_iter(leave_out.iter().copied());
        let start = |plan: Arc<Held>| async move {
            check_choice(&plan, &left_out)?;
            let backup = plan.backup || self.settings().backups.before_risky_work;
            disk::require_space(self.library.folder(), self.space_for(plan.operation, backup).await?)?;
            let title = match plan.operation {
                CleanUp::DuplicatePrompts => "Merge duplicate prompts",
                CleanUp::UnusedPrompts => "Delete unused prompts",
                CleanUp::MissingFiles => "Forget missing files",
                CleanUp::Compact => "Compact the library",
            };
            // Compacting is not exclusive work, which would refuse edits. They queue for the writer instead.
            let (spec, engine) = (JobSpec::new("maintenance", title, Admission::Records), self.clone());
            Ok(self
                .jobs
                .start(spec, move |job| async move { engine.clean_up(&job, &plan, &left_out, backup).await })
                .await?)
        };
        self.plans.spend(token, start).await
    }

    async fn clean_up(
        &self,
        job: &JobContext,
        plan: &Held,
        left_out: &BTreeSet<i64>,
        backup: bool,
    ) -> Result<String, JobFailure> {
        let kept = if backup {
            job.status("Backing up first");
            format!("The backup from before is {}.", self.required_backup(Reason::Maintenance).await?.name)
        } else {
            "No backup was taken.".into()
        };
        job.status("Applying the plan");
        let done = self.change_records(job, plan, left_out).await?;
        Ok(format!("{done} {kept}"))
    }

    async fn change_records(&self, job: &JobContext, plan: &Held, left_out: &BTreeSet<i64>) -> Result<String> {
        let chosen = Vec::from_iter(plan.rows.iter().filter(|row| !left_out.contains(&row.id)));
        let (group, verb, noun) = match plan.operation {
            CleanUp::DuplicatePrompts => {
                self.library.merge_prompts(&chosen).await?;
                ("merged", "Merged", "duplicate group")
            }
            CleanUp::UnusedPrompts => {
                self.library.prune_prompts(&chosen).await?;
                ("deleted", "Deleted", "unused prompt")
            }
            CleanUp::MissingFiles => {
                let still_gone = HashSet::<ImageId>::from_iter(self.gone_files().await?.0);
                if !chosen.iter().all(|row| still_gone.contains(&ImageId(row.id))) {
                    return Err(db::Error::PlanChanged.into());
                }
                let reviewed = Vec::from_iter(plan.rows.iter().map(|row| ImageId(row.id)));
                self.library.forget_missing(&chosen, &reviewed).await?;
                ("forgotten", "Forgot", "missing file")
            }
            CleanUp::Compact => return self.compact(job).await,
        };
        job.count(group, chosen.len() as u64);
        job.count("left_out", left_out.len() as u64);
        job.count("protected", plan.protected.len() as u64);
        Ok(format!("{verb} {}.", counted(chosen.len() as u64, noun)))
    }

    async fn compact(&self, job: &JobContext) -> Result<String> {
        let before = self.library.size_on_disk();
        let dropped = self.library.compact().await?;
        job.count("unused_documents", dropped.documents);
        job.count("unused_texts", dropped.texts);
        job.count("unused_setups", dropped.setups);
        job.count("unused_hashes", dropped.contents);
        let [before, after] = [before, self.library.size_on_disk()].map(disk::megabytes);
        Ok(format!("Compacted the database from {before} to {after}."))
    }
}

/// A mistyped id must not let the row that was meant go.
fn check_choice(plan: &Held, left_out: &BTreeSet<i64>) -> Result<(), db::Error> {
    let ids = HashSet::<i64>::from_iter(plan.rows.iter().map(|row| row.id));
    if let Some(id) = left_out.iter().find(|id| !ids.contains(id)) {
        return Err(db::Error::Invalid(format!("the plan has no row {id} to leave out")));
    }
    if plan.operation != CleanUp::Compact && left_out.len() == ids.len() {
        return Err(db::Error::Invalid("the plan has nothing to do".into()));
    }
    Ok(())
}
