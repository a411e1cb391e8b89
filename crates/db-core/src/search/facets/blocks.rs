//! A copy of a table in memory, read again only where the table has changed.

use std::collections::BTreeMap;

use foldhash::HashMap;
use sqlx::SqliteConnection;
use sqlx::sqlite::SqliteRow;

use crate::Result;
use crate::error::DatabaseResult;
use crate::sql::{Columns, assembled, map_rows};

/// Keys that differ only in this many low bits share a block. The triggers on `block_changes` agree.
const BLOCK_BITS: u32 = 12;

pub(super) struct Table {
    pub name: &'static str,
    pub key: &'static str,
    pub columns: &'static str,
}

pub(super) struct Blocks<T>(BTreeMap<i64, Block<T>>);

struct Block<T> {
    /// How often its rows had been changed, and its last key: a row added at the end fires no trigger.
    version: (i64, i64),
    items: Vec<T>,
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Blocks<T> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.0.values().flat_map(|block| &block.items)
    }

    /// Blocks are replaced whole, so a refresh that is cancelled loses nothing.
    pub async fn refresh(
        &mut self,
        connection: &mut SqliteConnection,
        Table { name, key, columns }: Table,
        mut read: impl FnMut(&[SqliteRow]) -> Result<Vec<T>>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT block, changes FROM block_changes WHERE name = '{name}'
             UNION ALL SELECT -1, coalesce(max({key}), -1) FROM {name}"
        );
        let rows = assembled(sql).fetch_all(&mut *connection).await.db()?;
        let changes = HashMap::<i64, i64>::from_iter(map_rows(&rows, |row| Ok((row.take()?, row.take()?)))?);
        let last_key = changes[&-1];

        self.0.retain(|&number, _| number <= last_key >> BLOCK_BITS);
        for number in 0..=last_key >> BLOCK_BITS {
            let (first, last) = (number << BLOCK_BITS, last_key.min(((number + 1) << BLOCK_BITS) - 1));
            let version = (changes.get(&number).copied().unwrap_or(0), last);
            if self.0.get(&number).is_none_or(|block| block.version != version) {
                let statement = assembled(format!("SELECT {columns} FROM {name} WHERE {key} BETWEEN ? AND ?"));
                let mut items = read(&statement.bind(first).bind(last).fetch_all(&mut *connection).await.db()?)?;
                items.shrink_to_fit();
                self.0.insert(number, Block { version, items });
            }
        }
        Ok(())
    }
}

/// The numbers of a `group_concat`. One long text crosses from SQLite's thread far sooner than many rows.
pub(super) fn numbers(rows: &[SqliteRow]) -> Result<impl Iterator<Item = i64>> {
    let list: Option<&str> = Columns::of(&rows[0]).take()?;
    Ok(list.unwrap_or_default().split(',').filter_map(|number| number.parse().ok()))
}
