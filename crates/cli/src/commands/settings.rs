use anyhow::Result;
use clap::Subcommand;
use promptarium_jobs::{Engine, SETTINGS_FILE};

use crate::failure::hinted;
use crate::output::{Output, note};

#[derive(Debug, Subcommand)]
pub enum SettingsAction {
    /// Change one setting; a running server takes it up
    Set {
        /// Such as previews.quality
        key: String,
        /// The value, without TOML's quotes
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

pub async fn run(engine: &Engine, action: Option<SettingsAction>, output: &mut Output) -> Result<()> {
    let (state, only) = match action {
        Some(SettingsAction::Set { key, value }) => (engine.set_setting(&key, &value).await?, Some(key)),
        None => (engine.reload_settings().await?, None),
    };
    if let Some(problem) = state.problem {
        let path = engine.library().folder().join(SETTINGS_FILE);
        return Err(hinted(problem, format!("correct `{}`, or delete it for the defaults", path.display())));
    }
    for key in &state.unknown_keys {
        note(&format!("warning: `{key}` in {SETTINGS_FILE} is not a setting, and has no effect"));
    }
    Ok(output.record(&state, || {
        let shown =
            state.settings.entries().into_iter().filter(|(key, _)| only.as_ref().is_none_or(|only| only == key));
        let line = |(key, value): (_, serde_json::Value)| match value {
            serde_json::Value::Null => format!("{key} = \"\""),
            _ => format!("{key} = {value}"),
        };
        Vec::from_iter(shown.map(line)).join("\n")
    })?)
}

pub async fn diagnostics(engine: &Engine, output: &mut Output) -> Result<()> {
    let facts = engine.diagnostics(env!("CARGO_PKG_VERSION")).await?;
    let [ffmpeg, jxl] = [&facts.ffmpeg, &facts.jxl_encoder].map(|found| found.as_deref().unwrap_or("not found"));
    Ok(output.record(&facts, || {
        format!(
            "Promptarium {} on {}\nSQLite {}\nThreads: {} of {}\nffmpeg: {ffmpeg}\nJPEG XL encoder: {jxl}",
            facts.version, facts.platform, facts.sqlite, facts.threads, facts.cores
        )
    })?)
}
