//! Changing details, in the same few statements for any number of records.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::SqliteConnection;

use super::details::{TOO_MANY_TAGS, filled};
use super::{Owner, PromptChange, list_of, now, select_ids};
use crate::Result;
use crate::error::DatabaseResult;
use crate::images::json;
use crate::names::{MOST_TAGS, NameKind, name_key};
use crate::sql::{Columns, assembled, map_rows};

/// A change that gives some records back what they had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reversal {
    pub owner: Owner,
    pub ids: Vec<i64>,
    pub change: PromptChange,
}

/// The records that a change altered, and the steps that take it back when they are run last first.
pub(super) struct Altered {
    pub ids: Vec<i64>,
    pub reversals: Vec<Reversal>,
}

struct Writer<'c> {
    connection: &'c mut SqliteConnection,
    owner: Owner,
    list: String,
    reversals: Vec<Reversal>,
}

/// Applies a checked change to records that exist, each named once.
pub(super) async fn apply(
    connection: &mut SqliteConnection,
    owner: Owner,
    ids: &[i64],
    change: &PromptChange,
) -> Result<Altered> {
    let mut writer = Writer { connection, owner, list: list_of(ids), reversals: Vec::new() };
    if !ids.is_empty() {
        writer.set_columns(change).await?;
        writer.set_tags(change).await?;
    }
    let Writer { connection, reversals, .. } = writer;
    let mut ids = Vec::from_iter(reversals.iter().flat_map(|reversal| &reversal.ids).copied());
    ids.sort_unstable();
    ids.dedup();
    touch(connection, owner, &ids).await?;
    Ok(Altered { ids, reversals })
}

/// Records that a person has just changed these.
pub(super) async fn touch(connection: &mut SqliteConnection, owner: Owner, ids: &[i64]) -> Result<()> {
    let sql = format!("UPDATE {} SET edited_at = ? WHERE id IN (SELECT value FROM json_each(?))", owner.tables()[0]);
    assembled(sql).bind(now()).bind(list_of(ids)).execute(connection).await.db().map(drop)
}

/// Those of a reversal's records in which the field that it restores still has the value that `given` gave it.
pub(super) async fn unchanged_since(
    connection: &mut SqliteConnection,
    reversal: &Reversal,
    given: &PromptChange,
) -> Result<Vec<i64>> {
    let fields = |change: &PromptChange| {
        let category = change.category.as_ref().map(|name| json!(filled(name).map(name_key)));
        let category = ("(SELECT key FROM categories c WHERE c.id = category_id)", category);
        plain_values(change).into_iter().chain([("archived", change.archived.map(Value::from)), category])
    };
    let mut both = fields(&reversal.change).zip(fields(given));
    let Some((field, value)) =
        both.find_map(|((field, former), (_, given))| former.and(given).map(|value| (field, value)))
    else {
        return Ok(reversal.ids.clone());
    };
    let [table, ..] = reversal.owner.tables();
    let sql = format!(
        "SELECT json_group_array(id) FROM {table} WHERE id IN (SELECT value FROM json_each(?)) AND {field} IS ? ->> '$'"
    );
    let statement = assembled(sql).bind(list_of(&reversal.ids)).bind(value.to_string());
    json(&mut Columns::of(&statement.fetch_one(connection).await.db()?))
}

