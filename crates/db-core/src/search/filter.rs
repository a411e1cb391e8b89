//! Pieces of SQL that carry their arguments with them.

use sqlx::SqliteConnection;
use sqlx::sqlite::SqliteRow;

use crate::Result;
use crate::error::DatabaseResult;
use crate::sql::{Columns, Statement, assembled};

/// A condition on the image `i`, or a selection, and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Filter {
    pub sql: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Argument {
    Integer(i64),
    Real(f64),
    Text(String),
    /// The ids that a costly selection gives, as a JSON list. It runs once, for both the total and the page.
    IdsOf(Filter),
}

/// The costly selections that one search has run, and what each gave.
#[derive(Default)]
pub(crate) struct Selected(Vec<(Filter, String)>);

impl Filter {
    pub fn new(sql: &str) -> Self {
        Self { sql: sql.into(), arguments: Vec::new() }
    }

    pub fn within(self, before: &str, after: &str) -> Self {
        Self { sql: [before, &self.sql, after].concat(), arguments: self.arguments }
    }

    pub fn followed_by(mut self, next: Self) -> Self {
        self.sql += &next.sql;
        self.arguments.extend(next.arguments);
        self
    }

    /// The same selection of `id`, to be run only once in a search.
    pub fn run_once(self) -> Self {
        let list = self.within("SELECT json_group_array(id) FROM (", ")");
        Self { sql: "SELECT value AS id FROM json_each(?)".into(), arguments: vec![Argument::IdsOf(list)] }
    }

    pub async fn fetch(&self, connection: &mut SqliteConnection, selected: &mut Selected) -> Result<Vec<SqliteRow>> {
        for argument in &self.arguments {
            if let Argument::IdsOf(list) = argument
                && selected.get(list).is_none()
            {
                let row = list.statement(selected).fetch_one(&mut *connection).await.db()?;
                selected.0.push((list.clone(), Columns::of(&row).take()?));
            }
        }
        self.statement(selected).fetch_all(connection).await.db()
    }

    fn statement<'q>(&self, selected: &Selected) -> Statement<'q> {
        self.arguments.iter().fold(assembled(self.sql.clone()), |statement, argument| match argument {
            Argument::Integer(number) => statement.bind(number),
            Argument::Real(number) => statement.bind(number),
            Argument::Text(text) => statement.bind(text),
            Argument::IdsOf(list) => statement.bind(selected.get(list)),
        })
    }
}

impl Selected {
    fn get(&self, list: &Filter) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == list).map(|(_, ids)| ids.as_str())
    }
}
