//! The columns that say how a file was made. Images have them, and so do the verdicts and fills that overrule them.

use sqlx::SqliteConnection;

use super::{setups, texts};
use crate::sql::Statement;
use crate::{Facts, Result};

pub(crate) const NAMES: &str = "positive_id, negative_id, setup_id, seed, pass_seeds";

pub(crate) struct GenerationColumns {
    text_ids: [Option<i64>; 2],
    setup_id: i64,
    seed: Option<i64>,
    pass_seeds: Option<String>,
}

/// Stores all that the columns refer to. Each set of facts comes with its file's time, in milliseconds.
pub(crate) async fn store(
    connection: &mut SqliteConnection,
    dated: &[(&Facts, i64)],
) -> Result<Vec<GenerationColumns>> {
    let setup_ids = setups::store(connection, &Vec::from_iter(dated.iter().map(|(facts, _)| &facts.setup))).await?;
    let text_ids = texts::store(connection, dated).await?;
    let columns =
        dated.iter().zip(setup_ids).zip(text_ids).map(|(((facts, _), setup_id), text_ids)| GenerationColumns {
            text_ids,
            setup_id,
            seed: facts.seed.map(u64::cast_signed),
            pass_seeds: (!facts.pass_seeds.is_empty()).then(|| serde_json::json!(facts.pass_seeds).to_string()),
        });
    Ok(columns.collect())
}

impl GenerationColumns {
    /// Binds them in the order of [`NAMES`].
    pub fn bind<'q>(&self, statement: Statement<'q>) -> Statement<'q> {
        statement
            .bind(self.text_ids[0])
            .bind(self.text_ids[1])
            .bind(self.setup_id)
            .bind(self.seed)
            .bind(&self.pass_seeds)
    }
}
