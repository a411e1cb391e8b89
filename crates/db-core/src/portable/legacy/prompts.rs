//! Prompts, pairs and their tags.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::values::{Row, fit_name, trim};
use super::{Accounts, Fate, OldLibrary, OldRecords};
use crate::Result;
use crate::names::{MOST_TAGS, distinct};
use crate::portable::check::MOST_NOTE_CHARACTERS;
use crate::portable::{Details, Place, PortablePrompt, PortableVariant};
use crate::prompts::{check_text, prompt_digest};

const DETAILS: &str = "id text positive_prompt_id negative_prompt_id title category tags rating notes archived \
    run_count created_at updated_at last_used_at";
const NO_PROMPT: &str = "its prompt is not there";

/// The names of tags, by id.
pub(super) type Tags = HashMap<i64, String>;

/// The texts that other tables refer to.
#[derive(Default)]
pub(super) struct Texts {
    pub prompts: HashMap<i64, Arc<str>>,
    /// When each prompt was made, if that is known.
    pub times: HashMap<i64, i64>,
    /// The negative of each pair.
    pub negatives: HashMap<i64, Arc<str>>,
}

pub(super) async fn read_tags(
    old: &OldLibrary,
    OldRecords { portable, accounts, .. }: &mut OldRecords,
) -> Result<Tags> {
    let mut tags = Tags::default();
    for row in old.rows("tags", "id name").await? {
        let id = row.integer("id").unwrap_or_default();
        match fit_name(&row.text("name").unwrap_or_default(), &format!("tags {id}"), accounts) {
            Some(name) => {
                accounts.imported("tags");
                portable.tags.push(name.clone());
                tags.insert(id, name);
            }
            None => accounts.name("tags", id, Fate::LeftOut, "its name is blank"),
        }
    }
    let by_machine = |name: &&String| {
        ["prepend:", "append:", "__protected__", "auto-scanned"].iter().any(|start| name.starts_with(start))
    };
    let count = portable.tags.iter().filter(by_machine).count();
    portable.notices.extend((count > 0).then(|| {
        format!("Tags that the old program made for itself, such as `auto-scanned`, are now ordinary tags: {count}.")
    }));
    Ok(tags)
}

pub(super) async fn read(old: &OldLibrary, tags: &Tags, records: &mut OldRecords) -> Result<Texts> {
    let (accounts, mut texts) = (&mut records.accounts, Texts::default());
    let mut prompts: HashMap<i64, Details> = HashMap::default();
    let mut order = Vec::new();
    for row in old.rows("prompts", DETAILS).await? {
        let (id, text) = (row.integer("id").unwrap_or_default(), row.filled("text").unwrap_or_default());
        if check_text(&text).is_err() || prompts.contains_key(&id) {
            accounts.name("prompts", id, Fate::LeftOut, "its text is blank or over 256 KiB, or its id is taken");
            continue;
        }
        let place = format!("prompts {id}");
        let mut details = details(&row, &place, accounts);
        // Once the tables of tags are in use, this column is stale.
        if tags.is_empty() {
            details.tags = inline_tags(&row).iter().filter_map(|name| fit_name(name, &place, accounts)).collect();
        }
        order.push((details.created_at.unwrap_or(i64::MAX), id));
        texts.times.extend(details.created_at.map(|time| (id, time)));
        prompts.insert(id, details);
        texts.prompts.insert(id, text.into());
    }
    attach_tags(old, ["prompt_tags", "prompt_id tag_id", "prompt_id"], tags, &mut prompts, accounts).await?;

    let mut parents = HashSet::default();
    for table in ["prompt_library_state", "prompt_archive"] {
        for row in old.rows(table, "prompt_id title").await? {
            let id = row.integer("prompt_id").unwrap_or_default();
            let Some(details) = prompts.get_mut(&id) else {
                accounts.name(table, id, Fate::LeftOut, NO_PROMPT);
                continue;
            };
            details.title = details.title.take().or(row.filled("title"));
            details.archived |= table == "prompt_archive";
            parents.insert(id);
            accounts.imported(table);
        }
    }

    let (mut pairs, mut owners, mut negatives) = (HashMap::default(), Vec::new(), HashSet::default());
    for row in old.rows("prompt_pairs", DETAILS).await? {
        let (id, negative_id) = (row.integer("id").unwrap_or_default(), row.integer("negative_prompt_id"));
        let positive = row.integer("positive_prompt_id").filter(|id| prompts.contains_key(id));
        let negative = negative_id.map_or_else(|| Some("".into()), |id| texts.prompts.get(&id).cloned());
        let Some((positive, negative)) = positive.zip(negative) else {
            accounts.name("prompt_pairs", id, Fate::LeftOut, NO_PROMPT);
            continue;
        };
        pairs.insert(id, details(&row, &format!("prompt_pairs {id}"), accounts));
        texts.negatives.insert(id, negative);
        owners.push((positive, id));
        parents.insert(positive);
        negatives.extend(negative_id);
        accounts.imported("prompt_pairs");
    }
    attach_tags(old, ["prompt_pair_tags", "pair_id tag_id", "pair_id"], tags, &mut pairs, accounts).await?;

    // Stored hashes are often stale, so equal texts are found anew. They join the oldest.
    order.sort_unstable();
    let merged = &mut records.portable.prompts;
    let (mut by_digest, mut by_id) = (HashMap::default(), HashMap::default());
    for (_, id) in order {
        let (text, details) = (&texts.prompts[&id], prompts.remove(&id).unwrap_or_default());
        if negatives.contains(&id) && !parents.contains(&id) && !is_described(&details) {
            accounts.count("prompts", Fate::Imported, "as the negative of a pair", 1);
            continue;
        }
        let index = *by_digest.entry(prompt_digest(text)).or_insert(merged.len());
        by_id.insert(id, index);
        if let Some(PortablePrompt { details: oldest, .. }) = merged.get_mut(index) {
            join(oldest, details);
            accounts.name("prompts", id, Fate::Imported, "merged with an older one that differs only in case or space");
        } else {
            let place = Place::Record("prompts", id.unsigned_abs());
            merged.push(PortablePrompt { place, text: text.to_string(), details, variants: Vec::new() });
            accounts.imported("prompts");
        }
    }
    let mut variants = HashMap::default();
    for (positive, id) in owners {
        let (index, negative, details) = (by_id[&positive], &texts.negatives[&id], pairs.remove(&id));
        let known = &mut merged[index].variants;
        let position = *variants.entry((index, prompt_digest(negative))).or_insert(known.len());
        match known.get_mut(position) {
            Some(first) => join(&mut first.details, details.unwrap_or_default()),
            None => {
                known.push(PortableVariant { negative: negative.to_string(), details: details.unwrap_or_default() })
            }
        }
    }
    for PortablePrompt { place, details, variants, .. } in merged {
        for details in variants.iter_mut().map(|variant| &mut variant.details).chain([details]) {
            fit(details, *place, accounts);
        }
    }
    Ok(texts)
}

