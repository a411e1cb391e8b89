//! Merging prompts and their variants.

use foldhash::{HashMap, HashSet};
use sqlx::SqliteConnection;

use super::{NameIds, excerpt, rules};
use crate::Result;
use crate::ids::Digest;
use crate::names::NameKind;
use crate::portable::records::Owner;
use crate::portable::report::Outcome;
use crate::portable::{Details, ImportReport, Place, PortablePrompt, RecordKind, Sample};
use crate::prompts::{Aliases, find_or_create, prompt_digest};
use crate::sql::{map_rows, with_values};

const SAMPLES: usize = 3;

/// A positive's digest and, for a variant, its negative's.
type Key = (Digest, Option<Digest>);

/// A prompt or a variant of the input.
struct Row<'a> {
    key: Key,
    prompt: &'a PortablePrompt,
    negative: Option<&'a str>,
    details: &'a Details,
}

pub(super) async fn merge(
    connection: &mut SqliteConnection,
    prompts: &[PortablePrompt],
    now: i64,
    report: &mut ImportReport,
) -> Result<()> {
    let (mut parents, mut variants) = (Vec::new(), Vec::new());
    let negatives = prompts.iter().flat_map(|prompt| &prompt.variants).map(|variant| &variant.negative);
    let texts = Vec::from_iter(prompts.iter().map(|prompt| &prompt.text).chain(negatives));
    let aliases = Aliases::of(connection, || texts.iter().map(|text| prompt_digest(text)).collect()).await?;
    for prompt in prompts {
        let positive = aliases.digest(&prompt.text);
        parents.push(Row { key: (positive, None), prompt, negative: None, details: &prompt.details });
        variants.extend(prompt.variants.iter().map(|variant| Row {
            key: (positive, Some(aliases.digest(&variant.negative))),
            prompt,
            negative: Some(&variant.negative),
            details: &variant.details,
        }));
    }
    merge_rows(connection, Owner::Prompt, &parents, now, report).await?;
    merge_rows(connection, Owner::Pair, &variants, now, report).await
}

async fn merge_rows(
    connection: &mut SqliteConnection,
    owner: Owner,
    rows: &[Row<'_>],
    now: i64,
    report: &mut ImportReport,
) -> Result<()> {
    let kind = if owner == Owner::Prompt { RecordKind::Prompts } else { RecordKind::Variants };
    let mut known = read(connection, owner, rows).await?;
    let (mut changed, mut listed) = (Vec::new(), HashSet::default());
    for row in rows {
        let before = known.get(&row.key).cloned();
        let details = known.entry(row.key).or_default();
        rules::join_details(details, row.details).iter().for_each(|clash| report.clash(row.place(), clash));
        if owner == Owner::Pair {
            details.last_use_at = None;
        }
        let outcome = Outcome::of(before.is_some(), before.as_ref() != Some(details));
        report.count(kind, outcome);
        if outcome == Outcome::Added && owner == Owner::Prompt && report.samples.len() < SAMPLES {
            report.samples.push(sample(row.prompt));
        }
        if outcome != Outcome::Unchanged {
            if row.details.created_at.is_none() {
                details.edited_at = details.edited_at.max(Some(now));
            }
            details.created_at.get_or_insert(now);
            changed.extend(listed.insert(row.key).then_some(row));
        }
    }

    let wanted = changed.iter().map(|row| (&*row.prompt.text, row.negative, known[&row.key].created_at.unwrap_or(now)));
    let ids = find_or_create(connection, &Vec::from_iter(wanted)).await?;
    let ids = ids.into_iter().map(|(prompt, pair)| pair.map_or(prompt.0, |pair| pair.0));
    write(connection, owner, &Vec::from_iter(ids.zip(changed.iter().map(|row| &known[&row.key])))).await
}

impl Row<'_> {
    fn place(&self) -> String {
        match (self.prompt.place, self.negative) {
            (place @ Place::Record(..), Some(negative)) => format!("{place}, variant `{}`", excerpt(negative)),
            (place, _) => place.to_string(),
        }
    }
}

fn sample(prompt: &PortablePrompt) -> Sample {
    let negative = prompt.variants.first().map(|variant| excerpt(&variant.negative));
    Sample { title: prompt.details.title.as_deref().map(excerpt), text: excerpt(&prompt.text), negative }
}

/// What the library has of these rows. A text that has served only as a negative is not yet a prompt to a person.
async fn read(connection: &mut SqliteConnection, owner: Owner, rows: &[Row<'_>]) -> Result<HashMap<Key, Details>> {
    let head = format!("SELECT column1, column2, {} FROM (", owner.columns());
    let tail = match owner {
        Owner::Prompt => ") CROSS JOIN prompts o ON o.digest = column1 AND +o.is_parent",
        Owner::Pair => {
            ") CROSS JOIN prompts p ON p.digest = column1 CROSS JOIN prompts n ON n.digest = column2
             CROSS JOIN pairs o ON o.positive_id = p.id AND o.negative_id = n.id"
        }
    };
    let found = with_values(connection, [&head, "(?,?)", tail], rows, |statement, Row { key, .. }| {
        statement.bind(&key.0[..]).bind(key.1.as_ref().map(|digest| &digest[..]))
    })
    .await?;
    let digest = |bytes: &[u8]| Digest::try_from(bytes).unwrap_or_default();
    let found =
        map_rows(&found, |row| Ok(((digest(row.take()?), row.take::<Option<_>>()?.map(digest)), Details::take(row)?)))?;
    Ok(found.into_iter().collect())
}

pub(crate) async fn write(connection: &mut SqliteConnection, owner: Owner, records: &[(i64, &Details)]) -> Result<()> {
    let all = || records.iter().map(|(_, details)| details);
    let categories = all().filter_map(|details| details.category.as_ref()).collect();
    let categories = NameIds::register(connection, NameKind::Category, categories).await?;
    let tags = NameIds::register(connection, NameKind::Tag, all().flat_map(|details| &details.tags).collect()).await?;

    let noun = owner.noun();
    let last_use = if owner == Owner::Prompt { ", last_use_at = coalesce(column9, last_use_at)" } else { "" };
    let head = format!(
        "UPDATE {noun}s SET title = column2, category_id = column3, rating = column4, notes = column5,
             archived = column6, uses = max(uses, column7), edited_at = column8 {last_use} FROM ("
    );
    let tail = format!(") WHERE {noun}s.id = column1");
    with_values(connection, [&head, "(?,?,?,?,?,?,?,?,?)", &tail], records, |statement, (id, details)| {
        let category = details.category.as_ref().and_then(|name| categories.of(name));
        let statement =
            statement.bind(id).bind(&details.title).bind(category).bind(details.rating).bind(&details.notes);
        statement
            .bind(details.archived)
            .bind(details.uses.cast_signed())
            .bind(details.edited_at)
            .bind(details.last_use_at)
    })
    .await?;

    let links = records.iter().flat_map(|(id, details)| details.tags.iter().map(|name| (*id, tags.of(name))));
    let head = format!("INSERT OR IGNORE INTO {noun}_tags ({noun}_id, tag_id)");
    with_values(connection, [&head, "(?,?)", ""], &Vec::from_iter(links), |statement, (id, tag)| {
        statement.bind(id).bind(tag)
    })
    .await
    .map(drop)
}
