use std::process::ExitCode;

use anyhow::Result;
use indicatif::DecimalBytes;
use promptarium_db_core::{Check, CheckState};
use promptarium_jobs::registry::JobState;
use promptarium_jobs::{self as jobs, Engine, HealthReport, Stats, registry};

use super::switching::with_way_out;
use crate::output::{Output, note, one_line};
use crate::progress::follow;

pub async fn check(engine: &Engine, repair: bool, output: &mut Output) -> Result<ExitCode> {
    if !repair {
        let report = engine.check_health().await?;
        output.record(&report, || format!("{}\n{}", table(&report), report.summary))?;
        if report.checks.iter().any(|check| check.repairable && check.shows_damage()) {
            output.flush()?;
            note("hint: `promptarium check --repair` mends what can be derived again");
        }
        return Ok(if report.damaged { ExitCode::FAILURE } else { ExitCode::SUCCESS });
    }

    let started = engine.start_repair().await.map_err(|error| match error {
        // The database is too damaged to record a job.
        jobs::Error::Jobs(registry::Error::Store(_)) => with_way_out(error, engine.library().folder()),
        _ => error.into(),
    });
    let ended = follow(engine, started?).await?;
    if let Some(report) = engine.last_health().await?.filter(|report| report.checked_at >= ended.queued_at) {
        output.record(&report, || table(&report))?;
        output.flush()?;
    }
    note(&ended.status_line);
    Ok(if ended.state == JobState::Finished { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn table(report: &HealthReport) -> String {
    report.checks.iter().flat_map(lines).map(|line| one_line(&line) + "\n").collect()
}

fn lines(check: &Check) -> Vec<String> {
    let state = match check.state {
        CheckState::Passed => "passed",
        CheckState::Issues if check.is_damage => "DAMAGED",
        CheckState::Issues => "issues",
        CheckState::Unavailable => "unavailable",
        CheckState::Failed => "FAILED",
    };
    let more = if check.capped { " or more" } else { "" };
    let findings = check.findings.iter().map(|finding| format!("{finding}{more}"));
    let examples = check.examples.iter().map(|example| format!("  {example}"));
    let details = findings.chain(examples).chain(check.advice.clone()).map(|line| format!("{:15}{line}", ""));
    [format!("{state:13}{}", check.title)].into_iter().chain(details).collect()
}

pub async fn stats(engine: &Engine, output: &mut Output) -> Result<()> {
    let stats = engine.stats().await?;
    Ok(output.record(&stats, || figures(&stats))?)
}

fn figures(Stats { counts: n, average_rating, categories, sizes, location }: &Stats) -> String {
    let size = |bytes: Option<u64>| bytes.map_or("unknown".into(), |bytes| DecimalBytes(bytes).to_string());
    let rating = |rating: Option<f64>| rating.map_or("-".into(), |rating| format!("{rating:.1}"));
    let kinds = format!("pictures {}, videos {}, sounds {}", n.pictures, n.videos, n.audio);
    let rows = [
        ("Library", one_line(&location.folder)),
        ("", location.explanation.into()),
        ("Sources", n.sources.to_string()),
        ("Images", format!("{} in {} ({kinds})", n.images, DecimalBytes(n.bytes))),
        ("Not listed", format!("{} missing, {} replaced", n.missing, n.replaced)),
        ("Trash", format!("{} in {}", n.trashed, DecimalBytes(n.trash_bytes))),
        ("To review", n.awaiting_review.to_string()),
        ("Prompts", format!("{} (variants {}, mean rating {})", n.prompts, n.variants, rating(*average_rating))),
        ("Marked", format!("{} (rated {}, favourites {}, notes {})", n.marked, n.rated, n.favorites, n.notes)),
        ("Tags", n.tags.to_string()),
        ("Collections", n.collections.to_string()),
        ("Runs", n.runs.to_string()),
        ("Saved views", n.views.to_string()),
        ("Database", size(sizes.database)),
        ("Previews", size(sizes.previews)),
        ("Backups", size(sizes.backups)),
    ];
    let mut lines = Vec::from_iter(rows.iter().map(|(label, value)| format!("{label:13}{value}")));
    if categories.iter().any(|category| category.name.is_some()) {
        lines.push("\nPrompts     Uses   Images  Rating  Category".into());
        lines.extend(categories.iter().map(|row| {
            let name = row.name.as_deref().map_or("(none)".into(), one_line);
            format!("{:7}{:9}{:9}{:>8}  {name}", row.prompts, row.uses, row.images, rating(row.average_rating))
        }));
    }
    lines.join("\n")
}
