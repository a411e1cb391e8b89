use anyhow::Result;
use promptarium_jobs::Engine;
use promptarium_jobs::registry::{JobId, JobReport, JobSummary};

use super::local_time;
use crate::output::{Output, one_line};

pub async fn run(engine: &Engine, id: Option<i64>, output: &mut Output) -> Result<()> {
    if let Some(id) = id {
        let report = engine.jobs().report(JobId(id)).await?;
        return Ok(output.record(&report, || describe(&report))?);
    }
    for job in engine.jobs().list().await? {
        output.record(&job, || headline(&job))?;
    }
    Ok(())
}

fn headline(job: &JobSummary) -> String {
    let state = format!("{:?}", job.state).to_lowercase();
    format!("{:>3}  {}  {state:<11}  {}: {}", job.id.0, local_time(job.queued_at), job.title, job.status_line)
}

fn describe(report: &JobReport) -> String {
    let mut lines = vec![headline(&report.summary)];
    for (name, group) in report.groups.iter().filter(|(_, group)| group.count > 0) {
        lines.push(format!("{}: {}", name.replace('_', " "), group.count));
        lines.extend(group.rows.iter().map(|row| format!("  {}: {}", one_line(&row.path), row.detail)));
    }
    lines.extend(report.log.iter().map(|line| format!("{}  {}", local_time(line.at), line.text)));
    lines.join("\n")
}