fn details(row: &Row, place: &str, accounts: &mut Accounts) -> Details {
    let rating = row.integer("rating").and_then(|rating| u8::try_from(rating).ok()).filter(|it| (1..=5).contains(it));
    if rating.is_none() && row.filled("rating").is_some_and(|rating| rating != "0") {
        accounts.remark(place, "its rating is not from 1 to 5, and is dropped");
    }
    Details {
        title: row.filled("title"),
        category: row.text("category").and_then(|name| fit_name(&name, place, accounts)),
        tags: Vec::new(),
        rating,
        notes: row.filled("notes"),
        archived: row.count("archived") > 0,
        uses: row.count("run_count"),
        created_at: row.time("created_at").or(row.time("updated_at")),
        edited_at: row.time("updated_at"),
        last_use_at: row.time("last_used_at"),
    }
}

/// A JSON list, or names between commas, which may be a JSON string.
fn inline_tags(row: &Row) -> Vec<String> {
    let split = |names: &str| names.split(',').map(|name| trim(name).to_owned()).collect();
    match row.json("tags") {
        Value::Array(names) => names.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        Value::String(names) => split(&names),
        _ => row
            .filled("tags")
            .filter(|it| it != "null" && !it.starts_with(['[', '{']))
            .map_or(Vec::new(), |it| split(&it)),
    }
}

async fn attach_tags(
    old: &OldLibrary,
    [table, columns, owner]: [&'static str; 3],
    tags: &Tags,
    owners: &mut HashMap<i64, Details>,
    accounts: &mut Accounts,
) -> Result<()> {
    for row in old.rows(table, columns).await? {
        let id = row.integer(owner).unwrap_or_default();
        match owners.get_mut(&id).zip(row.integer("tag_id").and_then(|tag| tags.get(&tag))) {
            Some((details, name)) => {
                details.tags.push(name.clone());
                accounts.imported(table);
            }
            None => accounts.name(table, id, Fate::LeftOut, "its tag, or what it tags, is not there"),
        }
    }
    Ok(())
}

/// Whether a person said something of it, which only a listed prompt can keep.
fn is_described(details: &Details) -> bool {
    details.rating.is_some() || details.notes.is_some() || details.category.is_some() || !details.tags.is_empty()
}

/// The old program's own rule for equal texts.
fn join(oldest: &mut Details, later: Details) {
    oldest.title = oldest.title.take().or(later.title);
    oldest.category = oldest.category.take().or(later.category);
    oldest.rating = oldest.rating.max(later.rating);
    oldest.tags.extend(later.tags);
    oldest.notes = match (oldest.notes.take(), later.notes) {
        (Some(first), Some(second)) if first != second => Some(format!("{first} | {second}")),
        (first, second) => first.or(second),
    };
    oldest.archived &= later.archived;
    oldest.uses = (oldest.uses + later.uses).min((1 << 53) - 1);
    oldest.edited_at = oldest.edited_at.max(later.edited_at);
    oldest.last_use_at = oldest.last_use_at.max(later.last_use_at);
}

fn fit(details: &mut Details, place: Place, accounts: &mut Accounts) {
    if let Some(title) = &mut details.title
        && let Some((end, _)) = title.char_indices().nth(MOST_NOTE_CHARACTERS)
    {
        title.truncate(end);
        accounts.remark(place, "its title is cut to 10,000 characters");
    }
    details.tags = distinct(&details.tags).into_iter().map(|(name, _)| name.to_owned()).collect();
    if details.tags.len() > MOST_TAGS {
        details.tags.truncate(MOST_TAGS);
        accounts.remark(place, "it keeps the first 500 of its tags");
    }
}
