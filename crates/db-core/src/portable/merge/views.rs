//! Merging saved views. One whose name is taken by another is kept under a numbered name.

use sqlx::SqliteConnection;

use crate::names::name_key;
use crate::portable::records::{self, SourcePaths};
use crate::portable::report::Outcome;
use crate::portable::{ImportReport, PortableView, RecordKind};
use crate::search::views::{MOST_VIEWS, TOO_MANY_VIEWS};
use crate::sql::with_values;
use crate::{Result, SourceId};

/// No source has this id, so a view finds nothing until the one that it awaits is added.
const AWAITED: SourceId = SourceId(0);
/// Leaves room for a number within the limit of a name.
const MOST_STEM_CHARACTERS: usize = 90;

pub(super) async fn merge(
    connection: &mut SqliteConnection,
    input: &[PortableView],
    report: &mut ImportReport,
) -> Result<()> {
    let sources = SourcePaths::read(connection).await?;
    let mut known = records::views(connection, &sources).await?;
    let mut added = Vec::new();
    for view in input {
        let source = view.source.as_ref().and_then(|tail| sources.ending_in(tail).next());
        let awaited = view.source.as_deref().filter(|_| source.is_none());
        let state = view.local_state(source.or(Some(AWAITED)))?;
        let mut local = PortableView::of(view.name.trim().into(), &state, &sources, awaited);

        let stem: String = local.name.chars().take(MOST_STEM_CHARACTERS).collect();
        let mut number = 1;
        let exists = loop {
            match known.iter().find(|ours| name_key(&ours.name) == name_key(&local.name)) {
                Some(ours) if (&ours.source, &ours.state) != (&local.source, &local.state) => number += 1,
                found => break found.is_some(),
            }
            local.name = format!("{stem} ({number})");
        };
        report.count(RecordKind::Views, Outcome::of(exists, false));
        if !exists && known.len() >= MOST_VIEWS {
            return Err(TOO_MANY_VIEWS);
        } else if !exists {
            let name = &local.name;
            report
                .notices
                .extend((number > 1).then(|| format!("Another view is called `{stem}`, so this one is `{name}`.")));
            report.notices.extend(awaited.map(|tail| format!("The view `{name}` waits for a source called `{tail}`.")));
            added.push((name.clone(), state.to_column()?, awaited, added.len() as i64));
            known.push(local);
        }
    }

    let head = "INSERT INTO saved_views (name, state, awaited_source, position)
        SELECT column1, column2, column3, column4 + (SELECT coalesce(max(position) + 1, 0) FROM saved_views) FROM (";
    with_values(connection, [head, "(?,?,?,?)", ")"], &added, |statement, (name, state, awaited, position)| {
        statement.bind(name).bind(state).bind(awaited).bind(position)
    })
    .await
    .map(drop)
}
