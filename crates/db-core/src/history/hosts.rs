//! The ComfyUI servers that runs come from, and the times when they were out of sight.

use serde::Serialize;
use serde_json::{Value, json};
use sqlx::SqliteConnection;

use crate::error::DatabaseResult;
use crate::images::json;
use crate::library::Durability;
use crate::sql::{Columns, assembled};
use crate::{Error, HostId, Library, Result, SourceId};

const COLUMNS: &str = "id, url, coalesce(name, url), followed, source_id, coalesce(folders, 'null'), last_contact_at";

/// Where runs come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = StoredHost))]
pub struct Host {
    /// Its id.
    pub id: HostId,
    /// Its address, or for imported runs any text that tells it from other hosts.
    pub url: String,
    /// What to call it; its address by default.
    pub name: String,
    /// Whether its runs are being recorded.
    pub followed: bool,
    /// The source that its outputs land in.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub source_id: Option<SourceId>,
    /// Its folders as it gave them, or null.
    pub folders: Value,
    /// When it last answered.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub last_contact_at: Option<i64>,
}

/// A host to add or change. What is absent stays as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewHost {
    /// Its address, which identifies it.
    pub url: String,
    /// What to call it.
    pub name: Option<String>,
    /// Whether its runs are to be recorded.
    pub followed: bool,
    /// The source that its outputs land in.
    pub source: Option<SourceId>,
    /// Its folders, which the library returns untouched.
    pub folders: Option<Value>,
}

impl Library {
    /// Adds a host, or changes the one with that address.
    pub async fn save_host(&self, host: &NewHost) -> Result<Host> {
        if host.url.trim().is_empty() {
            return Err(Error::Invalid("a host's address cannot be blank".into()));
        }
        let sql = format!(
            "INSERT INTO hosts (id, url, name, followed, source_id, folders)
             VALUES ((SELECT id FROM hosts WHERE url = ?1), ?1, ?2, ?3, (SELECT id FROM sources WHERE id = ?4), ?5)
             ON CONFLICT DO UPDATE SET name = coalesce(excluded.name, name), followed = excluded.followed,
                source_id = coalesce(excluded.source_id, source_id), folders = coalesce(excluded.folders, folders)
             RETURNING {COLUMNS}"
        );
        let statement = assembled(sql).bind(&host.url).bind(&host.name).bind(host.followed);
        let statement = statement.bind(host.source.map(|id| id.0)).bind(host.folders.as_ref().map(Value::to_string));
        let mut transaction = self.begin(Durability::Synced).await?;
        let saved = take(&mut Columns::of(&statement.fetch_one(&mut *transaction).await.db()?))?;
        self.publish(transaction).await.map(|()| saved)
    }

    /// Every host, oldest first.
    pub async fn hosts(&self) -> Result<Vec<Host>> {
        self.select(assembled(format!("SELECT {COLUMNS} FROM hosts ORDER BY id")), take).await
    }

    /// One host.
    pub async fn host(&self, id: HostId) -> Result<Host> {
        self.hosts().await?.into_iter().find(|host| host.id == id).ok_or(Error::NotFound("host", id.0))
    }

    /// Stops following a host. Its runs stay, and one that never had any is forgotten.
    pub async fn unfollow_host(&self, id: HostId) -> Result<()> {
        let mut transaction = self.begin(Durability::Synced).await?;
        require(&mut transaction, id).await?;
        give_up_on(&mut transaction, id, &[]).await?;
        let sql = "UPDATE hosts SET followed = 0 WHERE id = ?1;
            UPDATE host_gaps SET ended_at = max(began_at, ?2) WHERE host_id = ?1 AND ended_at IS NULL;
            DELETE FROM hosts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE host_id = ?1)";
        sqlx::query(sql).bind(id.0).bind(crate::prompts::now()).execute(&mut *transaction).await.db()?;
        self.publish(transaction).await
    }

    /// Notes that a host answered at `at`, and was working on the jobs `running`.
    ///
    /// Its other runs in progress become unfinished. So do all of them, two minutes after its last contact.
    pub async fn note_contact(&self, id: HostId, at: i64, running: &[String]) -> Result<()> {
        let mut transaction = self.begin(Durability::Derived).await?;
        let contact = sqlx::query("UPDATE hosts SET last_contact_at = ? WHERE id = ?").bind(at).bind(id.0);
        contact.execute(&mut *transaction).await.db()?;
        if give_up_on(&mut transaction, id, running).await? {
            self.publish(transaction).await
        } else {
            transaction.commit().await.db()
        }
    }

    /// Records a time in which runs may have been missed, or ends the one that began then.
    pub async fn record_gap(&self, id: HostId, began_at: i64, ended_at: Option<i64>) -> Result<()> {
        let mut transaction = self.begin(Durability::Derived).await?;
        require(&mut transaction, id).await?;
        let sql = "INSERT OR REPLACE INTO host_gaps (host_id, began_at, ended_at) VALUES (?1, ?2, max(?2, ?3))";
        sqlx::query(sql).bind(id.0).bind(began_at).bind(ended_at).execute(&mut *transaction).await.db()?;
        if ended_at.is_none() {
            give_up_on(&mut transaction, id, &[]).await?;
        }
        self.publish(transaction).await
    }

    /// Ends a host's open gap. With no time it is removed, as one in which nothing was missed.
    pub async fn close_gap(&self, id: HostId, ended_at: Option<i64>) -> Result<()> {
        let sql = "UPDATE host_gaps SET ended_at = max(began_at, ?2) WHERE host_id = ?1 AND ended_at IS NULL;
            DELETE FROM host_gaps WHERE host_id = ?1 AND ended_at IS NULL";
        let mut transaction = self.begin(Durability::Derived).await?;
        if sqlx::query(sql).bind(id.0).bind(ended_at).execute(&mut *transaction).await.db()?.rows_affected() > 0 {
            self.publish(transaction).await?;
        }
        Ok(())
    }
}

pub(super) async fn require(connection: &mut SqliteConnection, id: HostId) -> Result<()> {
    let found = sqlx::query("SELECT 1 FROM hosts WHERE id = ?").bind(id.0).fetch_optional(connection).await.db()?;
    found.map(drop).ok_or(Error::NotFound("host", id.0))
}

/// Calls a host's runs in progress unfinished, but for those of the jobs `running`. It says whether there were any.
async fn give_up_on(connection: &mut SqliteConnection, id: HostId, running: &[String]) -> Result<bool> {
    let sql = "UPDATE runs INDEXED BY runs_in_progress SET outcome = 'unfinished'
        WHERE outcome = 'running' AND host_id = ? AND job_id NOT IN (SELECT value FROM json_each(?))";
    let update = sqlx::query(sql).bind(id.0).bind(json!(running).to_string());
    Ok(update.execute(connection).await.db()?.rows_affected() > 0)
}

fn take(row: &mut Columns<'_>) -> Result<Host> {
    Ok(Host {
        id: HostId(row.take()?),
        url: row.take()?,
        name: row.take()?,
        followed: row.take()?,
        source_id: row.take::<Option<i64>>()?.map(SourceId),
        folders: json(row)?,
        last_contact_at: row.take()?,
    })
}
