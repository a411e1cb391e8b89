//! From a host's JSON to a run. Only named fields are taken, so `extra_data`, messages and inputs go no further.

use std::collections::HashSet;

use promptarium_db_core::history::{Capture, Diagnostics, NewOutput, NewRun, Outcome, Reason};
use promptarium_media::metadata::Generation;
use promptarium_media::metadata::json::{Document, Json};

use super::prompts::Prompts;

const MOST_MESSAGES: usize = 1024;
const LONGEST_ID: usize = 128;
const MOST_OUTPUTS: usize = 256;

/// A run as its host reported it, before any file has been looked at.
#[derive(Default)]
pub struct RunReport {
    /// What is recorded.
    pub run: NewRun,
    /// How each of its outputs was made, where that is certain.
    pub generations: Vec<Option<Generation>>,
}

/// Reads one entry of ComfyUI's history. Damage makes its parts unknown, and never fails.
///
/// An empty entry stands for one that was too large to read.
pub fn read_history_entry(job: &str, entry: &str) -> RunReport {
    let run = NewRun { job_id: stored_id(job), outcome: Outcome::Unknown, ..NewRun::default() };
    let Ok(document) = Document::parse(entry) else {
        let reason = if entry.is_empty() { Reason::EvidenceLimit } else { Reason::InvalidEvidence };
        return RunReport { run: NewRun { reason: Some(reason), ..run }, generations: Vec::new() };
    };
    let entry = document.root();
    let (mut run, cached) = with_status(run, job, entry);
    let reports = entry.get("outputs").filter(|outputs| is_object(*outputs));
    let is_cached = |node: &str| {
        // A node that another one expanded into is cached under the id of that one.
        let real = entry.get("meta").and_then(|meta| meta.get(node)?.get("real_node_id")?.string());
        cached.contains(node) || real.is_some_and(|real| cached.contains(&*real))
    };

    let mut generations = Vec::new();
    let prompts = entry.get("prompt").and_then(|item| Prompts::new(item, reports));
    if let Some(prompts) = &prompts {
        (run.contexts, run.saves) = prompts.contexts_and_saves(&cached);
        run.cached = !prompts.targets.is_empty() && prompts.targets.iter().all(|node| cached.contains(node));
    }
    let Some(reports) = reports else { return RunReport { run, generations } };
    let mut outputs = Vec::new();
    for (node, report) in reports.members() {
        let node = node.string().unwrap_or_default();
        let files: Vec<_> = report.members().flat_map(|(_, list)| list.items()).filter(is_output).collect();
        for (ordinal, file) in files.iter().enumerate() {
            let Some(output) = reference(*file).filter(|_| outputs.len() < MOST_OUTPUTS) else {
                run.outputs_state = Some(Capture::Partial);
                continue;
            };
            outputs.push(NewOutput {
                node: node.to_string(),
                ordinal: ordinal as u32,
                cached: is_cached(&node),
                ..output
            });
            generations.push(prompts.as_ref().and_then(|prompts| prompts.of_file(&node, ordinal, files.len())));
        }
    }
    // A file that was written twice holds only one of its pictures, and the report does not say which.
    let place = |index: usize| (&outputs[index].subfolder, &outputs[index].name, outputs[index].transient);
    let is_certain =
        |one| (0..outputs.len()).all(|other| place(one) != place(other) || generations[one] == generations[other]);
    let generations = (0..outputs.len()).map(|one| generations[one].clone().filter(|_| is_certain(one))).collect();
    RunReport { run: NewRun { outputs: Some(outputs), ..run }, generations }
}

/// Reads an item of the queue that is being run.
pub(super) fn read_running(job: &str, item: &str, dequeued_at: Option<i64>) -> RunReport {
    let document = Document::parse(item).ok();
    let prompts = document.as_ref().and_then(|document| Prompts::new(document.root(), None));
    let contexts = prompts.and_then(|prompts| prompts.contexts_and_saves(&HashSet::new()).0);
    RunReport {
        run: NewRun { job_id: stored_id(job), dequeued_at, contexts, ..NewRun::default() },
        ..RunReport::default()
    }
}

/// A job's id as the library takes it. A client may choose any id, and start times tell shortened ones apart.
pub(super) fn stored_id(job: &str) -> String {
    if job.is_empty() { "?".to_owned() } else { job.replace('\0', "?").chars().take(LONGEST_ID).collect() }
}

