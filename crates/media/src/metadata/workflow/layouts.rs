//! The order of widgets in known classes. To add a class, add a line to `layouts.txt`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::node::{is_boolean, is_number};
use crate::metadata::json::Json;

static LAYOUTS: LazyLock<HashMap<&str, Vec<Layout>>> = LazyLock::new(|| {
    let mut layouts = HashMap::<_, Vec<_>>::new();
    let lines = include_str!("layouts.txt").lines().filter(|line| !line.starts_with('#'));
    for (classes, fields) in lines.filter_map(|line| line.split_once(" = ")) {
        let (once, repeated) = fields.split_once(" ... ").unwrap_or((fields, ""));
        for class in classes.split("; ") {
            layouts.entry(class).or_default().push(Layout { once, repeated });
        }
    }
    layouts
});

/// The widgets of one version of a class.
pub struct Layout {
    once: &'static str,
    repeated: &'static str,
}

pub struct Field<'a> {
    pub name: Cow<'a, str>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Flag,
    /// A text or a choice.
    Text,
    /// An input that can only be wired, for which earlier editors saved a value all the same.
    Socket,
    Any,
}

pub fn of(class: &str) -> &'static [Layout] {
    LAYOUTS.get(class).map_or(&[], Vec::as_slice)
}

/// Whether the editor resolves comments and choices in this input.
pub fn is_dynamic(class: &str, input: &str) -> bool {
    of(class).iter().flat_map(|layout| layout.once.split(' ')).any(|field| field.strip_prefix('*') == Some(input))
}

impl Layout {
    /// The fields, with as many repeats as there is room for in `count` values.
    pub fn fields<'a>(&self, count: usize) -> impl Iterator<Item = Field<'a>> + use<'a> {
        let (once, repeated) = (self.once.split_whitespace(), self.repeated.split_whitespace());
        let repeats = count.saturating_sub(once.clone().count()).checked_div(repeated.clone().count()).unwrap_or(0);
        let numbered = (1..=repeats).flat_map(move |number| {
            let fields = repeated.clone().map(Field::parse);
            fields.map(move |field| Field { name: field.name.replace('N', &number.to_string()).into(), ..field })
        });
        once.map(Field::parse).chain(numbered)
    }
}

impl<'a> Field<'a> {
    fn parse(word: &'a str) -> Self {
        let (kind, name) = match word.split_at_checked(1) {
            Some(("#", name)) => (Kind::Number, name),
            Some(("?", name)) => (Kind::Flag, name),
            Some(("~", name)) => (Kind::Socket, name),
            Some(("*", name)) => (Kind::Text, name),
            _ => (Kind::Text, word),
        };
        Self { name: name.into(), kind }
    }
}

impl Kind {
    pub fn of_socket(kind: &str) -> Self {
        match kind {
            "INT" | "FLOAT" => Self::Number,
            "BOOLEAN" => Self::Flag,
            "STRING" => Self::Text,
            _ => Self::Any,
        }
    }

    pub fn admits(self, value: Json<'_>) -> bool {
        match self {
            Self::Number => value.raw().parse::<f64>().is_ok(),
            // Flags were choices such as "enable" before the editor had them.
            Self::Flag => !is_number(value) && !value.raw().contains(' '),
            Self::Text => !is_number(value) && !is_boolean(value),
            Self::Socket | Self::Any => true,
        }
    }
}
