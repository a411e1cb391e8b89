//! Lists by substring and offset, for callers that have no search language. They see only active parents' own details.

use super::ListedPrompt;
use super::listing::previews;
use crate::error::DatabaseResult;
use crate::images::json;
use crate::names::{NameKind, distinct, name_key};
use crate::search::fields::texts_containing;
use crate::search::filter::{Argument, Filter, Selected};
use crate::sql::{Columns, assembled};
use crate::{Error, ImageId, Library, PromptId, Result};

const MOST_CHARACTERS: usize = 8192;
const ACTIVE: &str = "p.is_parent AND NOT p.archived";

/// Which prompts are wanted. No character has a special meaning, case is ignored, and an empty field asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiteralPrompts {
    /// A part of the positive.
    pub text: String,
    /// A category's whole name.
    pub category: String,
    /// Tags, as `tag_rule` reads them.
    pub tags: Vec<String>,
    /// What is asked of its tags.
    pub tag_rule: TagRule,
    /// Above 0, the unrated are left out.
    pub min_rating: u8,
    /// A folder that holds one of its images, at any depth: within a source, or in full.
    pub folder: String,
}

/// What a [`LiteralPrompts`] asks of a prompt's tags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TagRule {
    /// It has every one.
    #[default]
    All,
    /// It has at least one.
    Any,
    /// Each is a part of one of its tags.
    Parts,
    /// It has no tag at all.
    Untagged,
}

/// Which listed images are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiteralImages {
    /// Those whose positive holds this text, which may be empty.
    WithText(String),
    /// Those of a prompt.
    Of(PromptId),
    /// The pictures and videos below a folder, within a source or in full. An empty one is everywhere.
    Below(String),
}

/// Some ids of a list, newest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice<Id> {
    /// The ids.
    pub ids: Vec<Id>,
    /// The length of the whole list.
    pub total: u64,
}

/// Counts of the whole library.
#[derive(Clone, Debug, PartialEq)]
pub struct Census {
    /// Parents that are not archived.
    pub prompts: u64,
    /// The mean rating of those that have one.
    pub average_rating: Option<f64>,
    /// Listed images.
    pub images: u64,
    /// Those whose positive is a parent.
    pub images_with_prompts: u64,
}

impl Library {
    /// Up to `limit` matching prompts, after the first `skip`.
    pub async fn literal_prompts(&self, wanted: &LiteralPrompts, skip: u64, limit: u64) -> Result<Slice<PromptId>> {
        let mut rows = Filter::new(&format!("prompts p WHERE {ACTIVE}"));
        for condition in wanted.conditions()? {
            rows = rows.followed_by(condition.within(" AND ", ""));
        }
        self.slice(rows, "p.created_at DESC, p.id DESC", skip, limit).await
    }

    /// Up to `limit` matching images, after the first `skip`.
    pub async fn literal_images(&self, wanted: &LiteralImages, skip: u64, limit: u64) -> Result<Slice<ImageId>> {
        let of_parents =
            "i.positive_id IN (SELECT t.id FROM prompts p CROSS JOIN texts t ON t.prompt_id = p.id WHERE is_parent";
        let condition = match wanted {
            LiteralImages::WithText(text) if text.is_empty() => Filter::new(&format!("+{of_parents})")),
            LiteralImages::WithText(text) => holding(text)?.within(&format!("{of_parents} AND +t.id IN ("), "))"),
            LiteralImages::Of(id) => {
                Filter { sql: format!("{of_parents} AND p.id = ?)"), arguments: vec![Argument::Integer(id.0)] }
            }
            LiteralImages::Below(folder) if folder.is_empty() => Filter::new("i.kind != 2"),
            LiteralImages::Below(folder) => below(folder).within("i.kind != 2 AND ", ""),
        };
        self.slice(condition.within("images i WHERE i.state = 0 AND ", ""), "i.modified DESC, i.id", skip, limit).await
    }

    /// Those of `ids` that are prompts, in the same order, each with its newest images.
    pub async fn listed_prompts(&self, ids: &[PromptId]) -> Result<Vec<ListedPrompt>> {
        let mut snapshot = self.readers().begin().await.db()?;
        let prompts = self.read_prompts(&mut snapshot, &Vec::from_iter(ids.iter().map(|id| id.0))).await?;
        let previews = previews(&mut snapshot, &Vec::from_iter(prompts.iter().map(|prompt| prompt.id.0))).await?;
        Ok(prompts.into_iter().zip(previews).map(|(prompt, previews)| ListedPrompt { prompt, previews }).collect())
    }

