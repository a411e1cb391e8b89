//! Finding rows that no longer match the digest that they are filed under.
//!
//! Values are read as bytes, because a damaged one may not be UTF-8.

use std::collections::BTreeMap;

use serde_json::json;
use sqlx::SqliteConnection;

use super::each_row;
use crate::Result;
use crate::ids::{Digest, digest};
use crate::prompts::Aliases;

#[derive(Default)]
pub(super) struct Texts {
    pub damaged: Vec<i64>,
    /// Of the damaged, those that their prompt's digest vouches for, with the digest that they should have.
    pub vouched: Vec<(i64, Digest)>,
    /// Prompts that differ from a sound text of theirs, with the digest that they should have.
    pub misfiled_prompts: BTreeMap<i64, Digest>,
}

pub(super) async fn texts(connection: &mut SqliteConnection) -> Result<Texts> {
    let (mut found, aliases) = (Texts::default(), Aliases::all(connection).await?);
    let select = "SELECT t.id, t.digest, t.text, t.prompt_id, p.digest
        FROM texts t LEFT JOIN prompts p ON p.id = t.prompt_id WHERE t.id > ?";
    each_row(connection, select, |id, row| {
        let (stored, text): (&[u8], &[u8]) = (row.take()?, row.take()?);
        let (prompt, filed): (Option<i64>, Option<&[u8]>) = (row.take()?, row.take()?);
        // A spelling that an import brought has a negative id.
        let own = if id < 0 { digest(&[b"spelling", text]) } else { digest(&[&[u8::from(prompt.is_some())], text]) };
        let of_prompt = aliases.digest(&String::from_utf8_lossy(text));
        let fits = filed.map(|filed| filed == of_prompt);
        if own != stored {
            found.damaged.push(id);
            found.vouched.extend((fits == Some(true)).then_some((id, own)));
        } else if let (Some(prompt), Some(false)) = (prompt, fits) {
            found.misfiled_prompts.insert(prompt, of_prompt);
        }
        Ok(())
    })
    .await?;
    Ok(found)
}

pub(super) async fn run_texts(connection: &mut SqliteConnection) -> Result<Vec<i64>> {
    let mut damaged = Vec::new();
    each_row(connection, "SELECT id, digest, text FROM run_texts WHERE id > ?", |id, row| {
        let (stored, text): (&[u8], &[u8]) = (row.take()?, row.take()?);
        damaged.extend((digest(&[text]) != stored).then_some(id));
        Ok(())
    })
    .await?;
    Ok(damaged)
}

/// It spells out what `ingest::setups` hashes, so that the stored LoRAs need not be parsed.
pub(super) async fn setups(connection: &mut SqliteConnection) -> Result<Vec<i64>> {
    let mut damaged = Vec::new();
    let select = "SELECT id, digest, generator, model, sampler, scheduler, steps, cfg, loras, node_types, details
        FROM setups WHERE id > ?";
    each_row(connection, select, |id, row| {
        let stored: &[u8] = row.take()?;
        let mut name = || row.take::<Option<&[u8]>>().map(|name| json!(name.map(String::from_utf8_lossy)));
        let names = format!("{},{},{},{}", name()?, name()?, name()?, name()?);
        let (steps, cfg): (Option<i64>, Option<f64>) = (row.take()?, row.take()?);
        let (loras, nodes, details): (&[u8], &[u8], &[u8]) = (row.take()?, row.take()?, row.take()?);
        let fits = |cfg: Option<f64>| {
            let settings = format!("[{names},{},{},{}]", json!(steps), json!(cfg), String::from_utf8_lossy(loras));
            digest(&[settings.as_bytes(), nodes, details]) == stored
        };
        // SQLite drops the sign of a zero.
        let is_sound = fits(cfg) || (cfg == Some(0.0) && fits(Some(-0.0)));
        damaged.extend((!is_sound).then_some(id));
        Ok(())
    })
    .await?;
    Ok(damaged)
}
