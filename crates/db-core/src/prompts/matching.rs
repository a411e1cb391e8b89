//! Which prompts meet a filter.
//!
//! Each term is looked up once, as the prompts and the variants that have it, and the sets are combined here.
//! In SQL, "the prompt alone or one of its variants" would look each term up several times.

use foldhash::HashSet;
use serde::Deserialize;
use sqlx::SqliteConnection;

use super::list_of;
use super::terms::{Finder, Hits, PromptField};
use crate::names::name_key;
use crate::search::compile::checked_as;
use crate::search::filter::{Argument, Filter};
use crate::search::parse::Expression;
use crate::{Error, Result};

const MOST_FILTER_TAGS: usize = 500;
/// Stands for any prompt that has none of a filter's terms.
const NO_PROMPT: i64 = 0;
/// Looking up more than one prompt in this many takes longer than reading them all.
const FEW: i64 = 4;

/// Which prompts are wanted. One matches if it alone meets all of this, or one of its active variants does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PromptFilter {
    /// Text in the search language. Any text is valid, and an empty one matches all that are not archived.
    pub query: String,
    /// A category's whole name.
    pub category: Option<String>,
    /// Tags' whole names.
    pub tags: Vec<String>,
    /// How many of `tags` it takes.
    pub tag_mode: TagMode,
}

/// How a filter's tags combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum TagMode {
    /// Every one.
    #[default]
    All,
    /// At least one.
    Any,
}

impl PromptFilter {
    /// Filters by a query alone.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.query.trim().is_empty() && self.category.is_none() && self.tags.is_empty()
    }

    fn expression(&self) -> Result<Expression<PromptField>> {
        if self.tags.len() > MOST_FILTER_TAGS {
            return Err(Error::OverLimit { what: "the number of tags to filter by", limit: "500" });
        }
        let mut parts = vec![checked_as(&self.query)?];
        parts.extend(self.category.iter().map(|name| Expression::Filter(PromptField::category(name))));
        let tags = Vec::from_iter(self.tags.iter().map(|name| Expression::Filter(PromptField::Tag(name_key(name)))));
        let either = self.tag_mode == TagMode::Any && !tags.is_empty();
        parts.push(if either { Expression::Any(tags) } else { Expression::All(tags) });
        Ok(Expression::All(parts))
    }
}

/// An expression whose terms are places in a list of [`Hits`].
enum Rule {
    All(Vec<Rule>),
    Any(Vec<Rule>),
    Not(Box<Rule>),
    Term(usize),
}

/// The ids, up to `highest` and in order, of the parents that meet `filter`.
pub(super) async fn parents(
    connection: &mut SqliteConnection,
    filter: &PromptFilter,
    highest: i64,
) -> Result<Vec<i64>> {
    let (expression, mut terms) = (filter.expression()?, Vec::new());
    let rule = Rule::new(&expression, false, &mut terms);
    let mut finder = Finder::new(connection);
    let mut hits = Vec::new();
    for &(term, excluded) in &terms {
        hits.push(finder.hits(term, excluded).await?);
    }

    // A variant with no term of its own could match only if its prompt did.
    let candidates = HashSet::from_iter(hits.iter().flat_map(|hits| &hits.variants));
    let by_variant = candidates.into_iter().filter(|&&(variant, prompt)| rule.holds(&hits, prompt, Some(variant)));
    let by_variant = HashSet::from_iter(by_variant.map(|&(_, prompt)| prompt));
    let matches = |id: &i64| by_variant.contains(id) || rule.holds(&hits, *id, None);

    let shows_archived = terms.iter().any(|(term, _)| matches!(term, Expression::Filter(PromptField::Archived)));
    let sql = "SELECT id FROM prompts WHERE is_parent AND archived <= ? AND +id <= ?".into();
    let mut listed = Filter { sql, arguments: [shows_archived.into(), highest].map(Argument::Integer).into() };
    if matches(&NO_PROMPT) || hits.iter().any(|hits| hits.prompts.len() as i64 * FEW > highest) {
        return Ok(finder.ids(listed).await?.into_iter().filter(matches).collect());
    }
    // It takes some term to match, so the prompts that have none need not be read.
    let mut found = Vec::from_iter(hits.iter().flat_map(|hits| &hits.prompts).chain(&by_variant).copied());
    found.sort_unstable();
    found.dedup();
    found.retain(matches);
    listed.sql += " AND id IN (SELECT value FROM json_each(?))";
    listed.arguments.push(Argument::Text(list_of(&found)));
    finder.ids(listed).await
}

impl Rule {
    /// Adds each term to `terms`, with whether it is within an exclusion.
    fn new<'e>(
        expression: &'e Expression<PromptField>,
        excluded: bool,
        terms: &mut Vec<(&'e Expression<PromptField>, bool)>,
    ) -> Self {
        let mut each = |parts: &'e [_]| parts.iter().map(|part| Self::new(part, excluded, terms)).collect();
        match expression {
            Expression::All(parts) => Self::All(each(parts)),
            Expression::Any(parts) => Self::Any(each(parts)),
            Expression::Not(inner) => Self::Not(Box::new(Self::new(inner, true, terms))),
            term => {
                terms.push((term, excluded));
                Self::Term(terms.len() - 1)
            }
        }
    }

    fn holds(&self, hits: &[Hits], prompt: i64, variant: Option<i64>) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(hits, prompt, variant)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(hits, prompt, variant)),
            // Of the whole prompt, or any variant without the tag would get it past `-tag:old`.
            Self::Not(inner) => !inner.holds(hits, prompt, None),
            Self::Term(place) => {
                let Hits { prompts, variants, inherited } = &hits[*place];
                variant.is_some_and(|variant| variants.contains(&(variant, prompt)))
                    || ((variant.is_none() || *inherited) && prompts.contains(&prompt))
            }
        }
    }
}