    /// The tags or categories that active parents have themselves, by name, each with how many have it.
    pub async fn names_of_prompts(&self, kind: NameKind) -> Result<Vec<(String, u64)>> {
        let owners = match kind {
            NameKind::Tag => "prompt_tags ON tag_id = n.id CROSS JOIN prompts p ON p.id = prompt_id",
            NameKind::Category => "prompts p ON category_id = n.id",
            NameKind::Collection => return Ok(Vec::new()),
        };
        let table = kind.table();
        let sql = format!(
            "SELECT name, count(*) FROM {table} n CROSS JOIN {owners} WHERE {ACTIVE} GROUP BY n.key ORDER BY n.key"
        );
        self.select(assembled(sql), |row| Ok((row.take()?, row.take()?))).await
    }

    /// How many prompts and images there are.
    pub async fn census(&self) -> Result<Census> {
        let sql = format!(
            "SELECT count(*), avg(rating), (SELECT coalesce(sum(listed), 0) FROM folders),
                (SELECT coalesce(sum(listed), 0) FROM prompts CROSS JOIN texts t ON prompt_id = prompts.id
                 CROSS JOIN text_tallies ON text_id = t.id WHERE is_parent)
             FROM prompts p WHERE {ACTIVE}"
        );
        let row = assembled(sql).fetch_one(self.readers()).await.db()?;
        let mut row = Columns::of(&row);
        Ok(Census {
            prompts: row.take()?,
            average_rating: row.take()?,
            images: row.take()?,
            images_with_prompts: row.take()?,
        })
    }

    async fn slice<Id>(&self, rows: Filter, order: &str, skip: u64, limit: u64) -> Result<Slice<Id>>
    where
        Id: serde::de::DeserializeOwned,
    {
        let tail = format!(" ORDER BY {order} LIMIT ? OFFSET ?)");
        let mut ids = rows.clone().within("SELECT json_group_array(id) FROM (SELECT id FROM ", &tail);
        ids.arguments.extend([limit, skip].map(|number| Argument::Integer(number.try_into().unwrap_or(i64::MAX))));
        let both = ids.within("SELECT (", "), (SELECT count(*) FROM ").followed_by(rows).within("", ")");
        let mut snapshot = self.readers().begin().await.db()?;
        let found = both.fetch(&mut snapshot, &mut Selected::default()).await?;
        let mut row = Columns::of(&found[0]);
        Ok(Slice { ids: json(&mut row)?, total: row.take()? })
    }
}

impl LiteralPrompts {
    fn conditions(&self) -> Result<Vec<Filter>> {
        let with = |sql: &str, text: String| Filter { sql: sql.into(), arguments: vec![Argument::Text(text)] };
        let mut conditions = Vec::new();
        if !self.text.is_empty() {
            conditions.push(holding(&self.text)?.within("p.id IN (SELECT prompt_id FROM texts WHERE id IN (", "))"));
        }
        if !self.category.is_empty() {
            conditions
                .push(with("p.category_id = (SELECT id FROM categories WHERE key = ?)", name_key(&self.category)));
        }
        if self.min_rating > 0 {
            conditions.push(Filter::new(&format!("p.rating >= {}", self.min_rating)));
        }
        if !self.folder.is_empty() {
            let head = "p.id IN (SELECT prompt_id FROM images i CROSS JOIN texts t ON t.id = i.positive_id WHERE i.state = 0 AND ";
            conditions.push(below(&self.folder).within(head, ")"));
        }
        let keys = Vec::from_iter(distinct(&self.tags).into_iter().map(|(_, key)| key));
        let (matches, needed) = match self.tag_rule {
            TagRule::Untagged => {
                conditions.push(Filter::new("p.id NOT IN (SELECT prompt_id FROM prompt_tags)"));
                return Ok(conditions);
            }
            TagRule::All => ("n.key = wanted.value", keys.len()),
            TagRule::Any => ("n.key = wanted.value", 1),
            TagRule::Parts => ("instr(n.key, wanted.value)", keys.len()),
        };
        if !keys.is_empty() {
            let sql = format!(
                "p.id IN (SELECT prompt_id FROM json_each(?) wanted CROSS JOIN tags n ON {matches}
                    CROSS JOIN prompt_tags ON tag_id = n.id GROUP BY 1 HAVING count(DISTINCT wanted.key) >= {needed})"
            );
            conditions.push(with(&sql, serde_json::json!(keys).to_string()));
        }
        Ok(conditions)
    }
}

fn holding(text: &str) -> Result<Filter> {
    if text.chars().count() > MOST_CHARACTERS {
        return Err(Error::OverLimit { what: "the text to find", limit: "8,192 characters" });
    }
    Ok(texts_containing(text))
}

fn below(folder: &str) -> Filter {
    let sql = r"i.folder_id IN (SELECT f.id FROM folders f CROSS JOIN sources s ON s.id = f.source_id
        WHERE instr(f.path || '/', ?) = 1 OR instr(replace(s.path, '\', '/') || '/' || f.path || '/', ?) = 1)";
    let start = format!("{}/", folder.replace('\\', "/").trim_end_matches('/'));
    Filter { sql: sql.into(), arguments: vec![Argument::Text(start); 2] }
}
