//! The history of jobs. Summaries and reports are the job registry's own text.

use crate::error::DatabaseResult;
use crate::library::Durability;
use crate::sql::{Statement, json_list};
use crate::{Error, Library, Result};

/// A job in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredJob {
    /// Its id. Later jobs have larger ones.
    pub id: i64,
    /// Its summary, as it was saved.
    pub summary: String,
}

impl Library {
    /// Adds a job that has not ended, and returns its id.
    pub async fn create_job(&self, summary: &str) -> Result<i64> {
        self.write_job(sqlx::query("INSERT INTO jobs (summary) VALUES (?)").bind(summary)).await
    }

    /// Replaces the summary of a job, unless it has ended.
    pub async fn update_job(&self, job: &StoredJob) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET summary = ? WHERE id = ? AND report IS NULL");
        self.write_job(update.bind(&job.summary).bind(job.id)).await.map(drop)
    }

    /// Stores a job's last summary and its report.
    pub async fn end_job(&self, job: &StoredJob, report: &[u8]) -> Result<()> {
        self.write_job(ending(job, report)?).await.map(drop)
    }

    /// Forgets jobs.
    pub async fn delete_jobs(&self, ids: impl IntoIterator<Item = i64>) -> Result<()> {
        let delete = sqlx::query("DELETE FROM jobs WHERE id IN (SELECT value FROM json_each(?))");
        self.write_job(delete.bind(json_list(ids))).await.map(drop)
    }

    /// All stored jobs, oldest first.
    pub async fn jobs(&self) -> Result<Vec<StoredJob>> {
        let select = sqlx::query("SELECT id, summary FROM jobs ORDER BY id");
        self.select(select, |row| Ok(StoredJob { id: row.take()?, summary: row.take()? })).await
    }

    /// The report of a job that has ended.
    pub async fn job_report(&self, id: i64) -> Result<Option<Vec<u8>>> {
        let select = sqlx::query("SELECT report FROM jobs WHERE id = ? AND report NOT NULL").bind(id);
        let damaged = |_| Error::Damaged(format!("the report of job {id} cannot be read"));
        Ok(self.select(select, |row| zstd::decode_all(row.take::<&[u8]>()?).map_err(damaged)).await?.pop())
    }

    async fn write_job(&self, statement: Statement<'_>) -> Result<i64> {
        let mut transaction = self.begin(Durability::Derived).await?;
        let id = statement.execute(&mut *transaction).await.db()?.last_insert_rowid();
        transaction.commit().await.db()?;
        Ok(id)
    }
}

/// The statement that stores a job's last summary and its report.
pub(crate) fn ending<'a>(job: &'a StoredJob, report: &[u8]) -> Result<Statement<'a>> {
    let report = zstd::bulk::compress(report, 3).map_err(|error| Error::Storage(error.to_string()))?;
    Ok(sqlx::query("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?)").bind(job.id).bind(&job.summary).bind(report))
}
