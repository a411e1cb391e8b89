//! Recorded runs. Use counts are never turned into runs.

use foldhash::HashMap;
use serde_json::Value;

use super::values::Row;
use super::{Accounts, Fate, OldLibrary};
use crate::Result;
use crate::history::{Capture, Diagnostics, NewOutput, NewRun, Outcome, Reason, RunContext, RunPrompt, RunText};

const PAGE: usize = 500;
const SHARED: [&str; 3] = ["execution_context_texts", "execution_prompt_snapshots", "execution_contexts"];
const OF_A_RUN: [(&str, &str); 4] = [
    ("execution_run_contexts", "run_id anchor_id context_id evidence_json"),
    ("execution_run_outputs", "run_id output_node_id image_ordinal folder_type subfolder filename path_style"),
    ("execution_context_capture", "run_id state"),
    ("execution_output_capture", "run_id state"),
];
const RUN: &str = "run_id job_id observed_dequeue_at executor_started_at terminal_event_at outcome reason \
    diagnostics_omitted node_id node_type exception_type";

/// The runs of an old library, a page at a time.
pub struct OldRuns {
    old: OldLibrary,
    /// The rows of each of `SHARED`, by id.
    shared: [HashMap<String, Row>; 3],
    offset: usize,
}

impl OldLibrary {
    /// Starts to read the runs.
    pub async fn runs(&self) -> Result<OldRuns> {
        let by =
            |key, rows: Vec<Row>| HashMap::from_iter(rows.into_iter().filter_map(|row| Some((row.text(key)?, row))));
        let snapshot = "snapshot_id raw_text_id effective_text_id prepend_text_id append_text_id";
        let shared = [
            by("text_id", self.rows(SHARED[0], "text_id text_value").await?),
            by("snapshot_id", self.rows(SHARED[1], snapshot).await?),
            by("context_id", self.rows(SHARED[2], "context_id positive_snapshot_id negative_snapshot_id").await?),
        ];
        Ok(OldRuns { old: self.clone(), shared, offset: 0 })
    }
}

impl OldRuns {
    /// The next runs, or none after the last.
    pub async fn next_page(&mut self, accounts: &mut Accounts) -> Result<Option<Vec<NewRun>>> {
        if !self.old.has("execution_runs", "run_id") {
            return Ok(None);
        }
        let page = format!("ORDER BY run_id LIMIT {PAGE} OFFSET {}", self.offset);
        self.offset += PAGE;
        let rows = self.old.rows_where("execution_runs", RUN, page.clone()).await?;
        if rows.is_empty() {
            SHARED.iter().for_each(|table| accounts.rest(table, Fate::Imported, "with the runs that use it"));
            OF_A_RUN.iter().for_each(|(table, _)| accounts.rest(table, Fate::LeftOut, "its run is not there"));
            return Ok(None);
        }
        accounts.count("execution_runs", Fate::Imported, "", rows.len() as u64);
        let positions = HashMap::from_iter(rows.iter().map(|row| row.text("run_id")).zip(0_usize..));
        let mut runs = Vec::from_iter(rows.iter().map(run));

        for (table, columns) in OF_A_RUN {
            if !self.old.has(table, "run_id") {
                continue;
            }
            let of_page = format!("WHERE run_id IN (SELECT run_id FROM execution_runs {page})");
            for row in self.old.rows_where(table, columns, of_page).await? {
                let Some(run) = positions.get(&row.text("run_id")).map(|position| &mut runs[*position]) else {
                    continue;
                };
                accounts.imported(table);
                match table {
                    "execution_run_contexts" => run.contexts.get_or_insert_default().push(self.context(&row)),
                    "execution_run_outputs" => run.outputs.get_or_insert_default().push(output(&row)),
                    "execution_context_capture" => run.contexts_state = capture(&row, &mut run.contexts),
                    _ => run.outputs_state = capture(&row, &mut run.outputs),
                }
            }
        }
        Ok(Some(runs))
    }

    fn context(&self, row: &Row) -> RunContext {
        let [texts, snapshots, contexts] = &self.shared;
        let (context, evidence) = (row.text("context_id").and_then(|id| contexts.get(&id)), row.json("evidence_json"));
        let [positive, negative] = ["positive", "negative"].map(|side| {
            let snapshot = context.and_then(|row| snapshots.get(&row.text(&format!("{side}_snapshot_id"))?));
            let [raw, effective, prepend, append] = ["raw", "effective", "prepend", "append"].map(|field| {
                let text = texts.get(&snapshot?.text(&format!("{field}_text_id"))?)?.text("text_value")?;
                Some(run_text(text, &evidence[side][field]))
            });
            RunPrompt { raw, effective, prepend, append }
        });
        RunContext { anchor: row.text("anchor_id").unwrap_or_default(), positive, negative, seed: None, setup: None }
    }
}

fn run_text(text: String, evidence: &Value) -> RunText {
    if evidence["provenance"] == "recorded" { RunText::recorded(text) } else { RunText::inferred(text) }
}

fn is_job_id(id: &str) -> bool {
    id.len() <= 128 && !id.contains(char::is_control)
}

fn run(row: &Row) -> NewRun {
    let outcome = match row.text("outcome").as_deref() {
        Some("observed") => Outcome::Unfinished,
        Some("succeeded") => Outcome::Succeeded,
        Some("failed") => Outcome::Failed,
        Some("interrupted") => Outcome::Interrupted,
        _ => Outcome::Unknown,
    };
    let reason = match row.text("reason").as_deref() {
        Some("missing_terminal") => Reason::MissingTerminal,
        Some("conflicting_terminal") => Reason::ConflictingTerminal,
        Some("evidence_limit") => Reason::EvidenceLimit,
        _ => Reason::InvalidEvidence,
    };
    NewRun {
        job_id: [row.filled("job_id"), row.filled("run_id")]
            .into_iter()
            .flatten()
            .find(|id| is_job_id(id))
            .unwrap_or("unknown".into()),
        started_at: row.integer("executor_started_at"),
        dequeued_at: row.integer("observed_dequeue_at"),
        finished_at: row.integer("terminal_event_at"),
        reason: (outcome == Outcome::Unknown).then_some(reason),
        outcome,
        diagnostics: Diagnostics {
            node_id: row.text("node_id"),
            node_type: row.text("node_type"),
            exception_type: row.text("exception_type"),
            omitted: row.count("diagnostics_omitted") > 0,
        },
        ..NewRun::default()
    }
}

fn output(row: &Row) -> NewOutput {
    let subfolder = row.text("subfolder").unwrap_or_default();
    let on_windows = row.text("path_style").as_deref() == Some("windows");
    NewOutput {
        node: row.text("output_node_id").unwrap_or_default(),
        ordinal: u32::try_from(row.count("image_ordinal")).unwrap_or_default(),
        subfolder: if on_windows { subfolder.replace('\\', "/") } else { subfolder },
        name: row.text("filename").unwrap_or_default(),
        transient: row.text("folder_type").as_deref() == Some("temp"),
        cached: false,
        content: None,
        fill: None,
    }
}

fn capture<T>(row: &Row, captured: &mut Option<Vec<T>>) -> Option<Capture> {
    let state = match row.text("state")?.as_str() {
        "complete" => Capture::Complete,
        "partial" => Capture::Partial,
        "ambiguous" => Capture::Ambiguous,
        "conflicting" => Capture::Conflicting,
        "unavailable" => Capture::Unavailable,
        _ => return None,
    };
    captured.get_or_insert_default();
    Some(state)
}
