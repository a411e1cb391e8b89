//! Erasing runs, and all that only they held.

use serde::Serialize;
use sqlx::SqliteConnection;

use super::{RunFilter, texts, uses};
use crate::error::DatabaseResult;
use crate::images::json;
use crate::library::Durability;
use crate::prompts::{delete_unreferenced, select_ids};
use crate::review::overrule;
use crate::search::filter::Selected;
use crate::sql::{assembled, json_list, last_id, map_rows};
use crate::{Error, Library, Result, RunId};

const WANTED: &str = "(SELECT value FROM json_each(?1))";

/// The runs to erase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunSelection {
    /// These, which must all exist.
    Runs(Vec<RunId>),
    /// All that match.
    Matching {
        /// What they match. The default is every run.
        filter: RunFilter,
        /// A plan's `up_to`, which spares the runs that have arrived since.
        up_to: Option<RunId>,
    },
}

/// What erasing takes, or would take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Erasure {
    /// How many runs.
    pub runs: u64,
    /// How many listed prompts go too: those that only these runs brought, and that nobody has edited.
    pub prompts: u64,
    /// How many images lose what these runs told of them. No file is touched.
    pub images: u64,
    /// The newest run at the time.
    pub up_to: RunId,
}

impl Library {
    /// What [`Library::erase_runs`] would do now.
    pub async fn plan_erasure(&self, selection: &RunSelection) -> Result<Erasure> {
        // What else goes depends on what is left, so the plan is the erasure itself, rolled back.
        let mut transaction = self.begin(Durability::Derived).await?;
        let plan = erase(&mut transaction, selection).await?;
        transaction.rollback().await.db().map(|()| plan)
    }

    /// Erases runs for good. Their hosts may report them again, and they stay erased.
    pub async fn erase_runs(&self, selection: &RunSelection) -> Result<Erasure> {
        let mut transaction = self.begin(Durability::Synced).await?;
        sqlx::query("PRAGMA secure_delete = ON").execute(&mut *transaction).await.db()?;
        let erased = async move {
            let erasure = erase(&mut transaction, selection).await?;
            // An index only notes a deletion, and keeps the words until it is merged.
            let merge = "INSERT INTO run_words (run_words) VALUES ('optimize');
                INSERT INTO text_words (text_words) VALUES ('optimize')";
            if erasure.runs > 0 {
                sqlx::query(merge).execute(&mut *transaction).await.db()?;
                self.publish(transaction).await?;
            }
            Ok(erasure)
        };
        let erased = erased.await;
        let flush = "PRAGMA secure_delete = OFF; PRAGMA wal_checkpoint(TRUNCATE)";
        sqlx::query(flush).execute(self.writer()).await.db()?;
        erased
    }
}

async fn erase(connection: &mut SqliteConnection, selection: &RunSelection) -> Result<Erasure> {
    let up_to = RunId(last_id(connection, "runs").await?);
    let ids = choose(connection, selection, up_to).await?;
    let (count, runs) = (ids.len() as u64, json_list(ids));

    let named = format!(
        "SELECT p.id FROM ({}) CROSS JOIN run_texts t ON t.id = text_id CROSS JOIN prompts p ON p.digest = prompt_digest
         UNION SELECT prompt_id FROM fills f CROSS JOIN texts t ON t.id IN (f.positive_id, f.negative_id)
         WHERE run_id IN {WANTED} AND prompt_id NOT NULL",
        texts::references(&format!("IN {WANTED}"))
    );
    let named = json_list(select_ids(connection, &named, &runs).await?);
    let filled = format!(
        "SELECT i.id FROM fills CROSS JOIN images i USING (content_id) WHERE run_id IN {WANTED} AND i.state = 0
         AND +i.id IN (SELECT image_id FROM overruled) AND NOT EXISTS (SELECT 1 FROM verdicts WHERE content_id = i.content_id AND stands)"
    );
    let images = select_ids(connection, &filled, &runs).await?.len() as u64;
    let contents = format!("SELECT content_id AS id FROM fills WHERE run_id IN {WANTED}");
    let contents = select_ids(connection, &contents, &runs).await?;

    // A run in progress stays one, so that its finish is known for the same run.
    let empty = format!(
        "UPDATE runs SET erased = 1, outcome = iif(outcome IN ('running', 'unfinished'), outcome, 'unknown'),
            finished_at = NULL, reason = NULL, cached = 0, diagnostics = NULL,
            contexts_state = 'not_captured', contexts_digest = NULL, outputs_state = 'not_captured', outputs_digest = NULL
         WHERE id IN {WANTED}"
    );
    assembled(empty).bind(&runs).execute(&mut *connection).await.db()?;
    uses::uncount(connection, &runs).await?;
    let released = texts::count(connection, &runs, -1).await?;
    let tables = ["run_contexts", "run_prompts", "run_outputs", "fills"];
    let delete = tables.map(|table| format!("DELETE FROM {table} WHERE run_id IN {WANTED}")).join(";");
    assembled(delete).bind(&runs).execute(&mut *connection).await.db()?;
    texts::remove(connection, released).await?;
    overrule::apply_to_contents(connection, contents).await?;

    // A setup's notes can hold the texts of further passes.
    let users = ["images", "run_contexts", "verdicts", "overruled", "fills"];
    let unused = users.map(|table| format!(" EXCEPT SELECT DISTINCT setup_id FROM {table}")).concat();
    let delete = format!("DELETE FROM setups WHERE id IN (SELECT id FROM setups{unused})");
    assembled(delete).execute(&mut *connection).await.db()?;

    let pairs = format!(
        "SELECT id FROM pairs v WHERE positive_id IN {WANTED} AND uses = 0 AND +id IN (SELECT id FROM pairs_from_runs)"
    );
    let prompts = format!(
        "SELECT id FROM prompts p WHERE id IN {WANTED} AND uses = 0 AND +id IN (SELECT id FROM prompts_from_runs)
         AND NOT EXISTS (SELECT 1 FROM run_texts WHERE prompt_digest = p.digest)"
    );
    let (pairs, prompts) =
        (select_ids(connection, &pairs, &named).await?, select_ids(connection, &prompts, &named).await?);
    Ok(Erasure { runs: count, prompts: delete_unreferenced(connection, prompts, pairs).await?, images, up_to })
}

async fn choose(connection: &mut SqliteConnection, selection: &RunSelection, newest: RunId) -> Result<Vec<i64>> {
    match selection {
        RunSelection::Runs(ids) => {
            let existing = format!("SELECT id FROM runs WHERE id IN {WANTED} AND NOT erased");
            let mut found = select_ids(connection, &existing, &json_list(ids.iter().map(|id| id.0))).await?;
            found.sort_unstable();
            let absent = ids.iter().find(|id| found.binary_search(&id.0).is_err());
            absent.map_or(Ok(found), |id| Err(Error::NotFound("run", id.0)))
        }
        RunSelection::Matching { filter, up_to } => {
            let condition = filter.condition(up_to.unwrap_or(newest).0)?;
            let select = condition.within("SELECT json_group_array(r.id) FROM runs r WHERE ", "");
            Ok(map_rows(&select.fetch(connection, &mut Selected::default()).await?, json)?.remove(0))
        }
    }
}
