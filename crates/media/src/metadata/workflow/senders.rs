//! What one Use Everywhere node offers, and to which inputs.

use std::borrow::Cow;
use std::collections::HashMap;

use regex_lite::{Regex, RegexBuilder};

use super::Error;
use super::canvas::Canvas;
use super::node::{Mode, Node, Output, Socket, Source, at, list, spelling, word};
use crate::metadata::comfy::mentions;
use crate::metadata::json::Json;

const MAX_PATTERN_BYTES: usize = 16 << 10;

/// One value on offer.
pub struct Offer<'a> {
    pub source: Source<'a>,
    pub kind: &'a str,
    pub takers: Takers<'a>,
}

/// The inputs that an offer is meant for.
pub enum Takers<'a> {
    All,
    Mentioning(&'static [&'static str]),
    Called(Cow<'a, str>),
}

/// A node that broadcasts, and its restrictions.
pub struct Sender<'a> {
    pub place: usize,
    pub offers: Vec<Offer<'a>>,
    pub priority: i64,
    /// On the title, the input's name and the group's title, each with whether it must match.
    patterns: [Option<(Option<Regex>, bool)>; 3],
    /// Whether the receiver must, or must not, share a group with the sender.
    same_group: Option<bool>,
    same_colour: Option<bool>,
}

impl<'a> Canvas<'a> {
    pub fn sender(&self, place: usize) -> Result<Sender<'a>, Error> {
        let node = &self.nodes[place];
        let mut offers = self.offers(place);
        let mut counts = HashMap::new();
        offers.iter().for_each(|offer| *counts.entry(offer.kind).or_insert(0) += 1);
        let mut is_choosy = false;
        for offer in offers.iter_mut().filter(|offer| matches!(offer.takers, Takers::Called(_))) {
            // Names only tell apart several values of one type.
            if counts[offer.kind] == 1 {
                offer.takers = Takers::All;
            } else {
                is_choosy = true;
            }
        }

        let mut widgets = node.values().filter(|_| node.class == "Anything Everywhere?");
        let patterns = ["title_regex", "input_regex", "group_regex"].map(|name| {
            let pattern = option(node, name).or(widgets.next())?.string()?;
            let regex = || RegexBuilder::new(&pattern).size_limit(MAX_PATTERN_BYTES).build().ok();
            (!matches!(&*pattern, "" | ".*")).then(|| (regex(), !is_set(option(node, &format!("{name}_invert")))))
        });
        self.budget.spend(patterns.iter().flatten().count() * MAX_PATTERN_BYTES / 32)?;
        let [same_group, same_colour] = ["group_restricted", "color_restricted"]
            .map(|name| option(node, name).filter(|choice| is_set(Some(*choice))).map(|choice| choice.raw() != "2"));
        let ranks = [
            (true, 10),
            (matches!(node.class, "Seed Everywhere" | "Prompts Everywhere"), 10),
            (is_choosy || patterns.iter().any(Option::is_some), 20),
            (same_group.is_some(), 3),
            (same_colour.is_some(), 6),
        ];
        let chosen = option(node, "priority").and_then(|priority| priority.raw().parse().ok());
        let priority = chosen.unwrap_or(ranks.iter().filter(|(applies, _)| *applies).map(|(_, rank)| rank).sum());
        Ok(Sender { place, offers, priority, patterns, same_group, same_colour })
    }

    fn offers(&self, place: usize) -> Vec<Offer<'a>> {
        let node = &self.nodes[place];
        if node.class == "Seed Everywhere" || !is_everywhere(node) {
            let offer = |(slot, (output, &kind))| {
                let takers =
                    if is_everywhere(node) { Takers::Mentioning(&["seed"]) } else { Takers::Called(label(output)) };
                Offer { source: Source::Output(Output { node: place, slot }), kind, takers }
            };
            return list(node.json, "outputs").zip(&node.outputs).enumerate().map(offer).collect();
        }
        let offer = |(slot, socket): (usize, &Socket<'a>)| {
            let kind = match socket.source {
                Source::Open => return None,
                Source::Output(output) if self.nodes[output.node].mode == Mode::Muted => return None,
                Source::Output(output) => self.nodes[output.node].outputs.get(output.slot).copied(),
                _ => None,
            };
            // The pack names or labels an input after the type that is wired to it.
            let kinds = [kind.unwrap_or_default(), socket.kind, word(socket.json, "label"), socket.name];
            let kind = kinds.into_iter().find(|kind| !matches!(*kind, "" | "*"))?;
            let takers = match (node.class, slot) {
                ("Prompts Everywhere", 0) => Takers::Mentioning(&["positive", "_pos", "pos_"]),
                ("Prompts Everywhere", _) => Takers::Mentioning(&["negative", "_neg", "neg_"]),
                _ => Takers::Called(label(socket.json)),
            };
            Some(Offer { source: socket.source, kind, takers })
        };
        node.inputs.iter().enumerate().filter_map(offer).collect()
    }
}

