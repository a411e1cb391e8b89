//! Keeping views true when a tag, category or collection is renamed.

use sqlx::SqliteConnection;

use super::{ViewState, list};
use crate::error::DatabaseResult;
use crate::names::name_key;
use crate::search::quoting::field_term;
use crate::search::spans::spans;
use crate::{NameKind, Result};

/// Puts `new` wherever a view searches or filters by `old`.
pub(crate) async fn rename_in_views(
    connection: &mut SqliteConnection,
    kind: NameKind,
    old: &str,
    new: &str,
) -> Result<()> {
    for view in list(connection).await? {
        let state = renamed(view.state.clone(), kind.noun(), old, new);
        // A longer name can take a query past its limit, which must not stop the renaming.
        if let Some(json) = state.to_column().ok().filter(|_| state != view.state) {
            let update = sqlx::query("UPDATE saved_views SET state = ? WHERE id = ?").bind(json).bind(view.id.0);
            update.execute(&mut *connection).await.db()?;
        }
    }
    Ok(())
}

fn renamed(mut state: ViewState, field: &str, old: &str, new: &str) -> ViewState {
    let is_old = |name: &str| name_key(name) == name_key(old);
    let terms = spans(&state.q).filter(|span| span.field.is_some_and(|name| name.eq_ignore_ascii_case(field)));
    let ranges = Vec::from_iter(terms.filter(|span| is_old(&span.value)).map(|span| span.range));
    for range in ranges.into_iter().rev() {
        state.q.replace_range(range, &field_term(field, new));
    }
    state.filters.get_mut(field).into_iter().flatten().filter(|name| is_old(name)).for_each(|name| *name = new.into());
    state
}
