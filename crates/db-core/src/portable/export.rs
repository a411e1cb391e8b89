//! Writing the export: one record a line, in an order that depends only on what the records say.

use std::io::{self, Write};

use foldhash::HashMap;
use serde::Serialize;
use sqlx::SqliteConnection;

use super::records::{self, Owner, SourcePaths};
use super::{
    Details, EXPORT_KIND, EXPORT_VERSION, Place, PortableDecision, PortableMarks, PortablePrompt, PortableVariant, Seed,
};
use crate::error::DatabaseResult;
use crate::images::{json, prompt_text, setup};
use crate::names::NameKind;
use crate::sql::{Columns, assembled, json_list, map_rows};
use crate::{Error, Library, Result, Sha256};

/// How many records are in memory at a time.
const BATCH: usize = 500;
/// Contents `c` in the order of their hashes, after that of `?1`, along the index.
const NEXT_CONTENTS: &str = "substr(c.sha256, 1, 6) >= substr(?1, 1, 6) AND c.sha256 > ?1
    ORDER BY substr(c.sha256, 1, 6), c.sha256";

impl Library {
    /// Writes all that a person made as JSON, from one snapshot. Equal libraries give equal bytes.
    ///
    /// The snapshot is held until the last byte is written, so `out` should be a buffered file and not a slow peer.
    pub async fn export(&self, out: impl Write) -> Result<()> {
        let mut snapshot = self.readers().begin().await.db()?;
        let mut lists = Lists { out, is_empty: true };
        lists.write(&format!("{{\"kind\":\"{EXPORT_KIND}\",\"version\":{EXPORT_VERSION}"))?;
        for kind in [NameKind::Tag, NameKind::Category, NameKind::Collection] {
            let rows = assembled(format!("SELECT name FROM {} ORDER BY key", kind.table())).fetch_all(&mut *snapshot);
            lists.whole(kind.table(), &map_rows(&rows.await.db()?, |row| row.take::<String>())?)?;
        }
        let sources = SourcePaths::read(&mut snapshot).await?;
        lists.whole("views", &records::views(&mut snapshot, &sources).await?)?;

        if let merges @ [_, ..] = &crate::prompts::Aliases::groups(&mut snapshot).await?[..] {
            lists.whole("merges", merges)?;
        }

        let mut after = Vec::new();
        lists.open("prompts")?;
        while lists.extend(&prompts(&mut snapshot, &mut after).await?)? {}
        lists.close()?;

        after.clear();
        lists.open("marks")?;
        while let batch @ [.., last] = &marks(&mut snapshot, &after).await?[..] {
            lists.extend(&Vec::from_iter(batch.iter().filter(|marks| !marks.is_empty())))?;
            after = last.sha256.0.into();
        }
        lists.close()?;

        after.clear();
        lists.open("decisions")?;
        while let batch @ [.., last] = &decisions(&mut snapshot, &after).await?[..] {
            lists.extend(batch)?;
            after = last.sha256.0.into();
        }
        lists.close()?;
        lists.write("}\n")?;
        lists.out.flush().map_err(Error::NotWritten)
    }
}

/// The lists of a JSON object, as they are written.
struct Lists<W> {
    out: W,
    is_empty: bool,
}

impl<W: Write> Lists<W> {
    fn write(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).map_err(Error::NotWritten)
    }

    fn open(&mut self, name: &str) -> Result<()> {
        self.is_empty = true;
        self.write(&format!(",\n\"{name}\":["))
    }

    /// Says whether there were any.
    fn extend(&mut self, records: &[impl Serialize]) -> Result<bool> {
        for record in records {
            let separator = if std::mem::take(&mut self.is_empty) { "\n" } else { ",\n" };
            self.write(separator)?;
            serde_json::to_writer(&mut self.out, record).map_err(|error| Error::NotWritten(io::Error::from(error)))?;
        }
        Ok(!records.is_empty())
    }

    fn close(&mut self) -> Result<()> {
        self.write(if self.is_empty { "]" } else { "\n]" })
    }

    fn whole(&mut self, name: &str, records: &[impl Serialize]) -> Result<()> {
        self.open(name)?;
        self.extend(records)?;
        self.close()
    }
}