impl<'a> Sender<'a> {
    /// Whether the restrictions let it feed an input; `None` if one of its patterns cannot be read.
    pub fn reaches(&self, own: &Node<'a>, node: &Node<'a>, socket: &Socket<'a>, groups: &[Json<'a>]) -> Option<bool> {
        let listed = |name| option(node, name).map(|inputs| is_set(inputs.get(socket.name)));
        // Before every widget had a socket, giving it one was the way to ask for a broadcast.
        let is_old = || at(own.json, &["properties", "ue_properties"]).is_none();
        let is_willing = !is_set(option(node, "rejects_ue_links"))
            && listed("input_ue_unconnectable") != Some(true)
            && (!socket.has_widget || listed("widget_ue_connectable").unwrap_or_else(is_old));
        let [here, there] = [own, node].map(middle);
        let around = || groups.iter().filter(|group| encloses(**group, there));
        let shares_group = || around().any(|group| encloses(*group, here));
        if !is_willing
            || self.same_group.is_some_and(|wanted| shares_group() != wanted)
            || self.same_colour.is_some_and(|wanted| (word(own.json, "color") == word(node.json, "color")) != wanted)
        {
            return Some(false);
        }
        let title = |json: Json<'a>| json.get("title").and_then(Json::string);
        let subjects = [
            vec![title(node.json).unwrap_or(node.class.into())],
            vec![label(socket.json)],
            around().filter_map(|group| title(*group)).collect(),
        ];
        let mut passes = true;
        for (pattern, subjects) in self.patterns.iter().zip(subjects) {
            if let Some((regex, wanted)) = pattern {
                let regex = regex.as_ref().filter(|_| subjects.iter().all(|subject| subject.len() < 256))?;
                passes &= subjects.iter().any(|subject| regex.is_match(subject) == *wanted);
            }
        }
        Some(passes)
    }
}

impl Takers<'_> {
    pub fn include(&self, socket: &Socket<'_>) -> bool {
        match self {
            Self::All => true,
            Self::Mentioning(words) => mentions(&format!("_{}", socket.name), words),
            Self::Called(name) => *name == label(socket.json),
        }
    }
}

pub fn is_everywhere(node: &Node<'_>) -> bool {
    node.class.starts_with("Anything Everywhere") || matches!(node.class, "Prompts Everywhere" | "Seed Everywhere")
}

pub fn is_sender(node: &Node<'_>) -> bool {
    node.mode == Mode::Active && (is_everywhere(node) || is_set(option(node, "ue_convert")))
}

/// One of the pack's options, from wherever this version keeps it.
fn option<'a>(node: &Node<'a>, name: &str) -> Option<Json<'a>> {
    at(node.json, &["properties", "ue_properties", name]).or_else(|| at(node.json, &["properties", name]))
}

fn is_set(option: Option<Json<'_>>) -> bool {
    !matches!(option.map_or("", spelling), "" | "0" | "false")
}

fn label(socket: Json<'_>) -> Cow<'_, str> {
    ["label", "name"].iter().find_map(|key| socket.get(key)?.string()).unwrap_or_default()
}

/// The point that decides which groups a node is in.
fn middle(node: &Node<'_>) -> [Option<f64>; 2] {
    let is_collapsed = is_set(at(node.json, &["flags", "collapsed"]));
    [0, 1].map(|axis| {
        let size = if is_collapsed { 0.0 } else { coordinate(node.json, "size", axis)? };
        Some(coordinate(node.json, "pos", axis)? + size / 2.0)
    })
}

fn encloses(group: Json<'_>, point: [Option<f64>; 2]) -> bool {
    let is_within = |axis: usize| {
        let offset = point[axis]? - coordinate(group, "bounding", axis)?;
        Some((0.0..=coordinate(group, "bounding", axis + 2)?).contains(&offset))
    };
    [0, 1].map(is_within) == [Some(true); 2]
}

/// Some versions save these arrays as objects with the keys "0" and "1".
fn coordinate(json: Json<'_>, key: &str, index: usize) -> Option<f64> {
    let array = json.get(key)?;
    array.items().nth(index).or_else(|| array.get(&index.to_string()))?.raw().parse().ok()
}
