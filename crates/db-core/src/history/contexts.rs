//! Storing the prompts that runs used.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::SqliteConnection;

use super::limits::Report;
use super::uses::Use;
use super::{Provenance, RunContext, RunText, texts};
use crate::Result;
use crate::error::DatabaseResult;
use crate::ingest::setups;
use crate::sql::{json_list, with_values};

/// Gives runs the contexts of their reports in place of any that they have, and links them to their prompts.
pub(super) async fn store(
    connection: &mut SqliteConnection,
    reports: &BTreeMap<i64, &Report<'_>>,
    used: &[Use<'_>],
) -> Result<()> {
    let runs = BTreeSet::from_iter(reports.keys().copied().chain(used.iter().map(|one| one.run)));
    if runs.is_empty() {
        return Ok(());
    }
    let runs = json_list(runs);
    let released = texts::count(connection, &runs, -1).await?;
    // What was counted stays, for erasing to take it back.
    let provisional = "DELETE FROM run_contexts WHERE run_id IN (SELECT value FROM json_each(?1));
        DELETE FROM run_prompts WHERE run_id IN (SELECT value FROM json_each(?1)) AND prompt_id IS NULL";
    sqlx::query(provisional).bind(json_list(reports.keys().copied())).execute(&mut *connection).await.db()?;

    let contexts: Vec<(i64, i64, &RunContext)> = reports
        .iter()
        .flat_map(|(&run, report)| (0..).zip(&report.contexts).map(move |(position, one)| (run, position, one)))
        .collect();
    let of_contexts = contexts.iter().flat_map(|(.., context)| parts(context).flatten()).map(|part| part.text.as_str());
    let of_uses = used.iter().flat_map(|one| one.negative.into_iter().chain([one.positive]));
    let all = Vec::from_iter(of_contexts.chain(of_uses));
    let text_ids = texts::store(connection, all.into_iter()).await?;
    let given = Vec::from_iter(contexts.iter().filter_map(|(.., context)| context.setup.as_ref()));
    let mut setup_ids = setups::store(connection, &given).await?.into_iter();
    let rows = Vec::from_iter(contexts.iter().map(|one| (one, one.2.setup.as_ref().and_then(|_| setup_ids.next()))));

    let head = format!(
        "INSERT INTO run_contexts (run_id, position, anchor, setup_id, seed, {}, recorded)",
        texts::PARTS.join(",")
    );
    let insert = [&head, "(?,?,?,?,?,?,?,?,?,?,?,?,?,?)", ""];
    with_values(connection, insert, &rows, |statement, ((run, position, context), setup)| {
        let statement = statement.bind(run).bind(position).bind(&context.anchor).bind(setup);
        let (mut statement, mut recorded) = (statement.bind(context.seed.map(u64::cast_signed)), 0);
        for (bit, part) in parts(context).enumerate() {
            statement = statement.bind(part.map(|part| text_ids[part.text.as_str()]));
            recorded |= i64::from(part.is_some_and(|part| part.provenance == Provenance::Recorded)) << bit;
        }
        statement.bind(recorded)
    })
    .await?;

    let id = |text: Option<&str>| text.map_or(0, |text| text_ids[text]);
    let mut links = Vec::from_iter(
        used.iter().map(|one| (one.run, [id(Some(one.positive)), id(one.negative)], Some(one.prompt), one.pair)),
    );
    for &(run, _, RunContext { positive, negative, .. }) in &contexts {
        let both = [positive, negative];
        let effective = both.map(|prompt| prompt.effective.as_ref().map(|known| known.text.as_str()));
        for texts in [both.map(|prompt| prompt.typed()), effective] {
            links.extend((texts != [None, None]).then(|| (run, texts.map(id), None, None)));
        }
    }
    let insert =
        ["INSERT OR IGNORE INTO run_prompts (run_id, positive_id, negative_id, prompt_id, pair_id)", "(?,?,?,?,?)", ""];
    with_values(connection, insert, &links, |statement, (run, [positive, negative], prompt, pair)| {
        statement.bind(run).bind(positive).bind(negative).bind(prompt).bind(pair)
    })
    .await?;

    texts::count(connection, &runs, 1).await?;
    texts::remove(connection, released).await
}

/// In the order of [`texts::PARTS`].
fn parts(context: &RunContext) -> impl Iterator<Item = Option<&RunText>> {
    context.positive.parts().into_iter().chain(context.negative.parts())
}
