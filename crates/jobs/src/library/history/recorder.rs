//! Writing what was learnt of a host, in order. It waits for the library, so that reading the host need not.

use std::time::Duration;

use promptarium_db_core::history::Recording;
use promptarium_db_core::{self as db, HostId};
use tokio::sync::mpsc::Receiver;

use super::entry::RunReport;
use super::ties::Clock;
use crate::{Engine, Error, Result};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(10);

pub(super) enum Note {
    Runs(Vec<RunReport>),
    Contact {
        at: i64,
        running: Vec<String>,
    },
    Gap {
        began_at: i64,
        ended_at: Option<i64>,
    },
    /// With its end, or `None` if nothing was lost.
    GapClosed(Option<i64>),
    /// How far the host's clock is ahead of ours.
    Skew(i64),
}

impl Engine {
    pub(super) async fn record_notes(self, host: HostId, mut clock: Clock, mut notes: Receiver<Note>) {
        while let Some(mut note) = notes.recv().await {
            let mut wait = FIRST_RETRY;
            while let Err(error) = self.record_note(host, &mut clock, &mut note).await {
                if self.closing.is_cancelled() || matches!(error, Error::Library(db::Error::NotFound(..))) {
                    // The host still has these runs, and nothing later may claim that they were recorded.
                    return;
                }
                tracing::warn!(%error, %host, "cannot record a host's runs");
                if matches!(error, Error::Library(db::Error::Invalid(_))) {
                    break;
                }
                self.closing.run_until_cancelled(tokio::time::sleep(wait)).await;
                wait = LAST_RETRY.min(wait * 2);
            }
        }
    }

    async fn record_note(&self, host: HostId, clock: &mut Clock, note: &mut Note) -> Result<()> {
        if let Note::Runs(reports) = note {
            match self.tie_outputs(host, *clock, reports).await {
                Err(busy @ Error::Library(db::Error::Busy | db::Error::DiskFull)) => return Err(busy),
                Err(error) => tracing::warn!(%error, %host, "cannot tie a run's outputs to their files"),
                Ok(()) => {}
            }
        }
        let pass = self.jobs.pass_gate().await;
        // At shutdown, what is waiting is still written, unless exclusive work is under way.
        let _lease = pass.is_none().then(|| self.jobs.lease()).transpose()?;
        match note {
            Note::Runs(reports) => {
                let runs: Vec<_> = reports.iter().map(|report| report.run.clone()).collect();
                self.library.record_runs(host, &runs, Recording::Live).await?;
            }
            Note::Contact { at, running } => self.library.note_contact(host, *at, running).await?,
            Note::Gap { began_at, ended_at } => self.library.record_gap(host, *began_at, *ended_at).await?,
            Note::GapClosed(ended_at) => self.library.close_gap(host, *ended_at).await?,
            Note::Skew(skew) => clock.skew = *skew,
        }
        Ok(())
    }
}
