//! Following a job to its end.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use promptarium_jobs::Engine;
use promptarium_jobs::registry::{JobState, JobSummary};

use crate::signals::stop_requested;

/// Shows a job's progress if stderr is a terminal, and returns its last summary. Ctrl-C cancels the job.
pub async fn follow(engine: &Engine, job: JobSummary) -> Result<JobSummary> {
    let counting = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{spinner} {msg}")?);
    let mut stop = std::pin::pin!(stop_requested()?);
    let mut ticks = tokio::time::interval(Duration::from_millis(100));
    let mut is_stopping = false;

    if let Some(mut updates) = engine.jobs().follow(job.id) {
        loop {
            let summary = updates.borrow_and_update().clone();
            if summary.state.is_final() {
                break;
            }
            if let (Some(total), None) = (summary.total, bar.length()) {
                bar.set_length(total);
                bar.set_style(counting.clone());
            }
            bar.set_position(summary.processed);
            bar.set_message(if summary.state == JobState::Queued {
                "Waiting for another job".into()
            } else {
                summary.status_line
            });
            tokio::select! {
                changed = updates.changed() => if changed.is_err() { break },
                _ = ticks.tick() => bar.tick(),
                () = &mut stop, if !is_stopping => {
                    is_stopping = true;
                    engine.jobs().cancel(job.id);
                }
            }
        }
    }
    bar.finish_and_clear();
    Ok(engine.jobs().wait(job.id).await?)
}
