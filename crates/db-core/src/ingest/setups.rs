//! Storing each distinct setup once.

use foldhash::HashSet;

use sqlx::SqliteConnection;

use crate::ids::{Digest, digest};
use crate::sql::{ids_by_digest, with_values};
use crate::{Result, Setup};

/// Returns the id of each.
pub(crate) async fn store(connection: &mut SqliteConnection, setups: &[&Setup]) -> Result<Vec<i64>> {
    let mut distinct: Vec<(Digest, &Setup)> = Vec::new();
    let mut seen = HashSet::default();
    let mut digests = Vec::with_capacity(setups.len());
    // Neighbouring files mostly share a setup, and comparing is cheaper than hashing.
    for run in setups.chunk_by(|a, b| a == b) {
        let setup = run[0];
        let digest = setup_digest(setup);
        if seen.insert(digest) {
            distinct.push((digest, setup));
        }
        digests.extend(std::iter::repeat_n(digest, run.len()));
    }

    let head =
        "INSERT INTO setups (digest, model, sampler, scheduler, steps, cfg, generator, loras, node_types, details)";
    // Storing a setup again heals a damaged copy.
    let tail =
        "ON CONFLICT DO UPDATE SET (model, sampler, scheduler, steps, cfg, generator, loras, node_types, details) =
        (excluded.model, excluded.sampler, excluded.scheduler, excluded.steps, excluded.cfg, excluded.generator,
         excluded.loras, excluded.node_types, excluded.details) RETURNING digest, id";
    let rows =
        with_values(connection, [head, "(?,?,?,?,?,?,?,?,?,?)", tail], &distinct, |statement, (digest, setup)| {
            statement
                .bind(&digest[..])
                .bind(&setup.model)
                .bind(&setup.sampler)
                .bind(&setup.scheduler)
                .bind(setup.steps)
                .bind(setup.cfg)
                .bind(&setup.generator)
                .bind(serde_json::json!(setup.loras).to_string())
                .bind(setup.node_types.join("\n"))
                .bind(&*setup.details)
        })
        .await?;
    let ids = ids_by_digest(&rows)?;
    Ok(digests.iter().map(|digest| ids[&digest[..]]).collect())
}

fn setup_digest(setup: &Setup) -> Digest {
    let Setup { generator, model, sampler, scheduler, steps, cfg, loras, node_types, details } = setup;
    let settings = serde_json::json!([generator, model, sampler, scheduler, steps, cfg, loras]).to_string();
    digest(&[settings.as_bytes(), node_types.join("\n").as_bytes(), details.as_bytes()])
}
