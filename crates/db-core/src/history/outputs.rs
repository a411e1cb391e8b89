//! Storing the files that runs reported, tying them to content, and filling in what those files leave unknown.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use sqlx::SqliteConnection;

use super::limits::{Report, path};
use crate::contents::SAME_HASH;
use crate::error::DatabaseResult;
use crate::ingest::columns;
use crate::review::overrule;
use crate::sql::{json_list, map_rows, with_values};
use crate::{Facts, HostId, Result};

/// Gives runs the outputs of their reports, untied, in place of any that they have.
pub(super) async fn store(connection: &mut SqliteConnection, reports: &BTreeMap<i64, &Report<'_>>) -> Result<()> {
    let provisional = sqlx::query("DELETE FROM run_outputs WHERE run_id IN (SELECT value FROM json_each(?))");
    provisional.bind(json_list(reports.keys().copied())).execute(&mut *connection).await.db()?;
    let outputs =
        Vec::from_iter(reports.iter().flat_map(|(run, report)| report.outputs.iter().map(move |one| (run, one))));
    let insert = ["INSERT INTO run_outputs (run_id, node, ordinal, path, transient)", "(?,?,?,?,?)", ""];
    with_values(connection, insert, &outputs, |statement, (run, output)| {
        statement.bind(run).bind(&output.node).bind(output.ordinal).bind(path(output)).bind(output.transient)
    })
    .await
    .map(drop)
}

/// Ties the outputs of reports, each with its run's id and time, where they are untied. It returns the runs that gained.
pub(super) async fn tie(
    connection: &mut SqliteConnection,
    host: HostId,
    reports: &[(i64, i64, &Report<'_>)],
) -> Result<BTreeSet<i64>> {
    let outputs = reports.iter().flat_map(|&(run, at, report)| report.outputs.iter().map(move |one| (run, at, &**one)));
    let outputs = Vec::from_iter(outputs.filter(|(.., output)| !output.transient)).into_iter();
    let hashed = Vec::from_iter(outputs.clone().filter_map(|(run, at, one)| Some((one.content?, run, at, one))));
    let head = "UPDATE run_outputs SET content_id = c.id FROM (";
    let tail = format!(
        ") CROSS JOIN contents c ON {SAME_HASH}
         WHERE (run_id, node, ordinal, path) = (column2, column3, column4, column5) AND content_id IS NULL RETURNING run_id"
    );
    let mut rows =
        with_values(connection, [head, "(?,?,?,?,?)", &tail], &hashed, |statement, (sha256, run, _, one)| {
            statement.bind(&sha256.0[..]).bind(run).bind(&one.node).bind(one.ordinal).bind(path(one))
        })
        .await?;

    // A cached node names the file of the last run in which it really ran.
    let cached = Vec::from_iter(outputs.filter(|(.., output)| output.cached && output.content.is_none()));
    let head = format!(
        "UPDATE run_outputs SET content_id = earlier FROM (SELECT *, (
            SELECT content_id FROM run_outputs o INDEXED BY tied_outputs_by_path CROSS JOIN runs r ON r.id = o.run_id
            WHERE o.path = column4 AND o.content_id NOT NULL AND o.run_id < column1 AND r.host_id = {host}
            ORDER BY o.run_id DESC LIMIT 1) AS earlier FROM ("
    );
    let tail = ")) WHERE (run_id, node, ordinal, path) = (column1, column2, column3, column4)
        AND content_id IS NULL AND earlier NOT NULL RETURNING run_id";
    rows.extend(
        with_values(connection, [&head, "(?,?,?,?)", tail], &cached, |statement, (run, _, one)| {
            statement.bind(run).bind(&one.node).bind(one.ordinal).bind(path(one))
        })
        .await?,
    );
    let mut gained = BTreeSet::from_iter(map_rows(&rows, |row| row.take())?);

    let offered: Vec<_> =
        hashed.iter().filter_map(|&(sha256, run, at, one)| Some((sha256, run, at, one.fill.as_ref()?))).collect();
    let numbered = Vec::from_iter((0_i64..).zip(&offered));
    let tail = format!(
        ") CROSS JOIN contents c ON {SAME_HASH} WHERE NOT EXISTS (SELECT 1 FROM fills WHERE content_id = c.id AND run_id NOT NULL)
         AND EXISTS (SELECT 1 FROM run_outputs WHERE content_id = c.id AND run_id = column2) GROUP BY c.id"
    );
    let select = ["SELECT min(column3), c.id FROM (", "(?,?,?)", &tail];
    let rows = with_values(connection, select, &numbered, |statement, (number, (sha256, run, ..))| {
        statement.bind(&sha256.0[..]).bind(run).bind(number)
    })
    .await?;
    let contents = HashMap::<i64, i64>::from_iter(map_rows(&rows, |row| Ok((row.take()?, row.take()?)))?);
    let fills =
        numbered.iter().filter_map(|&(number, &(_, run, at, facts))| Some((*contents.get(&number)?, run, facts, at)));
    let fills = Vec::from_iter(fills);
    gained.extend(fills.iter().map(|&(_, run, ..)| run));
    fill(connection, &fills).await?;
    Ok(gained)
}

/// Files each set of facts under its content and run, and gives it to that content's images.
async fn fill(connection: &mut SqliteConnection, fills: &[(i64, i64, &Facts, i64)]) -> Result<()> {
    if fills.is_empty() {
        return Ok(());
    }
    let dated = Vec::from_iter(fills.iter().map(|&(.., facts, at)| (facts, at)));
    let rows = Vec::from_iter(fills.iter().zip(columns::store(connection, &dated).await?));
    let names = format!("run_id, {}", columns::NAMES);
    let head = format!("INSERT INTO fills (content_id, {names})");
    // A run knows better than an old library's link.
    let theirs = names.replace(", ", ", excluded.");
    let tail = format!("ON CONFLICT DO UPDATE SET ({names}) = (excluded.{theirs}) WHERE run_id IS NULL");
    with_values(connection, [&head, "(?,?,?,?,?,?,?)", &tail], &rows, |statement, ((content, run, ..), columns)| {
        columns.bind(statement.bind(content).bind(run))
    })
    .await?;
    overrule::apply_to_contents(connection, fills.iter().map(|&(content, ..)| content).collect()).await
}
