//! The names of tags, categories and collections, which all follow the same rules.

use foldhash::HashSet;
use serde_json::json;
use sqlx::SqliteConnection;
use unicode_normalization::UnicodeNormalization;

use crate::error::DatabaseResult;
use crate::sql::{assembled, json_list, map_rows};
use crate::{Error, Result};

/// How many tags an image, a prompt or a pair can have.
pub(crate) const MOST_TAGS: usize = 500;
pub(crate) const MOST_CHARACTERS: usize = 200;

/// One of the library's lists of names. Case, Unicode form and outer space do not tell names apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// Images, prompts and variants have any number of tags.
    Tag,
    /// Images, prompts and variants have at most one category.
    Category,
    /// A collection holds images, and may be empty.
    Collection,
}

impl NameKind {
    /// `tag`, `category` or `collection`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tag => "tag",
            Self::Category => "category",
            Self::Collection => "collection",
        }
    }

    pub(crate) fn table(self) -> &'static str {
        match self {
            Self::Tag => "tags",
            Self::Category => "categories",
            Self::Collection => "collections",
        }
    }

    /// Refuses a name that is blank, too long or not one line.
    pub fn check(self, name: &str) -> Result<()> {
        let (name, noun) = (name.trim(), self.noun());
        if name.is_empty() {
            Err(Error::Invalid(format!("a {noun} cannot be blank")))
        } else if name.chars().count() > MOST_CHARACTERS {
            let what = match self {
                Self::Tag => "a tag",
                Self::Category => "a category",
                Self::Collection => "a collection's name",
            };
            Err(Error::OverLimit { what, limit: "200 characters" })
        } else if name.contains(char::is_control) {
            Err(Error::Invalid(format!("a {noun} cannot hold a line break, a tab or another control character")))
        } else {
            Ok(())
        }
    }

    /// The ids of those `names` that exist, each once, in the same order.
    pub(crate) async fn find(self, connection: &mut SqliteConnection, names: &[impl AsRef<str>]) -> Result<Vec<i64>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let sql = format!(
            "SELECT n.id FROM json_each(?) wanted CROSS JOIN {} n ON n.key = wanted.value ->> 1 ORDER BY wanted.key",
            self.table()
        );
        let rows = assembled(sql).bind(json!(distinct(names)).to_string()).fetch_all(connection).await.db()?;
        map_rows(&rows, |row| row.take())
    }

    /// As `find`, once each of `names` exists, so the ids line up with `distinct(names)`. The caller checks them first.
    pub(crate) async fn register(
        self,
        connection: &mut SqliteConnection,
        names: &[impl AsRef<str>],
    ) -> Result<Vec<i64>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let table = self.table();
        let sql = format!(
            "INSERT INTO {table} (name, key) SELECT value ->> 0, value ->> 1 FROM json_each(?)
             WHERE value ->> 1 NOT IN (SELECT key FROM {table})"
        );
        assembled(sql).bind(json!(distinct(names)).to_string()).execute(&mut *connection).await.db()?;
        self.find(connection, names).await
    }

    /// As `register`, for a name that may be absent. A blank one is absent too.
    pub(crate) async fn register_one(
        self,
        connection: &mut SqliteConnection,
        name: Option<&str>,
    ) -> Result<Option<i64>> {
        Ok(self.register(connection, name.filter(|name| !name.trim().is_empty()).as_slice()).await?.pop())
    }

    /// Forgets those of `ids` that nothing has, so that a slip is neither suggested nor kept as the spelling.
    ///
    /// A collection stays until it is deleted.
    pub(crate) async fn forget_unused(self, connection: &mut SqliteConnection, ids: &[i64]) -> Result<()> {
        let (column, owners) = match self {
            _ if ids.is_empty() => return Ok(()),
            Self::Tag => ("tag_id", ["content_tags", "prompt_tags", "pair_tags"]),
            Self::Category => ("category_id", ["marks", "prompts", "pairs"]),
            Self::Collection => return Ok(()),
        };
        let table = self.table();
        let unused = owners.map(|owner| format!(" AND NOT EXISTS (SELECT 1 FROM {owner} WHERE {column} = {table}.id)"));
        let sql = format!("DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?)){}", unused.concat());
        assembled(sql).bind(json_list(ids.iter().copied())).execute(connection).await.db().map(drop)
    }
}

/// What all spellings of a name have in common.
pub(crate) fn name_key(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// The first spelling of each name among `names`, trimmed, with its key.
pub(crate) fn distinct(names: &[impl AsRef<str>]) -> Vec<(&str, String)> {
    let mut seen = HashSet::default();
    let keyed = names.iter().map(|name| (name.as_ref().trim(), name_key(name.as_ref())));
    keyed.filter(|(_, key)| seen.insert(key.clone())).collect()
}
