//! What a person says of a prompt or a variant, and changes to it.

use serde::{Deserialize, Deserializer, Serialize};

use super::Owner;
use crate::images::json;
use crate::names::{MOST_TAGS, NameKind, distinct};
use crate::sql::Columns;
use crate::{Error, Result};

const MOST_CHARACTERS: usize = 10_000;
pub(super) const TOO_MANY_TAGS: Error = Error::OverLimit { what: "the number of a prompt's tags", limit: "500" };

/// What a person has said of a prompt or a variant. Neither passes its details to the other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PromptDetails {
    /// Never blank.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub title: Option<String>,
    /// Its category's name.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub category: Option<String>,
    /// In order of name.
    pub tags: Vec<String>,
    /// From 1 to 5.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub rating: Option<u8>,
    /// Never blank.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub notes: Option<String>,
    /// Whether it is left out of lists and counts.
    pub archived: bool,
}

/// A change of details. What is omitted stays, and null or blank text clears.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PromptChange {
    /// At most 10,000 characters.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub title: Option<Option<String>>,
    /// A category's name, in any case.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub category: Option<Option<String>>,
    /// From 1 to 5.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u8>, minimum = 1, maximum = 5))]
    pub rating: Option<Option<u8>>,
    /// At most 10,000 characters.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub notes: Option<Option<String>>,
    /// Whether it is to be archived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived: Option<bool>,
    /// Tags in place of those that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// Tags to add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub add_tags: Vec<String>,
    /// Tags to take off, unless they are also to be added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remove_tags: Vec<String>,
}

impl PromptDetails {
    /// What `take` reads, from the row `o` of the owner's table.
    pub(crate) fn columns(owner: Owner) -> String {
        let [_, links, column] = owner.tables();
        format!(
            "o.title, (SELECT name FROM categories WHERE id = o.category_id),
             (SELECT json_group_array(name ORDER BY key) FROM {links} CROSS JOIN tags ON tags.id = tag_id WHERE {column} = o.id),
             o.rating, o.notes, o.archived"
        )
    }

    pub(crate) fn take(row: &mut Columns<'_>) -> Result<Self> {
        Ok(Self {
            title: row.take()?,
            category: row.take()?,
            tags: json(row)?,
            rating: row.take()?,
            notes: row.take()?,
            archived: row.take()?,
        })
    }
}

impl From<PromptDetails> for PromptChange {
    /// The change that gives any record these details.
    fn from(PromptDetails { title, category, tags, rating, notes, archived }: PromptDetails) -> Self {
        let (title, category, rating, notes) = (Some(title), Some(category), Some(rating), Some(notes));
        Self { title, category, rating, notes, archived: Some(archived), tags: Some(tags), ..Self::default() }
    }
}

impl PromptChange {
    /// Refuses a change that no record could take.
    pub(super) fn check(&self) -> Result<()> {
        check_length("the note", &self.notes)?;
        self.check_former()
    }

    /// The same for what a record had before, whose note may have been imported at any length.
    pub(super) fn check_former(&self) -> Result<()> {
        if self.rating.flatten().is_some_and(|rating| !(1..=5).contains(&rating)) {
            return Err(Error::Invalid("a rating must be from 1 to 5".into()));
        }
        check_length("the title", &self.title)?;
        self.category.as_ref().and_then(filled).map_or(Ok(()), |name| NameKind::Category.check(name))?;
        let tags = self.wanted_tags();
        tags.iter().try_for_each(|tag| NameKind::Tag.check(tag))?;
        if distinct(&tags).len() > MOST_TAGS { Err(TOO_MANY_TAGS) } else { Ok(()) }
    }

    pub(super) fn wanted_tags(&self) -> Vec<&String> {
        self.tags.iter().flatten().chain(&self.add_tags).collect()
    }
}

fn check_length(what: &'static str, text: &Option<Option<String>>) -> Result<()> {
    let is_long = text.as_ref().and_then(filled).is_some_and(|text| text.chars().count() > MOST_CHARACTERS);
    if is_long { Err(Error::OverLimit { what, limit: "10,000 characters" }) } else { Ok(()) }
}

/// The text, unless it is blank.
pub(super) fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

/// Reads a field of a change so that a null differs from an omission. It is for serde's `deserialize_with`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
