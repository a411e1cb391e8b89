//! What a rename or a deletion would touch.

use serde::Serialize;
use sqlx::SqliteConnection;

use super::Owners;
use crate::error::DatabaseResult;
use crate::ids::digest;
use crate::names::name_key;
use crate::sql::{Columns, assembled};
use crate::{Error, Library, NameId, NameKind, Result};

/// All that has a name itself, and would lose it or see it change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Impact {
    /// The name's id.
    pub id: NameId,
    /// The name as it is now.
    pub name: String,
    /// Prompts that are parents, archived or not.
    pub parents: u64,
    /// Prompts that have served only as negatives.
    pub other_prompts: u64,
    /// Variants that are not archived.
    pub active_variants: u64,
    /// Variants that are.
    pub archived_variants: u64,
    /// Listed images, each copy once.
    pub images: u64,
    /// Contents with no listed file, such as missing and trashed ones.
    pub hidden_images: u64,
    /// The other name that the new one equals. The two would become one.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub merges_into: Option<String>,
    /// Stands for the name, exactly these owners, and what it would merge into.
    pub token: String,
}

impl Library {
    /// What deleting a name would touch, or renaming it to `new_name`.
    pub async fn name_impact(&self, kind: NameKind, id: NameId, new_name: Option<&str>) -> Result<Impact> {
        new_name.map(|name| kind.check(name)).transpose()?;
        Impact::read(&mut *self.readers().acquire().await.db()?, kind, id, new_name).await
    }
}

impl Impact {
    pub(super) async fn read(
        connection: &mut SqliteConnection,
        kind: NameKind,
        id: NameId,
        new_name: Option<&str>,
    ) -> Result<Self> {
        let (table, Owners { contents, prompts, pairs }) = (kind.table(), Owners::of(kind));
        let its = |owners: &str| format!("(SELECT owner FROM ({owners}) WHERE name_id = ?1 ORDER BY owner)");
        let (contents, prompts, pairs) = (its(contents), its(prompts), its(pairs));
        let sql = format!(
            "SELECT name, parents, other_prompts, active, archived, listed, hidden,
                 (SELECT name FROM {table} WHERE key = ?2 AND id != ?1), epoch, content_ids, prompt_ids, pair_ids
             FROM {table}, (SELECT epoch FROM library),
                 (SELECT count(*) FILTER (WHERE NOT EXISTS (SELECT 1 FROM images WHERE content_id = owner AND state = 0)) AS hidden,
                      json_group_array(owner) AS content_ids FROM {contents}),
                 (SELECT count(*) FILTER (WHERE is_parent) AS parents, count(*) FILTER (WHERE NOT is_parent) AS other_prompts,
                      json_group_array(owner ORDER BY owner) AS prompt_ids FROM {prompts} CROSS JOIN prompts ON id = owner),
                 (SELECT count(*) FILTER (WHERE NOT archived) AS active, count(*) FILTER (WHERE archived) AS archived,
                      json_group_array(owner ORDER BY owner) AS pair_ids FROM {pairs} CROSS JOIN pairs ON id = owner)
             WHERE id = ?1"
        );
        let row = assembled(sql).bind(id.0).bind(new_name.map(name_key)).fetch_optional(connection).await.db()?;
        let row = row.ok_or(Error::NotFound(kind.noun(), id.0))?;
        let row = &mut Columns::of(&row);
        let mut impact = Self {
            id,
            name: row.take()?,
            parents: row.take()?,
            other_prompts: row.take()?,
            active_variants: row.take()?,
            archived_variants: row.take()?,
            images: row.take()?,
            hidden_images: row.take()?,
            merges_into: row.take()?,
            token: String::new(),
        };
        let target = impact.merges_into.as_deref().unwrap_or_default();
        let parts = [table, &impact.name, target, row.take()?, row.take()?, row.take()?, row.take()?];
        impact.token = hex::encode(digest(&parts.map(str::as_bytes)));
        Ok(impact)
    }
}
