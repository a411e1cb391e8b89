//! The jobs that look after the cache.

use std::cmp::Reverse;
use std::collections::HashSet;

use promptarium_db_core::disk::megabytes;
use promptarium_media::preview::{Cache, Redo};
use serde::Deserialize;

use super::{PreviewAmount, PreviewScope, Tally};
use crate::library::scan::{Progress, counted};
use crate::library::{Engine, Result};
use crate::registry::{Admission, JobContext, JobSpec, JobSummary};

/// How many files are removed between two looks at cancellation.
const REMOVAL_BATCH: usize = 1024;

/// Something to do to the previews.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Upkeep {
    /// Make those that are missing.
    Missing,
    /// Make all of them again, each in the place of the old one.
    Rebuild,
    /// Make again those that were made under other settings.
    Convert,
    /// Remove orphans, abandoned temporary files and what is over the cap.
    Tidy,
    /// Remove all of them.
    Clear,
}

impl Engine {
    /// Starts a job on the cache. [`Engine::preview_status`] is its plan.
    pub async fn keep_up_previews(&self, upkeep: Upkeep) -> Result<JobSummary> {
        let (title, groups): (_, &[_]) = match upkeep {
            Upkeep::Missing => return self.make_previews(PreviewScope::All).await,
            Upkeep::Rebuild => ("Rebuild previews", &["generated", "skipped", "errors"]),
            Upkeep::Convert => ("Convert outdated previews", &["generated", "skipped", "errors"]),
            Upkeep::Tidy => ("Tidy previews", &["removed", "errors"]),
            Upkeep::Clear => ("Clear previews", &["removed", "errors"]),
        };
        let spec = JobSpec::new("preview-upkeep", title, Admission::Background).cancellable().groups(groups);
        let engine = self.clone();
        let work = move |job: JobContext| async move {
            job.status("Counting previews");
            let line = match upkeep {
                Upkeep::Tidy | Upkeep::Clear => engine.run_removal(upkeep == Upkeep::Clear, &job).await?,
                Upkeep::Rebuild => engine.run_replacement(Redo::All, &job).await?,
                Upkeep::Convert | Upkeep::Missing => engine.run_replacement(Redo::Outdated, &job).await?,
            };
            engine.act_on_cache(|cache| cache.store().remove_empty_shelves(cache.settings())).await?;
            Ok(if job.is_cancelled() { format!("Cancelled. {line}") } else { line })
        };
        Ok(self.jobs.start(spec, work).await?)
    }

    async fn run_replacement(&self, redo: Redo, job: &JobContext) -> Result<String> {
        let settings = self.in_cache(|cache| Ok(cache.usable_settings())).await?;
        let (mut before, mut away, mut wanted) = (0, 0, Vec::new());
        self.census(|entry| {
            before += entry.file.bytes;
            if let Some(used) = entry.used.filter(|_| redo == Redo::All || entry.file.settings != settings) {
                away += u64::from(used.readable.is_none());
                wanted.extend(used.readable.map(|image| (Reverse(used.modified), image)));
            }
        })
        .await?;
        wanted.sort_unstable();
        wanted.dedup();
        let stored = Vec::from_iter(wanted.into_iter().map(|(_, image)| image));
        let mut others = Vec::new();
        if redo == Redo::All {
            let stored: HashSet<_> = stored.iter().collect();
            others = self.images_to_preview(PreviewScope::All).await?;
            others.retain(|image| !stored.contains(image));
        }
        job.set_total((stored.len() + others.len()) as u64);
        job.status(format!("Making previews as {settings}"));

        let progress = Progress::of(job.clone(), self);
        let replaced = self.preview_images_anew(&stored, redo, &progress).await;
        // However it ended, browsers must not go on showing what was replaced.
        if !stored.is_empty() {
            self.in_cache(|cache| cache.store().begin_edition()).await.unwrap_or_else(|error| tracing::warn!(%error));
        }
        let Tally { made, failed, absent } = replaced?;
        let added = self.preview_images(&others, &progress).await?;
        let mut after = 0;
        self.census(|entry| after += entry.file.bytes).await?;

        let made = counted(made + added.made, "preview");
        let mut line = format!("Made {made}. Previews took {} and now take {}.", megabytes(before), megabytes(after));
        if away + absent > 0 {
            line += &format!(" Kept {} whose file is away.", counted(away + absent, "old preview"));
        }
        if failed + added.failed > 0 {
            line += &format!(" {} failed; see the errors.", counted(failed + added.failed, "file"));
        }
        Ok(line)
    }

    async fn run_removal(&self, all: bool, job: &JobContext) -> Result<String> {
        if all {
            self.act_on_cache(|cache| cache.drop_writes_in_flight()).await?;
        }
        let mut files = Vec::new();
        self.census(|entry| files.extend((all || entry.is_orphan()).then_some(entry.file))).await?;
        job.set_total(files.len() as u64);
        job.status("Removing previews");
        let (mut removed, mut failed) = (Vec::new(), 0);
        for batch in files.chunks(REMOVAL_BATCH).take_while(|_| !job.is_cancelled()) {
            let (gone, left) = self.remove_previews(batch.to_vec()).await?;
            removed.push(gone);
            failed += left;
            job.advance(batch.len() as u64);
        }
        *self.previews_measured.lock().await = None;
        removed.push(self.keep_previews_under_cap().await?);
        let swept = self.in_cache(Cache::sweep_temporary_files).await? as u64;

        let sum = |part: fn(&PreviewAmount) -> u64| removed.iter().map(part).sum();
        let (count, bytes) = (sum(|gone| gone.count), sum(|gone| gone.bytes));
        job.count("removed", count);
        job.count("errors", failed);
        let mut line = format!("Removed {} ({}).", counted(count, "preview"), megabytes(bytes));
        if swept > 0 {
            line += &format!(" Swept away {}.", counted(swept, "temporary file"));
        }
        if failed > 0 {
            line += &format!(" {} could not be removed.", counted(failed, "file"));
        }
        Ok(line)
    }
}
