//! Following a wire to the node that really makes its value, within fixed limits.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use super::Carrier;
use super::graph::{Graph, Link, Node, Value};
use super::manager::Repair;
use super::names::{MODEL_FILES, PromptName, Role, is_bundle};
use super::outlets::Outlets;
use super::packs::CONTEXT;
use super::recorded::Recorded;
use super::rules::{OWN, Rule};
use super::text::Text;
use crate::metadata::Origin;

/// The work allowed for one graph. A unit is one input looked at, or eight bytes of text copied.
const BUDGET: usize = 4_000_000;
/// How far values may be computed from other values. Plain chains of nodes do not count.
const MAX_DEPTH: usize = 100;

/// Slots that no node has, which stand for the two sides of the bundle that a node makes.
pub const POSITIVE_SLOT: usize = usize::MAX - 1;
pub const NEGATIVE_SLOT: usize = usize::MAX;

/// The state of one graph's resolution. Its methods are spread over the modules, by subject.
pub struct Tracer<'a> {
    pub graph: &'a Graph<'a>,
    pub computed: RefCell<BTreeMap<Link, (Text<'a>, Option<Origin>)>>,
    /// Where the text in hand was found, if not in the graph.
    pub found_in: Cell<Option<Origin>>,
    pub recorded: OnceCell<Option<Recorded>>,
    pub repair: OnceCell<Repair>,
    /// The side being traced, which decides what an unnamed output of a node with both sides gives.
    pub side: Cell<Role>,
    pub outlets: OnceCell<Outlets>,
    pub origin: Origin,
    /// The graph comes from the queue, so no saver can have altered it.
    pub is_as_queued: bool,
    carrier: Carrier<'a>,
    looked_beyond_graph: Cell<bool>,
    spent: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(graph: &'a Graph<'a>, carrier: Carrier<'a>) -> Self {
        Self {
            graph,
            computed: RefCell::default(),
            found_in: Cell::new(None),
            recorded: OnceCell::new(),
            repair: OnceCell::new(),
            side: Cell::new(Role::Positive),
            outlets: OnceCell::new(),
            origin: carrier.origin,
            is_as_queued: false,
            carrier,
            looked_beyond_graph: Cell::new(false),
            spent: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    pub fn carrier(&self) -> Carrier<'a> {
        self.looked_beyond_graph.set(true);
        self.carrier
    }

    /// Whether another file with the same graph could have another result.
    pub fn looked_beyond_graph(&self) -> bool {
        self.looked_beyond_graph.get()
    }

    /// Counts work, and gives `None` once there has been too much.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.spent.set(self.spent.get().saturating_add(units));
        (!self.is_exhausted()).then_some(())
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > BUDGET
    }

    /// A node, paid for. Every loop over the graph takes its steps through here.
    pub fn visit(&self, index: usize) -> Option<Node<'a>> {
        let node = self.graph.node(index);
        self.spend(node.weight()).map(|()| node)
    }

    /// Runs `work` one level deeper, or gives `None` where that is too deep.
    pub fn nested<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth == MAX_DEPTH {
            return None;
        }
        self.depth.set(depth + 1);
        let result = work();
        self.depth.set(depth);
        Some(result)
    }

    /// Follows a value through switches, relays and bundles. `None` means that nothing is connected.
    ///
    /// A link to a switch comes back only if the file does not say which way it went.
    pub fn settle(&self, mut value: Value<'a>) -> Option<Value<'a>> {
        let mut passed = Circle::default();
        while let Value::Link(link) = value {
            let Some(node) = self.visit(link.node).filter(|_| !passed.closes_at(link)) else {
                return Some(Value::Broken);
            };
            let nested = |work: &dyn Fn() -> Option<Value<'a>>| self.nested(work).unwrap_or(Some(Value::Broken));
            value = match node.rule() {
                Rule::Relay if link.slot == 0 => node.links().next()?.value,
                Rule::Switch => match self.chosen_branch(node, link.slot) {
                    Some(branch) => branch?,
                    None => break,
                },
                Rule::FirstConnected => return nested(&|| self.connected(node).next()),
                Rule::ContextSwitch => match nested(&|| self.connected(node).next())? {
                    Value::Link(context) => Value::Link(Link { slot: link.slot, ..context }),
                    other => other,
                },
                Rule::Passes(_) | Rule::ContextMerge => {
                    let slots = if let Rule::Passes(slots) = node.rule() { slots } else { CONTEXT };
                    match slots.get(link.slot) {
                        None | Some(&OWN) => break,
                        Some(name) => nested(&|| self.inherited(node, name))?,
                    }
                }
                _ => break,
            };
        }
        Some(value)
    }

    /// The node that makes a value.
    pub fn maker(&self, value: Value<'a>) -> Option<Node<'a>> {
        match self.settle(value)? {
            Value::Link(link) => Some(self.graph.node(link.node)),
            _ => None,
        }
    }

    /// `node`, then the nodes behind it: through an input named in `via`, or else its bundle.
    pub fn lineage(&self, node: Node<'a>, via: &[&str]) -> impl Iterator<Item = Node<'a>> {
        let (mut last, mut passed) = (None::<Node<'a>>, Circle::default());
        std::iter::from_fn(move || {
            let next = match last {
                None => node,
                Some(last) => {
                    let wire =
                        via.iter().filter_map(|name| last.get(name)).find(|value| !matches!(value, Value::Literal(_)));
                    self.maker(wire.or_else(|| bundle_of(last))?)?
                }
            };
            last = Some(next);
            (!passed.closes_at(Link { node: next.index, slot: 0 })).then_some(next)
        })
    }

    /// What a bundle holds under `name`.
    fn inherited(&self, bundle: Node<'a>, name: &str) -> Option<Value<'a>> {
        let side = match name {
            "positive" => Some((Role::Positive, POSITIVE_SLOT)),
            "negative" => Some((Role::Negative, NEGATIVE_SLOT)),
            _ => None,
        };
        // A bundle may call a side `pos` or `base_positive`, or take it as a string.
        let own = |node: Node<'a>| {
            let Some((role, slot)) = side else { return node.get(name) };
            let holds_side = |name| PromptName::of(name).is_some_and(|name| name.role == Some(role));
            match node.get(name) {
                Some(value) if matches!(node.rule(), Rule::Passes(_)) => Some(value),
                _ => node
                    .inputs
                    .iter()
                    .any(|input| holds_side(input.name))
                    .then_some(Value::Link(Link { node: node.index, slot })),
            }
        };
        self.lineage(bundle, &[]).find_map(|node| match node.rule() {
            Rule::Switch => Some(Value::Link(Link { node: node.index, slot: 0 })),
            Rule::ContextMerge => {
                let ask = |context| self.inherited(self.maker(context)?, name);
                self.nested(|| self.connected(node).rev().find_map(ask)).unwrap_or(Some(Value::Broken))
            }
            // A loader makes its model itself, from a file name.
            _ if name == "model" && node.has(MODEL_FILES) && !matches!(node.rule(), Rule::Passes(_)) => {
                Some(Value::Link(Link { node: node.index, slot: 0 }))
            }
            _ => own(node),
        })
    }
}

/// The input from which a node inherits what it lacks.
pub fn bundle_of(node: Node<'_>) -> Option<Value<'_>> {
    let bundle = node.links().find(|input| is_bundle(input.name));
    // The later links of a chain of samplers get everything along with the latent.
    let is_chained = || node.has(&["sampler_name"]) && !node.has(&["model", "guider"]);
    bundle.map(|input| input.value).or_else(|| node.get("latent_image").filter(|_| is_chained()))
}

/// Notices that a walk has come round in a circle, without allocating (Brent's method).
#[derive(Default)]
struct Circle {
    mark: Option<Link>,
    steps: usize,
}

impl Circle {
    fn closes_at(&mut self, link: Link) -> bool {
        let closes = self.mark == Some(link);
        self.steps += 1;
        if self.steps.is_power_of_two() && !closes {
            self.mark = Some(link);
        }
        closes
    }
}
