//! Naming a node's widget values, which are mostly saved as a bare list.
//!
//! Names come from the file if it has them, else from `layouts`, else from `guesses`.

use std::borrow::Cow;

use super::guesses;
use super::layouts::{self, Field, Kind, Layout};
use super::node::{Node, Source, at, is_collection, is_number};
use crate::metadata::json::Json;

/// No node has as many. The rest are dropped.
const MAX_VALUES: usize = 1024;

#[derive(Default)]
pub struct Widgets<'a> {
    pub list: Vec<Widget<'a>>,
    /// A value that may be a prompt or a setting has no name.
    pub is_incomplete: bool,
    /// Outputs that only repeat a value, by slot.
    pub echoes: Vec<(usize, Json<'a>)>,
}

pub struct Widget<'a> {
    pub name: Option<Cow<'a, str>>,
    pub value: Source<'a>,
}

/// A name or none for each value.
pub type Names<'a> = Vec<Option<Cow<'a, str>>>;

impl<'a> Widgets<'a> {
    pub fn of(node: &Node<'a>) -> Self {
        let objects = ["widgets_values_named", "widgets_values"].into_iter().filter_map(|key| at(node.json, &[key]));
        if let Some(object) = objects.into_iter().find(|object| object.members().next().is_some()) {
            let members =
                object.members().take(MAX_VALUES).filter(|(name, _)| !name.raw().starts_with("control_after_generate"));
            let list =
                members.map(|(name, value)| Widget { name: Some(name.raw().into()), value: Source::Value(value) });
            return Self { list: list.collect(), ..Self::default() };
        }
        let values: Vec<_> = node.values().take(MAX_VALUES).collect();
        let has_open_widget = node.inputs.iter().any(|socket| socket.has_widget && !socket.has_link());
        let is_listed = !layouts::of(node.class).is_empty();
        let saved = from_sockets(node, &values).filter(|_| has_open_widget || !is_listed);
        let known = saved.map(|names| (names, true)).or_else(|| from_layouts(node, &values));
        let (mut names, is_sure) = known.unwrap_or_else(|| (guesses::names(node, &values), false));
        guesses::name_lists(&values, &mut names);
        let list =
            settings(&values).map(|(place, value)| Widget { name: names[place].take(), value: Source::Value(value) });
        let mut widgets = Self { list: list.collect(), ..Self::default() };
        if !is_listed {
            widgets.echoes = guesses::echoes(node, &values).unwrap_or_default();
        }
        if !is_sure {
            guesses::admit_gaps(node, &mut widgets);
        }
        widgets
    }

    pub fn first(&self) -> Option<Source<'a>> {
        self.list.first().map(|widget| widget.value)
    }
}

/// The values and their places, without nulls and the entries that say how a number changes after a run.
pub fn settings<'a>(values: &[Json<'a>]) -> impl Iterator<Item = (usize, Json<'a>)> {
    values.iter().copied().enumerate().filter(|(place, value)| !value.is_null() && !is_control(values, *place))
}

pub fn is_control(values: &[Json<'_>], place: usize) -> bool {
    let is_word = |value: &Json<'_>| matches!(value.raw(), "fixed" | "randomize" | "increment" | "decrement");
    values.get(place).is_some_and(is_word) && place > 0 && (is_number(values[place - 1]) || values[place - 1].is_null())
}

/// Later editors save a socket for every widget, in order. Earlier ones only save those that are wired.
fn from_sockets<'a>(node: &Node<'a>, values: &[Json<'a>]) -> Option<Names<'a>> {
    let sockets = node.inputs.iter().filter(|socket| socket.has_widget);
    let fields = sockets.map(|socket| Field { name: socket.name.into(), kind: Kind::of_socket(socket.kind) });
    let fit = Fit::of(node, fields, values, false)?;
    (fit.distance == 0).then_some(fit.names)
}

/// The names on which the closest of a class's layouts agree, and whether they agree on all.
fn from_layouts<'a>(node: &Node<'a>, values: &[Json<'a>]) -> Option<(Names<'a>, bool)> {
    let fit_all = |always_skips| {
        let fit = |layout: &Layout| Fit::of(node, layout.fields(values.len()), values, always_skips);
        Some(layouts::of(node.class).iter().filter_map(fit).collect::<Vec<_>>()).filter(|fits| !fits.is_empty())
    };
    let mut fits = fit_all(false).or_else(|| fit_all(true))?;
    let closest = fits.iter().map(|fit| fit.distance).min()?;
    fits.retain(|fit| fit.distance == closest);
    let names = fits.pop()?.names;
    let agreed =
        |(place, name): (usize, &Option<_>)| name.clone().filter(|_| fits.iter().all(|fit| fit.names[place] == *name));
    let agreed: Names<'a> = names.iter().enumerate().map(agreed).collect();
    let is_sure = agreed == names;
    Some((agreed, is_sure))
}

/// Fields laid over values whose types they match.
struct Fit<'a> {
    names: Names<'a>,
    /// How many fields or values are left over or look out of place. New widgets are nearly always added at the end.
    distance: usize,
}

impl<'a> Fit<'a> {
    /// With `always_skips`, whatever follows a seed is taken for its control entry.
    fn of(
        node: &Node<'a>,
        fields: impl Iterator<Item = Field<'a>>,
        values: &[Json<'a>],
        always_skips: bool,
    ) -> Option<Self> {
        let socket = |name: &str| node.inputs.iter().find(|socket| socket.name == name);
        let has_value = |field: &Field<'a>| match socket(&field.name) {
            Some(socket) => socket.has_widget,
            None => field.kind != Kind::Socket,
        };
        let mut fields = fields.filter(has_value).peekable();
        let (mut names, mut distance) = (Vec::with_capacity(values.len()), 0);
        while let Some(&value) = values.get(names.len()) {
            // Objects belong to widgets that a pack's script adds, at any place.
            if is_collection(value) && value.raw().starts_with('{') {
                names.push(None);
                continue;
            }
            let Some(field) = fields.next() else { break };
            let is_stale = || socket(&field.name).is_some_and(|socket| socket.has_link());
            if !(value.is_null() || field.kind.admits(value) || is_stale()) {
                return None;
            }
            distance += usize::from(field.kind == Kind::Socket && value.is_string() && !value.raw().is_empty());
            let is_seed = field.name.ends_with("seed") || field.name == "seed_num";
            names.push(Some(field.name));
            // After a seed, the first editors saved a boolean, and some packs save null.
            let is_number_next = fields.peek().is_some_and(|field| field.kind == Kind::Number);
            let is_other_control =
                |next: &Json<'a>| always_skips || next.is_null() || (is_number_next && !is_number(*next));
            if is_control(values, names.len()) || (is_seed && values.get(names.len()).is_some_and(is_other_control)) {
                names.push(None);
            }
        }
        let is_filler = |value: &Json<'a>| value.is_null() || is_collection(*value);
        distance += fields.count() + values[names.len()..].iter().filter(|value| !is_filler(value)).count();
        names.resize(values.len(), None);
        Some(Self { names, distance })
    }
}
