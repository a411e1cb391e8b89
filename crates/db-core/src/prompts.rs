use crate::ids::{Digest, digest};
use crate::{Library, PairId, PromptId, Result};

/// A reusable text: all the exact texts that are equal but for case and outer space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    /// Its id.
    pub id: PromptId,
    /// Its first spelling, trimmed.
    pub text: String,
    /// False while it has served only as a negative.
    pub is_parent: bool,
    /// How many listed images have it as their positive.
    pub images: u64,
    /// The negatives that it has been used with, newest first.
    pub variants: Vec<Variant>,
}

/// A pair, seen from its positive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The pair's id.
    pub id: PairId,
    /// The negative's first spelling, trimmed. It may be empty, but is never unknown.
    pub negative: String,
}

impl Library {
    /// The prompt that `text` belongs to.
    pub async fn prompt(&self, text: &str) -> Result<Option<Prompt>> {
        let sql = "SELECT id, (SELECT text FROM texts WHERE prompt_id = p.id ORDER BY id LIMIT 1), is_parent,
                       (SELECT coalesce(sum(listed), 0) FROM texts JOIN text_tallies ON text_id = id WHERE prompt_id = p.id)
                   FROM prompts p WHERE digest = ?";
        let found = self.select(sqlx::query(sql).bind(&prompt_digest(text)[..]), |row| {
            let (id, text) = (PromptId(row.take()?), row.take::<&str>()?.trim().to_owned());
            Ok(Prompt { id, text, is_parent: row.take()?, images: row.take()?, variants: Vec::new() })
        });
        let Some(mut prompt) = found.await?.pop() else { return Ok(None) };

        let sql = "SELECT id, (SELECT text FROM texts WHERE prompt_id = negative_id ORDER BY id LIMIT 1)
                   FROM pairs WHERE positive_id = ? ORDER BY created_at DESC, id DESC";
        let variants = self.select(sqlx::query(sql).bind(prompt.id.0), |row| {
            Ok(Variant { id: PairId(row.take()?), negative: row.take::<&str>()?.trim().to_owned() })
        });
        prompt.variants = variants.await?;
        Ok(Some(prompt))
    }
}

pub(crate) fn prompt_digest(text: &str) -> Digest {
    digest(&[text.trim().to_lowercase().as_bytes()])
}
