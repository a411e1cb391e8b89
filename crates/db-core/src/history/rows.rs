//! A run's own row, and what a further report makes of it.

use serde_json::json;
use sqlx::SqliteConnection;

use super::limits::{Captured, Report};
use super::{Capture, NewRun, Outcome, Reason, Recording, take_word, word};
use crate::error::DatabaseResult;
use crate::sql::{assembled, map_rows, with_values};
use crate::{HostId, Result};

/// How far a host's clock may be ahead of ours, for its report to end a run that was given up on.
const CLOCK_SLACK: i64 = 60_000;

const COLUMNS: &str = "id, job_id, at, started_at, dequeued_at, finished_at, outcome, reason, cached, diagnostics, \
    contexts_state, contexts_digest, outputs_state, outputs_digest, erased";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Row {
    pub id: i64,
    pub job_id: String,
    at: i64,
    pub started_at: Option<i64>,
    dequeued_at: Option<i64>,
    finished_at: Option<i64>,
    pub outcome: Outcome,
    reason: Option<Reason>,
    cached: bool,
    diagnostics: Option<String>,
    /// Of its contexts and of its outputs.
    captures: [Captured; 2],
    pub erased: bool,
}

/// The parts of a report that are to be stored.
#[derive(Default)]
pub(super) struct Taken {
    pub contexts: bool,
    pub outputs: bool,
    /// It is the first to say that the run has ended.
    pub finish: bool,
}

/// Which of a job's rows, oldest first, a report is about.
pub(super) fn position(rows: &[Row], run: &NewRun, recording: Recording) -> Option<usize> {
    let last = |fits: &dyn Fn(&Row) -> bool| rows.iter().rposition(fits);
    if recording == Recording::Imported {
        let fits = |row: &Row| row.started_at == run.started_at && row.dequeued_at == run.dequeued_at;
        return last(&fits);
    }
    let awaits_it = |row: &Row| match row.outcome {
        Outcome::Running => row.started_at.is_none() || run.started_at.is_none(),
        Outcome::Unfinished => run.started_at.is_none_or(|start| start <= row.at.saturating_add(CLOCK_SLACK)),
        _ => false,
    };
    last(&|row| run.started_at.is_some() && row.started_at == run.started_at)
        .or_else(|| last(&awaits_it))
        .or_else(|| last(&|_| run.started_at.is_none() && run.outcome.is_final()))
}

impl Row {
    pub fn new(id: i64, run: &NewRun) -> Self {
        let at = run.started_at.or(run.dequeued_at).or(run.finished_at).unwrap_or_else(crate::prompts::now);
        Self { id, job_id: run.job_id.clone(), at, ..Self::default() }
    }

    /// The time that its prompts were used.
    pub fn at(&self) -> i64 {
        self.at
    }

    pub fn take_in(&mut self, report: &Report<'_>) -> Taken {
        let (run, was_final) = (report.run, self.outcome.is_final());
        let finish = !was_final && run.outcome.is_final();
        if !was_final {
            self.started_at = self.started_at.or(run.started_at);
            self.outcome = if self.erased && finish { Outcome::Unknown } else { run.outcome };
        }
        if self.erased || (was_final && !run.outcome.is_final()) {
            return Taken::default();
        }
        self.dequeued_at = self.dequeued_at.or(run.dequeued_at);
        if finish {
            // A run is first seen some time after its start, by when later ones may have started.
            self.at = self.started_at.unwrap_or(self.at);
            (self.finished_at, self.cached) = (run.finished_at, run.cached);
            self.reason = (run.outcome == Outcome::Unknown).then(|| run.reason.unwrap_or(Reason::MissingTerminal));
            self.diagnostics.clone_from(&report.diagnostics);
        } else if was_final && self.is_contradicted_by(run) {
            (self.outcome, self.reason) = (Outcome::Unknown, Some(Reason::ConflictingTerminal));
        }

        let [contexts, outputs] = [0, 1].map(|list| {
            let (held, given) = (&mut self.captures[list], report.captures[list]);
            let takes = given.digest.is_some() && (held.digest.is_none() || finish);
            if takes || held.state == Capture::NotCaptured {
                *held = given;
            } else if was_final && given.digest.is_some() && given.digest != held.digest {
                held.state = Capture::Conflicting;
            } else if list == 1 && (held.state, given.state) == (Capture::Complete, Capture::Partial) {
                // Fills may come only with a repeat, once their files are there.
                held.state = Capture::Partial;
            }
            takes
        });
        Taken { contexts, outputs, finish }
    }

    /// A report that merely lacks evidence contradicts nothing, and an unknown outcome is final.
    fn is_contradicted_by(&self, run: &NewRun) -> bool {
        let says_how = run.outcome != Outcome::Unknown || run.reason == Some(Reason::ConflictingTerminal);
        self.outcome != Outcome::Unknown && says_how && run.outcome != self.outcome
    }
}

/// A host's rows of these jobs, oldest first.
pub(super) async fn of_jobs(connection: &mut SqliteConnection, host: HostId, jobs: &[&str]) -> Result<Vec<Row>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM runs WHERE host_id = ? AND job_id IN (SELECT value FROM json_each(?)) ORDER BY +id"
    );
    let rows = assembled(sql).bind(host.0).bind(json!(jobs).to_string()).fetch_all(connection).await.db()?;
    map_rows(&rows, |row| {
        Ok(Row {
            id: row.take()?,
            job_id: row.take()?,
            at: row.take()?,
            started_at: row.take()?,
            dequeued_at: row.take()?,
            finished_at: row.take()?,
            outcome: take_word(row)?,
            reason: take_word(row)?,
            cached: row.take()?,
            diagnostics: row.take()?,
            captures: [
                Captured { state: take_word(row)?, digest: row.take()? },
                Captured { state: take_word(row)?, digest: row.take()? },
            ],
            erased: row.take()?,
        })
    })
}

pub(super) async fn write(connection: &mut SqliteConnection, host: HostId, rows: &[Row]) -> Result<()> {
    let head = format!("INSERT INTO runs (host_id, {COLUMNS})");
    let changing = COLUMNS.trim_start_matches("id, job_id, ");
    let tail =
        format!("ON CONFLICT (id) DO UPDATE SET ({changing}) = (excluded.{})", changing.replace(", ", ", excluded."));
    with_values(connection, [&head, "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", &tail], rows, |statement, row| {
        let statement = statement
            .bind(host.0)
            .bind(row.id)
            .bind(&row.job_id)
            .bind(row.at)
            .bind(row.started_at)
            .bind(row.dequeued_at)
            .bind(row.finished_at)
            .bind(word(row.outcome))
            .bind(word(row.reason))
            .bind(row.cached)
            .bind(&row.diagnostics);
        let captures = row.captures.iter();
        captures.fold(statement, |statement, list| statement.bind(word(list.state)).bind(list.digest)).bind(row.erased)
    })
    .await
    .map(drop)
}
