//! Where on a canvas a prompt can go, and in which role.
//!
//! Roles come from the resolver that reads saved files: each text box is given a numbered marker,
//! and the markers that arrive at a sampler's sides say what feeds them.

use std::collections::{BTreeMap, BTreeSet};

use promptarium_media::metadata::{PromptText, passes_of};
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::protocol::{Editor, Role, Survey};

/// A private-use character, so no one's text holds it.
const MARK: char = '\u{e000}';

/// A node, or a sampler's two encoders.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Destination {
    /// Stays the same while the nodes do.
    pub id: String,
    /// The title and id of the node or sampler.
    pub label: String,
    /// What can be sent to it.
    pub takes: Vec<Sending>,
    /// Where its roles come from.
    pub wiring: Wiring,
    /// Where a positive would go.
    #[schema(required)]
    pub positive: Option<Editor>,
    /// Where a negative would go.
    #[schema(required)]
    pub negative: Option<Editor>,
}

/// The roles that are sent at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sending {
    /// The positive alone.
    Positive,
    /// The negative alone.
    Negative,
    /// Both.
    Pair,
}

/// What the wiring says of a destination, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Wiring {
    /// It leads to that side of a sampler.
    Traced,
    /// A manager node that leads to no sampler, and has its usual role.
    Usual,
    /// It leads to a positive and to a negative.
    Both,
    /// It leads to no sampler that can be traced.
    Unknown,
}

/// The text boxes behind a sampler's positive and negative.
type Sides = [BTreeSet<u32>; 2];

pub(super) fn of(survey: &Survey) -> Vec<Destination> {
    let Survey { graph, editors, .. } = survey;
    let editors = Vec::from_iter(editors.iter().filter(|editor| !editor.fields.is_empty()));
    // A marker in a wired field hides whatever feeds it, so the graph is traced with and without those.
    let [typed, wired] = [false, true].map(|marks_wired| trace(graph, &editors, marks_wired));
    let feeds = |role: Role| {
        BTreeSet::from_iter(typed.values().chain(wired.values()).flat_map(|sides| &sides[role as usize]).copied())
    };
    let feeds = [feeds(Role::Positive), feeds(Role::Negative)];
    let placed = Vec::from_iter(editors.iter().map(|editor| Placed::new(editor, &feeds)));

    let mut found = Vec::new();
    for node in placed.chunk_by(|one, other| one.editor.node == other.editor.node) {
        let with = |role| node.iter().find(|placed| placed.role == Some(role));
        match (with(Role::Positive), with(Role::Negative)) {
            (Some(positive), Some(negative)) => {
                let takes = vec![Sending::Positive, Sending::Negative, Sending::Pair];
                found.push(pair(positive.editor.label(), takes, positive, negative));
            }
            _ => found.extend(node.iter().map(Placed::alone)),
        }
    }
    for (sampler, sides) in &wired {
        let only = |role: Role| {
            let behind = |sides: &Sides| {
                Vec::from_iter(placed.iter().filter(|placed| is_among(placed.editor, &sides[role as usize])))
            };
            let typed = typed.get(sampler).map(behind).filter(|found| !found.is_empty());
            match typed.unwrap_or_else(|| behind(sides))[..] {
                [only] if only.role == Some(role) => Some(only),
                _ => None,
            }
        };
        let (Some(positive), Some(negative)) = (only(Role::Positive), only(Role::Negative)) else { continue };
        let node = graph.get(sampler).unwrap_or(&Value::Null);
        let title = node["_meta"]["title"].as_str().or(node["class_type"].as_str()).unwrap_or_default();
        let encoders = pair(format!("{title} #{sampler}"), vec![Sending::Pair], positive, negative);
        if found.iter().all(|known: &Destination| known.id != encoders.id) {
            found.push(encoders);
        }
    }
    found.sort_by_key(|destination| destination.wiring);
    found
}

/// An editor with its role, if it has exactly one.
struct Placed<'a> {
    editor: &'a Editor,
    role: Option<Role>,
    wiring: Wiring,
}

impl<'a> Placed<'a> {
    fn new(editor: &'a Editor, feeds: &Sides) -> Self {
        let (role, wiring) = match feeds.each_ref().map(|widgets| is_among(editor, widgets)) {
            [true, true] => (None, Wiring::Both),
            [true, false] => (Some(Role::Positive), Wiring::Traced),
            [false, true] => (Some(Role::Negative), Wiring::Traced),
            [false, false] => (editor.usual_role, editor.usual_role.map_or(Wiring::Unknown, |_| Wiring::Usual)),
        };
        Self { editor, role, wiring }
    }

    fn id(&self) -> String {
        format!("{}/{}", self.editor.node, self.editor.fields[0].name)
    }

    /// Without a role of its own, an editor takes whichever text a person chooses to give it.
    fn alone(&self) -> Destination {
        let accepts = |role| self.role.is_none_or(|own| own == role);
        let takes = [(Role::Positive, Sending::Positive), (Role::Negative, Sending::Negative)];
        Destination {
            id: self.id(),
            label: self.editor.label(),
            takes: takes.into_iter().filter_map(|(role, sending)| accepts(role).then_some(sending)).collect(),
            wiring: self.wiring,
            positive: accepts(Role::Positive).then(|| self.editor.clone()),
            negative: accepts(Role::Negative).then(|| self.editor.clone()),
        }
    }
}

fn pair(label: String, takes: Vec<Sending>, positive: &Placed<'_>, negative: &Placed<'_>) -> Destination {
    Destination {
        id: format!("{}+{}", positive.id(), negative.id()),
        label,
        takes,
        wiring: positive.wiring.min(negative.wiring),
        positive: Some(positive.editor.clone()),
        negative: Some(negative.editor.clone()),
    }
}

fn is_among(editor: &Editor, widgets: &BTreeSet<u32>) -> bool {
    editor.fields.iter().any(|field| widgets.contains(&field.widget))
}

/// What feeds each sampler, by its id.
fn trace(graph: &Map<String, Value>, editors: &[&Editor], marks_wired: bool) -> BTreeMap<String, Sides> {
    let mut graph = graph.clone();
    for editor in editors {
        let Some(Value::Object(inputs)) = graph.get_mut(&editor.node).and_then(|node| node.get_mut("inputs")) else {
            continue;
        };
        for field in editor.fields.iter().filter(|field| marks_wired || field.value.is_some()) {
            inputs.insert(field.name.clone(), json!(format!("{MARK}{}{MARK}", field.widget)));
        }
        // One part that is made at run time would leave the whole text unknown.
        if marks_wired {
            inputs.retain(|name, _| name != "prepend_text" && name != "append_text");
        }
    }
    let markers = |prompt: PromptText| {
        let text = prompt.text.or(prompt.template).unwrap_or_default();
        text.split(MARK).skip(1).step_by(2).filter_map(|number| number.parse().ok()).collect()
    };
    let passes = passes_of(&Value::Object(graph).to_string());
    passes.into_iter().map(|pass| (pass.node, [markers(pass.positive), markers(pass.negative)])).collect()
}
