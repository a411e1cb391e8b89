//! All nodes of a workflow in one list, with their inputs wired.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::node::{Mode, Node, Output, Source, at, list, spelling, word};
use super::{Budget, Error};
use crate::metadata::json::Json;

const MAX_NODES: usize = 50_000;
const MAX_NESTING: usize = 32;

/// The id that stands for a subgraph's own inputs.
pub const SUBGRAPH_INPUTS: &str = "-10";

/// Its methods are spread over the modules, by subject.
#[derive(Default)]
pub struct Canvas<'a> {
    pub nodes: Vec<Node<'a>>,
    pub warnings: BTreeSet<String>,
    pub budget: Budget,
    /// What the Set nodes hold, for each graph that is being read, outermost first.
    pub variables: Vec<HashMap<&'a str, Source<'a>>>,
    definitions: HashMap<&'a str, Json<'a>>,
    group_nodes: HashMap<&'a str, Json<'a>>,
    /// The classes of the subgraphs that are being read.
    enclosing: Vec<&'a str>,
}

/// The workflow itself, or one use of a subgraph. Ids mean something only within it.
pub struct Scope<'a> {
    pub json: Json<'a>,
    pub nodes: Range<usize>,
    pub places: HashMap<&'a str, usize>,
    arguments: Vec<Source<'a>>,
}

/// A link, in either of the two forms in which it is saved.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub id: &'a str,
    pub origin: &'a str,
    pub origin_slot: usize,
    pub target: &'a str,
    pub target_slot: usize,
}

impl<'a> Canvas<'a> {
    pub fn read(workflow: Json<'a>) -> Result<Self, Error> {
        let group_nodes = at(workflow, &["extra", "groupNodes"]).into_iter().flat_map(Json::members);
        let group_nodes = group_nodes.map(|(name, definition)| (name.raw(), definition)).collect();
        let mut canvas = Self { group_nodes, ..Self::default() };
        canvas.add_graph(workflow, "", Vec::new())?;
        Ok(canvas)
    }

    /// Adds the nodes of the workflow or of a subgraph, whose inputs are `arguments`.
    pub fn add_graph(&mut self, json: Json<'a>, prefix: &str, arguments: Vec<Source<'a>>) -> Result<Scope<'a>, Error> {
        self.budget.spend_bytes(json.raw().len())?;
        let subgraphs = at(json, &["definitions", "subgraphs"]).into_iter().flat_map(Json::items);
        self.definitions.extend(subgraphs.map(|subgraph| (word(subgraph, "id"), subgraph)));

        let (start, mut places) = (self.nodes.len(), HashMap::new());
        for node in list(json, "nodes") {
            let id = word(node, "id");
            if !places.contains_key(id) {
                places.insert(id, self.add_node(node, format!("{prefix}{id}"))?);
            }
        }
        let scope = Scope { json, nodes: start..self.nodes.len(), places, arguments };
        let links: HashMap<_, _> = Link::all(json).map(|link| (link.id, link)).collect();
        // Use Everywhere wires inputs while the workflow is saved, and may leave the links' ids behind.
        let borrowed = at(json, &["extra", "links_added_by_ue"]).into_iter().flat_map(Json::items);
        let borrowed: HashSet<_> = borrowed.map(spelling).collect();
        for socket in self.nodes[start..].iter_mut().flat_map(|node| &mut node.inputs) {
            if let Some(id) = at(socket.json, &["link"]) {
                socket.source = match links.get(spelling(id)) {
                    Some(link) => scope.source(link.origin, link.origin_slot),
                    None if borrowed.contains(spelling(id)) => Source::Open,
                    None => Source::Unknown,
                };
            }
        }
        self.broadcast(&scope)?;
        self.enter_variables(&scope);
        for place in scope.nodes.clone() {
            self.unfold(place)?;
        }
        self.variables.pop();
        Ok(scope)
    }

    /// Adds a node and gives its place.
    pub fn add_node(&mut self, json: Json<'a>, id: String) -> Result<usize, Error> {
        if self.nodes.len() == MAX_NODES {
            return Err(Error::TooLarge);
        }
        // Naming compares each widget with each input.
        let inputs = list(json, "inputs").count();
        self.budget.spend(inputs.saturating_mul(inputs + list(json, "widgets_values").count()) / 8)?;
        self.budget.spend_bytes(id.len())?;
        self.nodes.push(Node::read(json, id));
        Ok(self.nodes.len() - 1)
    }

    /// If only the editor knows a node, notes what its outputs stand for, adding any nodes in it.
    pub fn unfold(&mut self, place: usize) -> Result<(), Error> {
        let node = &self.nodes[place];
        let class = node.class;
        let group_name = class.strip_prefix("workflow>").or_else(|| class.strip_prefix("workflow/"));
        let group = group_name.and_then(|name| self.group_nodes.get(name));
        let routes = match group.or_else(|| self.definitions.get(class)).copied() {
            None => self.plain_routes(node),
            Some(_) if node.mode != Mode::Active => None,
            Some(_) if self.enclosing.contains(&class) || self.enclosing.len() == MAX_NESTING => {
                self.warnings.insert(format!("a subgraph contains itself or is nested more than {MAX_NESTING} deep"));
                Some(vec![Source::Unknown; node.outputs.len()])
            }
            Some(definition) => {
                let add = if group.is_some() { Self::add_group_node } else { Self::add_subgraph };
                self.enclosing.push(class);
                let routes = add(self, place, definition)?;
                self.enclosing.pop();
                Some(routes)
            }
        };
        self.nodes[place].routes = routes;
        Ok(())
    }

    fn plain_routes(&self, node: &Node<'a>) -> Option<Vec<Source<'a>>> {
        Some(match node.class {
            "Note" | "MarkdownNote" => Vec::new(),
            "PrimitiveNode" => vec![node.widgets.first().unwrap_or(Source::Unknown)],
            "ReroutePrimitive|pysssss" if node.first_input().is_open() => node.widgets.first().into_iter().collect(),
            "Reroute" | "Reroute (rgthree)" | "ReroutePrimitive|pysssss" => vec![node.first_input()],
            _ => vec![self.variable(node)?],
        })
    }
}

impl<'a> Scope<'a> {
    /// The output of the node with this id.
    pub fn source(&self, id: &str, slot: usize) -> Source<'a> {
        match self.places.get(id) {
            Some(&node) => Source::Output(Output { node, slot }),
            None if id == SUBGRAPH_INPUTS => self.arguments.get(slot).copied().unwrap_or(Source::Unknown),
            None => Source::Unknown,
        }
    }
}

impl<'a> Link<'a> {
    pub fn all(graph: Json<'a>) -> impl Iterator<Item = Self> {
        list(graph, "links").filter_map(|link| {
            let mut items = link.items();
            let keys = ["id", "origin_id", "origin_slot", "target_id", "target_slot"];
            let [id, origin, origin_slot, target, target_slot] =
                keys.map(|key| items.next().or_else(|| link.get(key)).map_or("", spelling));
            let target_slot = target_slot.parse().unwrap_or(usize::MAX);
            Some(Self { id, origin, origin_slot: origin_slot.parse().ok()?, target, target_slot })
        })
    }
}