/// When the executor began a job, by its host's clock.
pub(super) fn started_at(job: &str, entry: Json<'_>) -> Option<i64> {
    timestamp(events(job, entry).find(|(name, _)| *name == "execution_start")?.1)
}

/// Adds the times and the outcome, and gives the nodes that were cached.
fn with_status(mut run: NewRun, job: &str, entry: Json<'_>) -> (NewRun, HashSet<String>) {
    run.started_at = started_at(job, entry);
    let (mut cached, mut endings) = (HashSet::new(), Vec::new());
    for (name, data) in events(job, entry) {
        match name {
            "execution_cached" => cached.extend(data.get("nodes").into_iter().flat_map(strings)),
            "execution_success" => endings.push((Outcome::Succeeded, data)),
            "execution_error" => endings.push((Outcome::Failed, data)),
            "execution_interrupted" => endings.push((Outcome::Interrupted, data)),
            _ => {}
        }
    }
    run.finished_at = endings.iter().filter_map(|(_, data)| timestamp(*data)).max();
    run.reason = match (messages(entry), endings.first()) {
        (Some(all), _) if all.items().nth(MOST_MESSAGES).is_some() => Some(Reason::EvidenceLimit),
        (Some(all), _) if !is_list(all) || all.items().any(|one| event(one).is_none()) => Some(Reason::InvalidEvidence),
        (_, None) => Some(Reason::MissingTerminal),
        (_, Some((first, _))) if endings.iter().any(|(other, _)| other != first) => Some(Reason::ConflictingTerminal),
        (_, Some(&(outcome, data))) => {
            let field = |name| data.get(name)?.scalar().map(String::from);
            run.outcome = outcome;
            run.diagnostics = Diagnostics {
                node_id: field("node_id"),
                node_type: field("node_type"),
                exception_type: field("exception_type"),
                omitted: false,
            };
            None
        }
    };
    (run, cached)
}

fn messages(entry: Json<'_>) -> Option<Json<'_>> {
    entry.get("status")?.get("messages")
}

/// The events that carry this job's id.
fn events<'a>(job: &str, entry: Json<'a>) -> impl Iterator<Item = (&'a str, Json<'a>)> {
    let all = messages(entry).into_iter().flat_map(Json::items).take(MOST_MESSAGES).filter_map(event);
    all.filter(move |(_, data)| data.get("prompt_id").and_then(Json::scalar).is_some_and(|id| id == job))
}

fn event(message: Json<'_>) -> Option<(&str, Json<'_>)> {
    let mut parts = message.items();
    let (name, data) = (parts.next()?, parts.next()?);
    (name.is_string() && is_object(data)).then(|| (name.raw(), data))
}

fn timestamp(data: Json<'_>) -> Option<i64> {
    let time = data.get("timestamp")?.raw().parse().ok()?;
    (time > 0 && jiff::Timestamp::from_millisecond(time).is_ok()).then_some(time)
}

/// Whether an item of a node's report names a file that the run wrote, as opposed to one that it loaded.
fn is_output(item: &Json<'_>) -> bool {
    item.get("filename").is_some() && item.get("type").is_none_or(|folder| folder.raw() != "input")
}

/// A file's place, unless that could lie outside the host's folder on any system.
fn reference(file: Json<'_>) -> Option<NewOutput> {
    let text = |name| file.get(name).filter(|value| !value.is_null()).map_or(Some("".into()), Json::string);
    let (name, subfolder) = (text("filename")?.into_owned(), text("subfolder")?.replace('\\', "/"));
    let transient = match &*text("type")? {
        "output" | "" => false,
        "temp" => true,
        _ => return None,
    };
    let is_plain = |part: &str| {
        let has_drive = matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        !matches!(part, "" | "." | "..") && !has_drive && !part.contains(['/', '\\', '\0'])
    };
    let is_inside = is_plain(&name) && (subfolder.is_empty() || subfolder.split('/').all(is_plain));
    is_inside.then(|| NewOutput { subfolder, name, transient, ..NewOutput::default() })
}

pub(super) fn strings(list: Json<'_>) -> impl Iterator<Item = String> {
    list.items().filter_map(|item| item.scalar().map(String::from))
}

pub(super) fn is_object(value: Json<'_>) -> bool {
    !value.is_string() && value.raw().starts_with('{')
}

fn is_list(value: Json<'_>) -> bool {
    !value.is_string() && value.raw().starts_with('[')
}
