use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use promptarium_jobs::{FileRecord, inspect};
use promptarium_media::metadata::{Lora, PromptText, Status};

use crate::failure;
use crate::output::{Output, one_line};

/// A file that cannot be read fails the command, but not the files after it.
pub fn run(files: &[PathBuf], output: &mut Output) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for file in files {
        match inspect(file) {
            Ok(record) => output.record(&record, || describe(&record))?,
            Err(cause) => {
                output.flush()?;
                status = failure::report(&anyhow!("cannot read `{}`: {cause}", file.display()));
            }
        }
    }
    Ok(status)
}

fn describe(FileRecord { path, width, height, generation }: &FileRecord) -> String {
    let lora = |lora: &Lora| lora.strength.map_or(lora.name.clone(), |strength| format!("{} ({strength})", lora.name));
    let passes = generation.passes.iter().map(|pass| pass.class.as_str()).collect::<Vec<_>>();
    let mut rows = vec![
        ("size", width.zip(*height).map(|(width, height)| format!("{width} x {height}"))),
        ("generator", generation.generator.clone()),
        ("positive", Some(prompt(&generation.positive))),
        ("negative", Some(prompt(&generation.negative))),
        ("model", generation.model.clone()),
    ];
    rows.extend(generation.loras.iter().map(|applied| ("lora", Some(lora(applied)))));
    rows.extend([
        ("seed", generation.seed.map(|seed| seed.to_string())),
        ("steps", generation.steps.map(|steps| steps.to_string())),
        ("cfg", generation.cfg.map(|cfg| cfg.to_string())),
        ("sampler", generation.sampler.clone()),
        ("scheduler", generation.scheduler.clone()),
        ("passes", (passes.len() > 1).then(|| passes.join(", "))),
    ]);
    rows.extend(generation.warnings.iter().map(|warning| ("warning", Some(warning.clone()))));

    let line = |(label, value): (&str, Option<String>)| {
        Some(format!("\n  {label:<10} {}", value?.replace('\n', "\n             ")))
    };
    one_line(path) + &rows.into_iter().filter_map(line).collect::<String>()
}

/// A prompt's text, or in brackets why there is none.
pub fn prompt(prompt: &PromptText) -> String {
    match (prompt.status, prompt.text.as_deref(), &prompt.template) {
        (_, Some(""), _) => "[empty]".into(),
        (_, Some(text), _) => text.into(),
        (Status::Absent, ..) => "[none]".into(),
        (Status::Ambiguous, ..) => format!("[one of] {}", prompt.candidates.join("\n[or] ")),
        (_, _, Some(template)) => format!("[template] {template}"),
        _ => "[unknown]".into(),
    }
}
