//! Texts that were merged into another prompt, and so find that one from then on.

use foldhash::HashMap;
use sqlx::SqliteConnection;
use sqlx::sqlite::SqliteRow;

use super::prompt_digest;
use crate::Result;
use crate::error::DatabaseResult;
use crate::ids::Digest;
use crate::sql::{map_rows, with_values};

/// What has been merged among some texts.
pub(crate) struct Aliases(HashMap<Digest, Digest>);

impl Aliases {
    /// Looks up `digests`. In a library that has merged nothing, they are not even computed.
    pub async fn of(connection: &mut SqliteConnection, digests: impl FnOnce() -> Vec<Digest>) -> Result<Self> {
        let any = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM merged_texts)").fetch_one(&mut *connection);
        let digests = if any.await.db()? { digests() } else { Vec::new() };
        let select = ["SELECT digest, prompt_digest FROM merged_texts WHERE digest IN (", "(?)", ")"];
        let rows = with_values(connection, select, &digests, |statement, digest| statement.bind(&digest[..])).await?;
        Self::from_rows(&rows)
    }

    /// All that has ever been merged.
    pub async fn all(connection: &mut SqliteConnection) -> Result<Self> {
        Self::from_rows(
            &sqlx::query("SELECT digest, prompt_digest FROM merged_texts").fetch_all(connection).await.db()?,
        )
    }

    fn from_rows(rows: &[SqliteRow]) -> Result<Self> {
        let digest = |bytes: &[u8]| Digest::try_from(bytes).unwrap_or_default();
        Ok(Self(map_rows(rows, |row| Ok((digest(row.take()?), digest(row.take()?))))?.into_iter().collect()))
    }

    /// The digest of the prompt that stands for `digest`.
    pub fn resolve(&self, digest: Digest) -> Digest {
        self.0.get(&digest).copied().unwrap_or(digest)
    }

    /// The digest of the prompt that `text` belongs to.
    pub fn digest(&self, text: &str) -> Digest {
        self.resolve(prompt_digest(text))
    }

    /// The same for a single text.
    pub async fn digest_of(connection: &mut SqliteConnection, text: &str) -> Result<Digest> {
        Ok(Self::of(connection, || vec![prompt_digest(text)]).await?.digest(text))
    }

    /// Makes the texts of each group, and whatever led to them, find the prompt of its first.
    pub async fn record(connection: &mut SqliteConnection, groups: &[Vec<&str>]) -> Result<()> {
        let all = || groups.iter().flatten().map(|text| prompt_digest(text)).collect();
        let known = Self::of(connection, all).await?;
        let (mut rows, mut moves) = (Vec::new(), Vec::new());
        for group in groups {
            let target = known.digest(group[0]);
            rows.extend(group.iter().map(|text| (prompt_digest(text), target, text.trim())));
            moves.extend(group.iter().map(|text| (known.digest(text), target)).filter(|(from, to)| from != to));
        }
        for table in ["merged_texts", "run_texts"] {
            let head = format!("UPDATE {table} SET prompt_digest = column2 FROM (");
            with_values(
                connection,
                [&head, "(?,?)", ") WHERE prompt_digest = column1"],
                &moves,
                |update, (from, to)| update.bind(&from[..]).bind(&to[..]),
            )
            .await?;
        }
        let insert = ["INSERT OR IGNORE INTO merged_texts (digest, prompt_digest, text)", "(?,?,?)", ""];
        with_values(connection, insert, &rows, |insert, (digest, target, text)| {
            insert.bind(&digest[..]).bind(&target[..]).bind(*text)
        })
        .await
        .map(drop)
    }

    /// Every group of merged texts, the surviving one first.
    pub async fn groups(connection: &mut SqliteConnection) -> Result<Vec<Vec<String>>> {
        let sql = "SELECT json_group_array(text ORDER BY digest != prompt_digest, digest) FROM merged_texts
            GROUP BY prompt_digest ORDER BY prompt_digest";
        map_rows(&sqlx::query(sql).fetch_all(connection).await.db()?, crate::images::json)
    }
}
