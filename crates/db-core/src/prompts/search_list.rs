//! What the `PromptSearchList` node gives. Saved workflows rely on each of these rules.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{LiteralPrompts, TagRule};
use crate::{Error, Library, Result};

const PREVIEW_CHARACTERS: usize = 120;
static MULTIPART: LazyLock<Regex> = LazyLock::new(|| Regex::new("Clip_[0-9]").expect("a fixed pattern"));
static ONLY_LORAS: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(<lora:[^>]*> ?)+$").expect("a fixed pattern"));

/// The node's inputs. Case is ignored, and no character has a special meaning.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SearchListInputs {
    /// A part of the positive.
    pub text: String,
    /// A category's whole name.
    pub category: String,
    /// Separated by commas. Each must be a part of one of the prompt's tags.
    pub tags: String,
    /// From 0 to 5. Above 0, the unrated are left out.
    pub min_rating: u8,
    /// From 1 to 1,000. It applies before multi-part and LoRA-only texts are dropped.
    pub limit: u16,
    /// Whether to drop texts that hold `Clip_` and a digit.
    pub skip_multipart: bool,
}

impl Default for SearchListInputs {
    fn default() -> Self {
        let (text, category, tags) = Default::default();
        Self { text, category, tags, min_rating: 0, limit: 50, skip_multipart: true }
    }
}

/// The node's outputs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SearchList {
    /// Newest first, each on one line. With no match it is one empty text, so that the nodes after it still run.
    pub prompts: Vec<String>,
    /// A numbered line for each, or `No results found`.
    pub preview: String,
    /// How many were found.
    pub count: usize,
}

impl Library {
    /// The prompts that a `PromptSearchList` node with these inputs gives.
    pub async fn search_list(&self, inputs: &SearchListInputs) -> Result<SearchList> {
        if inputs.min_rating > 5 || !(1..=1000).contains(&inputs.limit) {
            return Err(Error::Invalid("min_rating must be from 0 to 5, and limit from 1 to 1,000".into()));
        }
        let wanted = LiteralPrompts {
            text: inputs.text.trim().into(),
            category: inputs.category.trim().into(),
            tags: comma_list(&inputs.tags),
            tag_rule: TagRule::Parts,
            min_rating: inputs.min_rating,
            ..LiteralPrompts::default()
        };
        let found = self.prompts(&self.literal_prompts(&wanted, 0, inputs.limit.into()).await?.ids).await?;
        let mut prompts = Vec::from_iter(found.iter().map(|one| Vec::from_iter(one.text.split_whitespace()).join(" ")));
        prompts.retain(|text| !(ONLY_LORAS.is_match(text) || inputs.skip_multipart && MULTIPART.is_match(text)));
        if prompts.is_empty() {
            return Ok(SearchList { prompts: vec![String::new()], preview: "No results found".into(), count: 0 });
        }
        let lines = (1..).zip(&prompts).map(|(number, text)| match text.char_indices().nth(PREVIEW_CHARACTERS) {
            Some((end, _)) => format!("[{number}] {}...", &text[..end]),
            None => format!("[{number}] {text}"),
        });
        Ok(SearchList { preview: Vec::from_iter(lines).join("\n"), count: prompts.len(), prompts })
    }
}

/// The names in a list that a person typed with commas, trimmed and without blanks.
pub fn comma_list(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}
