//! Searches that are kept under a name.

mod names;
mod state;

use serde::Serialize;
use sqlx::SqliteConnection;

pub(crate) use self::names::rename_in_views;
pub use self::state::{Layout, ViewPage, ViewState};
use crate::error::DatabaseResult;
use crate::library::Durability;
use crate::names::name_key;
use crate::sql::{json_list, map_rows};
use crate::{Error, Library, Result, Search, ViewId};

const MOST_NAME_CHARACTERS: usize = 100;
pub(crate) const MOST_VIEWS: usize = 1000;
pub(crate) const TOO_MANY_VIEWS: Error = Error::OverLimit { what: "the number of views", limit: "1,000" };

/// A saved view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct View {
    /// Its id.
    pub id: ViewId,
    /// No other view has it, in any case.
    pub name: String,
    /// Its place in the list, from 0.
    pub position: usize,
    /// What it shows.
    pub state: ViewState,
    /// The source that it names has been removed, so it shows nothing.
    pub source_gone: bool,
}

/// A change of a view. What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ViewChange {
    /// Another name.
    pub name: Option<String>,
    /// Another state.
    pub state: Option<ViewState>,
    /// Another place in the list; past the end means last.
    pub position: Option<usize>,
}

impl View {
    /// The search that it stands for, or why it has none.
    pub fn search(&self) -> Result<Search> {
        let fault = match self.state.page {
            ViewPage::Library => "lists prompts, not images",
            ViewPage::Images if self.source_gone => "is of a source that has been removed",
            ViewPage::Images => return Ok(self.state.search()),
        };
        Err(Error::Invalid(format!("the view `{}` {fault}", self.name)))
    }
}

impl Library {
    /// The saved views, in order. One that cannot be read is left out, and stays stored.
    pub async fn views(&self) -> Result<Vec<View>> {
        list(&mut *self.readers().acquire().await.db()?).await
    }

    /// The view with this name, in any case.
    pub async fn view_named(&self, name: &str) -> Result<View> {
        let found = self.views().await?.into_iter().find(|view| name_key(&view.name) == name_key(name));
        found.ok_or_else(|| Error::Invalid(format!("there is no view named `{name}`")))
    }

    /// Saves a view at `position`, or last. Given a deleted view's values, it undoes the deletion.
    pub async fn create_view(&self, name: &str, state: &ViewState, position: Option<usize>) -> Result<View> {
        let mut transaction = self.begin(Durability::Synced).await?;
        let views = list(&mut transaction).await?;
        if views.len() >= MOST_VIEWS {
            return Err(TOO_MANY_VIEWS);
        }
        let insert = sqlx::query("INSERT INTO saved_views (name, position, state) VALUES (?, 0, ?)");
        let insert = insert.bind(free_name(name, &views, None)?).bind(state.to_column()?);
        let id = ViewId(insert.execute(&mut *transaction).await.db()?.last_insert_rowid());
        let view = place(&mut transaction, &views, id, position.unwrap_or(usize::MAX)).await?;
        check_source(&mut transaction, state).await?;
        self.publish(transaction).await.map(|()| view)
    }

    /// Renames, updates or moves a view.
    pub async fn change_view(&self, id: ViewId, change: &ViewChange) -> Result<View> {
        let mut transaction = self.begin(Durability::Synced).await?;
        let views = list(&mut transaction).await?;
        let position = change.position.unwrap_or(find(&views, id)?.position);
        let name = change.name.as_deref().map(|name| free_name(name, &views, Some(id))).transpose()?;
        let state = change.state.as_ref().map(ViewState::to_column).transpose()?;
        if let Some(state) = &change.state {
            check_source(&mut transaction, state).await?;
        }
        let sql = "UPDATE saved_views SET name = coalesce(?1, name), state = coalesce(?2, state),
                   awaited_source = iif(?2 IS NULL, awaited_source, NULL) WHERE id = ?3";
        sqlx::query(sql).bind(name).bind(state).bind(id.0).execute(&mut *transaction).await.db()?;
        let view = place(&mut transaction, &views, id, position).await?;
        self.publish(transaction).await.map(|()| view)
    }

    /// Deletes a view, and returns it as it was.
    pub async fn delete_view(&self, id: ViewId) -> Result<View> {
        let mut transaction = self.begin(Durability::Synced).await?;
        let view = find(&list(&mut transaction).await?, id)?;
        sqlx::query("DELETE FROM saved_views WHERE id = ?").bind(id.0).execute(&mut *transaction).await.db()?;
        self.publish(transaction).await.map(|()| view)
    }
}

async fn list(connection: &mut SqliteConnection) -> Result<Vec<View>> {
    let sources: Vec<i64> = sqlx::query_scalar("SELECT id FROM sources").fetch_all(&mut *connection).await.db()?;
    let rows = sqlx::query("SELECT id, name, state FROM saved_views ORDER BY position, id");
    let stored = map_rows(&rows.fetch_all(connection).await.db()?, |row| {
        Ok((
            ViewId(row.take()?),
            String::from_utf8_lossy(row.take()?).into_owned(),
            ViewState::from_column(row.take()?),
        ))
    })?;
    let readable = stored.into_iter().filter_map(|(id, name, state)| Some((id, name, state?)));
    let views = readable.enumerate().map(|(position, (id, name, state))| {
        let source_gone = state.source.is_some_and(|source| !sources.contains(&source.0));
        View { id, name, position, state, source_gone }
    });
    Ok(views.collect())
}

fn find(views: &[View], id: ViewId) -> Result<View> {
    views.iter().find(|view| view.id == id).cloned().ok_or(Error::NotFound("view", id.0))
}

/// Puts `id` at `position` among the other `views`, and returns it as it now is.
async fn place(connection: &mut SqliteConnection, views: &[View], id: ViewId, position: usize) -> Result<View> {
    let mut order = Vec::from_iter(views.iter().map(|view| view.id.0).filter(|other| *other != id.0));
    order.insert(position.min(order.len()), id.0);
    let sql = "UPDATE saved_views SET position = place.key FROM json_each(?) place WHERE saved_views.id = place.value";
    sqlx::query(sql).bind(json_list(order)).execute(&mut *connection).await.db()?;
    find(&list(connection).await?, id)
}

/// A source that has been removed is accepted, so that its view can be deleted and brought back.
async fn check_source(connection: &mut SqliteConnection, state: &ViewState) -> Result<()> {
    let Some(source) = state.source else { return Ok(()) };
    let last = sqlx::query_scalar("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'sources'");
    if source.0 > last.fetch_one(connection).await.db()? { Err(Error::NotFound("source", source.0)) } else { Ok(()) }
}

/// `name` without outer space, if it is valid and no view but `own` has it.
pub(crate) fn free_name<'n>(name: &'n str, views: &[View], own: Option<ViewId>) -> Result<&'n str> {
    let (name, key) = (name.trim(), name_key(name));
    if name.is_empty() || name.contains(char::is_control) {
        Err(Error::Invalid("a view's name must be one line, and not blank".into()))
    } else if name.chars().count() > MOST_NAME_CHARACTERS {
        Err(Error::OverLimit { what: "a view's name", limit: "100 characters" })
    } else if let Some(other) = views.iter().find(|view| Some(view.id) != own && name_key(&view.name) == key) {
        Err(Error::Invalid(format!("there is already a view named “{}”", other.name)))
    } else {
        Ok(name)
    }
}
