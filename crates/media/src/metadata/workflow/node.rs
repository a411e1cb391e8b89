//! One node as the editor saves it. Ids, names and types stay spelt as in the JSON.

use super::widgets::Widgets;
use crate::metadata::json::Json;

pub struct Node<'a> {
    pub json: Json<'a>,
    /// The ids of the subgraphs around it and its own, joined by colons.
    pub id: String,
    pub class: &'a str,
    pub mode: Mode,
    pub inputs: Vec<Socket<'a>>,
    /// The type of each output.
    pub outputs: Vec<&'a str>,
    pub widgets: Widgets<'a>,
    /// For a node that only the editor knows, what each output stands for.
    pub routes: Option<Vec<Source<'a>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Active,
    Muted,
    Bypassed,
}

/// An input that can be wired.
#[derive(Clone, Copy)]
pub struct Socket<'a> {
    pub json: Json<'a>,
    pub name: &'a str,
    pub kind: &'a str,
    /// A widget supplies the value while there is no wire.
    pub has_widget: bool,
    pub source: Source<'a>,
}

/// Where a value comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Nothing is connected.
    Open,
    Output(Output),
    Value(Json<'a>),
    /// Something is connected, and the file does not say what.
    Unknown,
}

/// An output of the node at this place in the canvas.
#[derive(Clone, Copy, PartialEq)]
pub struct Output {
    pub node: usize,
    pub slot: usize,
}

impl<'a> Node<'a> {
    /// Reads a node whose inputs are not yet wired.
    pub fn read(json: Json<'a>, id: String) -> Self {
        let socket = |json: Json<'a>| {
            let widget = at(json, &["widget", "name"]);
            let name = widget.map_or(word(json, "name"), spelling);
            Socket { json, name, kind: word(json, "type"), has_widget: widget.is_some(), source: Source::Open }
        };
        let mut node = Self {
            json,
            id,
            class: word(json, "type").trim(),
            mode: match word(json, "mode") {
                "2" => Mode::Muted,
                "4" => Mode::Bypassed,
                _ => Mode::Active,
            },
            inputs: list(json, "inputs").map(socket).collect(),
            outputs: list(json, "outputs").map(|output| word(output, "type")).collect(),
            widgets: Widgets::default(),
            routes: None,
        };
        node.widgets = Widgets::of(&node);
        node
    }

    pub fn first_input(&self) -> Source<'a> {
        self.inputs.first().map_or(Source::Open, |socket| socket.source)
    }

    pub fn values(&self) -> impl Iterator<Item = Json<'a>> + use<'a> {
        list(self.json, "widgets_values").map(choice)
    }

    pub fn output_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        list(self.json, "outputs").map(|output| word(output, "name"))
    }

    pub fn takes(&self, kind: &str) -> bool {
        self.inputs.iter().any(|socket| socket.kind == kind)
    }

    pub fn gives(&self, kind: &str) -> bool {
        self.outputs.contains(&kind)
    }
}

impl Socket<'_> {
    /// Whether the file gives it a link, wherever that leads.
    pub fn has_link(&self) -> bool {
        at(self.json, &["link"]).is_some()
    }
}

impl Source<'_> {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open)
    }

    /// The output that both are, or else `Unknown`.
    pub fn agreed(self, other: Self) -> Self {
        match (self, other) {
            (Self::Output(one), Self::Output(other)) if one == other => self,
            _ => Self::Unknown,
        }
    }
}

/// A widget's value. The loaders of pythongosssss keep a picture beside theirs.
fn choice(value: Json<'_>) -> Json<'_> {
    value.get("content").unwrap_or(value)
}

/// The value at the end of a path of keys, unless it is null.
pub fn at<'a>(json: Json<'a>, path: &[&str]) -> Option<Json<'a>> {
    path.iter().try_fold(json, |json, key| json.get(key)).filter(|value| !value.is_null())
}

/// The items of a member that is an array.
pub fn list<'a>(json: Json<'a>, key: &str) -> impl Iterator<Item = Json<'a>> + use<'a> {
    json.get(key).into_iter().flat_map(Json::items)
}

/// The spelling of a member that is a string, number or boolean; else empty.
pub fn word<'a>(json: Json<'a>, key: &str) -> &'a str {
    json.get(key).map_or("", spelling)
}

/// What can stand between quotes for a string, number or boolean; else empty.
pub fn spelling(json: Json<'_>) -> &str {
    match json.raw() {
        _ if json.is_null() || is_collection(json) => "",
        // Some tools write every number as a float.
        raw if is_number(json) => raw.strip_suffix(".0").unwrap_or(raw),
        raw => raw,
    }
}

pub fn is_collection(json: Json<'_>) -> bool {
    !json.is_string() && json.raw().starts_with(['[', '{'])
}

pub fn is_number(json: Json<'_>) -> bool {
    !json.is_string() && json.raw().starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

pub fn is_boolean(json: Json<'_>) -> bool {
    !json.is_string() && matches!(json.raw(), "true" | "false")
}