/// The next parents by digest, which `after` then stands behind.
async fn prompts(connection: &mut SqliteConnection, after: &mut Vec<u8>) -> Result<Vec<PortablePrompt>> {
    let spelling = |prompt: &str| format!("(SELECT text FROM texts WHERE prompt_id = {prompt} ORDER BY id LIMIT 1)");
    let sql = format!(
        "SELECT o.digest, o.id, {}, {} FROM prompts o WHERE o.digest > ? AND +o.is_parent ORDER BY o.digest LIMIT {BATCH}",
        spelling("o.id"),
        Owner::Prompt.columns()
    );
    let rows = assembled(sql).bind(&*after).fetch_all(&mut *connection).await.db()?;
    let (mut prompts, mut positions) = (Vec::new(), HashMap::<i64, usize>::default());
    for mut row in rows.iter().map(Columns::of) {
        *after = row.take()?;
        positions.insert(row.take()?, prompts.len());
        let (text, details) = (row.take::<&str>()?.trim().into(), Details::take(&mut row)?);
        prompts.push(PortablePrompt { place: Place::default(), text, details, variants: Vec::new() });
    }

    let sql = format!(
        "SELECT o.positive_id, {}, {} FROM json_each(?) wanted CROSS JOIN pairs o ON o.positive_id = wanted.value
         CROSS JOIN prompts n ON n.id = o.negative_id ORDER BY n.digest",
        spelling("n.id"),
        Owner::Pair.columns()
    );
    let rows = assembled(sql).bind(json_list(positions.keys().copied())).fetch_all(connection).await.db()?;
    for mut row in rows.iter().map(Columns::of) {
        let (position, negative) = (positions[&row.take()?], row.take::<&str>()?.trim().into());
        prompts[position].variants.push(PortableVariant { negative, details: Details::take(&mut row)? });
    }
    Ok(prompts)
}

async fn marks(connection: &mut SqliteConnection, after: &[u8]) -> Result<Vec<PortableMarks>> {
    let sql = format!(
        "SELECT {} FROM contents c CROSS JOIN marks m ON m.content_id = c.id WHERE {NEXT_CONTENTS} LIMIT {BATCH}",
        PortableMarks::COLUMNS
    );
    map_rows(&assembled(sql).bind(at_least_a_byte(after)).fetch_all(connection).await.db()?, PortableMarks::take)
}

async fn decisions(connection: &mut SqliteConnection, after: &[u8]) -> Result<Vec<PortableDecision>> {
    let sql = format!(
        "SELECT d.decided_at, d.choice, d.reader_version, c.sha256, c.size,
             positive.text, positive.prompt_id, negative.text, negative.prompt_id, v.seed, coalesce(v.pass_seeds, '[]'),
             u.generator, u.model, u.sampler, u.scheduler, u.steps, u.cfg, u.loras, u.node_types, u.details
         FROM contents c CROSS JOIN verdicts v ON v.content_id = c.id AND v.stands
         CROSS JOIN decisions d ON d.id = v.decision_id CROSS JOIN setups u ON u.id = v.setup_id
         LEFT JOIN texts positive ON positive.id = v.positive_id LEFT JOIN texts negative ON negative.id = v.negative_id
         WHERE {NEXT_CONTENTS} LIMIT {BATCH}"
    );
    map_rows(&assembled(sql).bind(at_least_a_byte(after)).fetch_all(connection).await.db()?, |row| {
        Ok(PortableDecision {
            decided_at: row.take()?,
            choice: row.take()?,
            reader_version: row.take()?,
            sha256: Sha256::from_column(row.take()?)?,
            size: row.take()?,
            positive: prompt_text(row)?,
            negative: prompt_text(row)?,
            seed: row.take::<Option<i64>>()?.map(|bits| Seed(bits.cast_unsigned())),
            pass_seeds: json::<Vec<u64>>(row)?.into_iter().map(Seed).collect(),
            setup: setup(row)?,
        })
    })
}

/// SQLite's `substr` of an empty blob is null. One zero byte also comes before every hash.
fn at_least_a_byte(after: &[u8]) -> &[u8] {
    if after.is_empty() { &[0] } else { after }
}
