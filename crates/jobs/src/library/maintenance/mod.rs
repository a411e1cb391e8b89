//! Clean-ups: a preview that writes nothing, a token, and then exactly that apply.

mod apply;

use std::collections::BTreeMap;

use promptarium_db_core::maintenance::{Footprint, Row};
use promptarium_db_core::{self as db, ImageId, SourceId, disk};
use serde::{Deserialize, Serialize};

use super::scan::counted;
use super::{Engine, PlanToken, Result};

/// A kind of clean-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CleanUp {
    /// Merges prompts that differ only in white space, Unicode form or a trailing comma.
    DuplicatePrompts,
    /// Deletes prompts that have no image, and nothing that a person made or a run used.
    UnusedPrompts,
    /// Forgets the images whose files are gone.
    MissingFiles,
    /// Drops unused records and shrinks the database.
    Compact,
}

/// What a clean-up would do. None of them touches a file in a source.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MaintenancePlan {
    /// What applies it.
    #[serde(flatten)]
    pub token: PlanToken,
    /// Which clean-up it is.
    pub operation: CleanUp,
    /// The plan in a sentence.
    pub summary: String,
    /// How many rows it would change. Compacting has no rows.
    pub count: u64,
    /// What a person should know of some of those.
    pub cautions: Vec<CountedReason>,
    /// How many more rows it spares.
    pub protected: u64,
    /// Why. A row counts under each of its reasons.
    pub protections: Vec<CountedReason>,
    /// The database's size, for compacting.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub footprint: Option<Footprint>,
    /// Whether a backup is taken first.
    pub backup: bool,
    /// The bytes that it needs for a while on the library's disk.
    pub needed_bytes: u64,
    /// The bytes that are free there.
    pub free_bytes: u64,
    /// Whether that is enough.
    pub fits: bool,
}

/// Something that is true of some rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CountedReason {
    /// What is.
    pub text: String,
    /// Of how many.
    pub count: u64,
}

/// What stays on the server of a plan.
struct Held {
    operation: CleanUp,
    rows: Vec<Row>,
    protected: Vec<Row>,
    backup: bool,
}

impl Engine {
    /// Works out what `operation` would do, and holds that under a token. It writes nothing.
    pub async fn plan_maintenance(&self, operation: CleanUp) -> Result<MaintenancePlan> {
        let _lease = self.jobs.lease()?;
        let (all, footprint) = match operation {
            CleanUp::DuplicatePrompts => (self.library.duplicate_prompts().await?, None),
            CleanUp::UnusedPrompts => (self.library.unused_prompts().await?, None),
            CleanUp::MissingFiles => {
                let (gone, offline) = self.gone_files().await?;
                (self.library.missing_files(&gone, &offline).await?, None)
            }
            CleanUp::Compact => (Vec::new(), Some(self.library.footprint().await?)),
        };
        let bytes = all.iter().map(Row::bytes).sum();
        let (rows, protected): (Vec<_>, Vec<_>) = all.into_iter().partition(|row| row.protections.is_empty());
        let backup = self.settings().backups.before_risky_work;
        let needed_bytes = self.space_for(operation, backup).await?;
        Ok(MaintenancePlan {
            operation,
            summary: summary(operation, rows.len() as u64),
            count: rows.len() as u64,
            cautions: tally(rows.iter().flat_map(|row| &row.cautions)),
            protected: protected.len() as u64,
            protections: tally(protected.iter().flat_map(|row| &row.protections)),
            footprint,
            backup,
            needed_bytes,
            free_bytes: disk::free_space(self.library.folder())?,
            fits: disk::require_space(self.library.folder(), needed_bytes).is_ok(),
            token: self.plans.hold(Held { operation, rows, protected, backup }, bytes)?,
        })
    }

    /// Up to `limit` of the rows that a plan would change, or of its `protected` ones, and how many there are in all.
    pub fn maintenance_rows(
        &self,
        token: &str,
        protected: bool,
        skip: usize,
        limit: usize,
    ) -> Result<(Vec<Row>, usize)> {
        let plan = self.plans.get::<Held>(token)?;
        let rows = if protected { &plan.protected } else { &plan.rows };
        Ok((rows.iter().skip(skip).take(limit).cloned().collect(), rows.len()))
    }

    /// The images whose files are surely gone now, and the sources of which that cannot be told.
    async fn gone_files(&self) -> Result<(Vec<ImageId>, Vec<SourceId>)> {
        let (mut gone, mut offline) = (Vec::new(), Vec::new());
        for source in self.library.sources().await? {
            let files = self.source_files(&source).await?;
            gone.extend(files.missing.iter().map(|place| place.id));
            offline.extend((!files.available).then_some(source.id));
        }
        Ok((gone, offline))
    }

    /// A backup is one copy of the database. Compacting makes a temporary one, and passes that through the log.
    async fn space_for(&self, operation: CleanUp, backup: bool) -> Result<u64, db::Error> {
        let copies = u64::from(backup) + if operation == CleanUp::Compact { 2 } else { 0 };
        Ok(copies * self.library.database_size().await?)
    }
}

fn summary(operation: CleanUp, count: u64) -> String {
    match (operation, count) {
        (CleanUp::DuplicatePrompts, 0) => "There are no duplicate prompts to merge.".into(),
        (CleanUp::UnusedPrompts, 0) => "There are no unused prompts to delete.".into(),
        (CleanUp::MissingFiles, 0) => "There are no missing files to forget.".into(),
        (CleanUp::DuplicatePrompts, _) => {
            format!(
                "This merges {} of prompts, each into its oldest. Images keep their exact text.",
                counted(count, "group")
            )
        }
        (CleanUp::UnusedPrompts, _) => format!("This deletes {}.", counted(count, "unused prompt")),
        (CleanUp::MissingFiles, _) => {
            format!("This forgets {}. Prompts and marks stay, and no file is touched.", counted(count, "missing file"))
        }
        (CleanUp::Compact, _) => "This drops unused records and shrinks the database. Edits wait until it ends.".into(),
    }
}

fn tally<'a>(reasons: impl Iterator<Item = &'a &'static str>) -> Vec<CountedReason> {
    let mut counts = BTreeMap::<&str, u64>::new();
    reasons.for_each(|reason| *counts.entry(reason).or_default() += 1);
    counts.into_iter().map(|(text, count)| CountedReason { text: text.into(), count }).collect()
}
