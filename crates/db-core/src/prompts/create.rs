//! Saving prompts and pairs that no image has brought.

use serde::{Deserialize, Serialize};
use sqlx::SqliteConnection;

use super::{Owner, Prompt, PromptChange, Variant, change, now, records};
use crate::error::DatabaseResult;
use crate::ingest::texts;
use crate::library::Durability;
use crate::sql::{last_id, map_rows};
use crate::{Error, Facts, Library, PairId, PromptId, PromptText, Result};

pub(crate) const TEXT_LIMIT: usize = 256 << 10;

/// A prompt to save.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewPrompt {
    /// The positive, of at most 256 KiB.
    pub text: String,
    /// A negative to pair it with, which may be empty. Without one it gets no variant.
    pub negative: Option<String>,
    /// Its details. A positive that the library already lists keeps its own.
    #[serde(default)]
    pub details: PromptChange,
}

/// What saving a prompt or a negative found or made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedPrompt {
    /// The positive.
    pub prompt: Prompt,
    /// Its variant with the negative, if one was given. One that existed is as it was, archived or not.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub variant: Option<Variant>,
    /// Whether the positive is new to the list. Only then were the details applied.
    pub prompt_created: bool,
    /// Whether the variant is new.
    pub variant_created: bool,
}

impl Library {
    /// Saves a positive, and its pair with a negative if one is given. What exists is reused as it is.
    pub async fn create_prompt(&self, new: &NewPrompt) -> Result<SavedPrompt> {
        new.details.check()?;
        let mut transaction = self.begin(Durability::Synced).await?;
        let saved = self.save(&mut transaction, new).await?;
        if saved.prompt_created || saved.variant_created {
            self.publish(transaction).await?;
        }
        Ok(saved)
    }

    /// Pairs a prompt with a negative, unless its edit token is no longer `token`.
    pub async fn add_negative(&self, id: PromptId, negative: &str, token: Option<&str>) -> Result<SavedPrompt> {
        let mut transaction = self.begin(Durability::Synced).await?;
        let prompt = self.read_parent(&mut transaction, id).await?;
        if token.is_some_and(|token| token != prompt.edit_token) {
            return Err(Error::PromptConflict(Box::new(prompt)));
        }
        let new = NewPrompt { text: prompt.text, negative: Some(negative.into()), ..NewPrompt::default() };
        let saved = self.save(&mut transaction, &new).await?;
        if saved.variant_created {
            self.publish(transaction).await?;
        }
        Ok(saved)
    }

    async fn save(&self, connection: &mut SqliteConnection, new: &NewPrompt) -> Result<SavedPrompt> {
        let known = records::id_of(connection, &new.text).await?;
        let prompt_created = !self.read_prompts(connection, known.as_slice()).await?.iter().any(|old| old.is_parent);
        let last_pair = last_id(connection, "pairs").await?;
        let (id, pair) = find_or_create(connection, &[(&new.text, new.negative.as_deref(), now())]).await?[0];
        if prompt_created {
            change::apply(connection, Owner::Prompt, &[id.0], &new.details).await?;
            // Even without details, this tells it from a prompt that only a scan has seen.
            change::touch(connection, Owner::Prompt, &[id.0]).await?;
        }
        let pair_ids = pair.map(|pair| pair.0);
        change::touch(connection, Owner::Variant, pair_ids.filter(|&pair| pair > last_pair).as_slice()).await?;
        Ok(SavedPrompt {
            prompt: self.read_parent(connection, id).await?,
            variant: self.read_variants(connection, Owner::Variant, pair_ids.as_slice()).await?.pop(),
            prompt_created,
            variant_created: pair.is_some_and(|pair| pair.0 > last_pair),
        })
    }
}

/// Refuses a text that cannot be a positive.
pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() { Err(Error::Invalid("a prompt cannot be blank".into())) } else { check_length(text) }
}

fn check_length(text: &str) -> Result<()> {
    if text.trim().len() > TEXT_LIMIT { Err(Error::OverLimit { what: "a prompt", limit: "256 KiB" }) } else { Ok(()) }
}

/// The parent of each positive, and its pair if it comes with a negative, made where they do not exist.
///
/// Each comes with a time in milliseconds, and a record keeps the earliest that it is given.
pub(crate) async fn find_or_create(
    connection: &mut SqliteConnection,
    wanted: &[(&str, Option<&str>, i64)],
) -> Result<Vec<(PromptId, Option<PairId>)>> {
    let known = |text: &str| PromptText::Known(text.trim().into());
    let mut facts = Vec::with_capacity(wanted.len());
    for &(positive, negative, _) in wanted {
        check_text(positive)?;
        negative.map_or(Ok(()), check_length)?;
        let negative = negative.map_or(PromptText::Unknown, known);
        facts.push(Facts { positive: known(positive), negative, ..Facts::default() });
    }
    let dated = Vec::from_iter(facts.iter().zip(wanted.iter().map(|&(.., time)| time)));
    let text_ids = texts::store(connection, &dated).await?;

    let sql = "SELECT t.prompt_id, pairs.id FROM json_each(?) CROSS JOIN texts t ON t.id = value ->> 0
        LEFT JOIN texts n ON n.id = value ->> 1 LEFT JOIN pairs ON positive_id = t.prompt_id AND negative_id = n.prompt_id";
    let rows = sqlx::query(sql).bind(serde_json::json!(text_ids).to_string()).fetch_all(connection).await.db()?;
    map_rows(&rows, |row| Ok((PromptId(row.take()?), row.take::<Option<i64>>()?.map(PairId))))
}