/// The columns that JSON holds as they are, each with its new value if the change gives one.
fn plain_values(change: &PromptChange) -> [(&'static str, Option<Value>); 3] {
    [
        ("title", change.title.as_ref().map(|title| json!(filled(title).map(str::trim)))),
        ("notes", change.notes.as_ref().map(|notes| json!(filled(notes)))),
        ("rating", change.rating.map(|rating| json!(rating))),
    ]
}

impl Writer<'_> {
    async fn set_columns(&mut self, change: &PromptChange) -> Result<()> {
        for (column, value) in plain_values(change) {
            if let Some(value) = value {
                self.set(column, value, &format!("json_object('{column}', {column})")).await?;
            }
        }
        if let Some(archived) = change.archived {
            self.set("archived", json!(archived), "json_object('archived', json(iif(archived, 'true', 'false')))")
                .await?;
        }
        if let Some(name) = &change.category {
            let held = format!(
                "SELECT DISTINCT category_id AS id FROM {} WHERE id IN (SELECT value FROM json_each(?1)) AND category_id NOT NULL",
                self.owner.tables()[0]
            );
            let former = select_ids(self.connection, &held, &self.list).await?;
            let category = NameKind::Category.register_one(self.connection, name.as_deref()).await?;
            let reversal = "json_object('category', (SELECT name FROM categories WHERE id = category_id))";
            self.set("category_id", json!(category), reversal).await?;
            NameKind::Category.forget_unused(self.connection, &former).await?;
        }
        Ok(())
    }

    /// `reversal` is the SQL for the change, in JSON, that restores a row's value.
    async fn set(&mut self, column: &str, value: Value, reversal: &str) -> Result<()> {
        let [table, ..] = self.owner.tables();
        let differing = format!("WHERE id IN (SELECT value FROM json_each(?1)) AND {column} IS NOT ?2 ->> '$'");
        let former = format!("SELECT json_group_array(id), {reversal} FROM {table} {differing} GROUP BY {column}");
        self.write(former, format!("UPDATE {table} SET {column} = ?2 ->> '$' {differing}"), value.to_string()).await
    }

    async fn set_tags(&mut self, change: &PromptChange) -> Result<()> {
        let [_, links, column] = self.owner.tables();
        let names = change.wanted_tags();
        let wanted = NameKind::Tag.register(self.connection, &names).await?;
        let mut unwanted = if change.tags.is_some() {
            let held = format!(
                "SELECT DISTINCT tag_id AS id FROM {links} WHERE {column} IN (SELECT value FROM json_each(?1))"
            );
            select_ids(self.connection, &held, &self.list).await?
        } else {
            NameKind::Tag.find(self.connection, &change.remove_tags).await?
        };
        unwanted.retain(|tag| !wanted.contains(tag));

        if !unwanted.is_empty() {
            let held = format!(
                "FROM {links} WHERE {column} IN (SELECT value FROM json_each(?1)) AND +tag_id IN (SELECT value FROM json_each(?2))"
            );
            let former = format!(
                "SELECT json_group_array({column}), json_object('add_tags', json_array((SELECT name FROM tags WHERE id = tag_id)))
                 {held} GROUP BY tag_id"
            );
            self.write(former, format!("DELETE {held}"), list_of(&unwanted)).await?;
            NameKind::Tag.forget_unused(self.connection, &unwanted).await?;
        }
        if !wanted.is_empty() {
            let lacking = format!(
                "FROM json_each(?2) tag CROSS JOIN json_each(?1) owner
                 WHERE NOT EXISTS (SELECT 1 FROM {links} WHERE {column} = owner.value AND tag_id = tag.value)"
            );
            let former = format!(
                "SELECT json_group_array(owner.value), json_object('remove_tags', json_array((SELECT name FROM tags WHERE id = tag.value)))
                 {lacking} GROUP BY tag.value"
            );
            let insert = format!("INSERT INTO {links} ({column}, tag_id) SELECT owner.value, tag.value {lacking}");
            self.write(former, insert, list_of(&wanted)).await?;
            let overfull = format!(
                "SELECT value AS id FROM json_each(?1) WHERE (SELECT count(*) FROM {links} WHERE {column} = value) > {MOST_TAGS} LIMIT 1"
            );
            if !select_ids(self.connection, &overfull, &self.list).await?.is_empty() {
                return Err(TOO_MANY_TAGS);
            }
        }
        Ok(())
    }

    /// Notes the reversals that `former` selects, then runs `write`. Both take the records and `value`.
    async fn write(&mut self, former: String, write: String, value: String) -> Result<()> {
        let rows = assembled(former).bind(&self.list).bind(&value).fetch_all(&mut *self.connection).await.db()?;
        let owner = self.owner;
        self.reversals.extend(map_rows(&rows, |row| Ok(Reversal { owner, ids: json(row)?, change: json(row)? }))?);
        assembled(write).bind(&self.list).bind(&value).execute(&mut *self.connection).await.db().map(drop)
    }
}
