//! Which node wrote the file, and which nodes lie behind it.

use super::graph::{Input, Node, Value};
use super::names::{PromptName, carries_picture, is_bundle, mentions};
use super::rules::Rule;
use super::tracer::Tracer;
use crate::Kind;

const PREFIXES: &[&str] = &["filename_prefix", "save_prefix"];

/// Which wires a walk follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Path {
    All,
    /// Only those that carry the picture, not a control image or a reference.
    Picture,
}

impl<'a> Tracer<'a> {
    /// The nodes that may have written the file: savers, or else previews, or else loose ends.
    pub fn outputs(&self) -> Vec<Node<'a>> {
        let (mut savers, mut previews) = (Vec::new(), Vec::new());
        for node in self.graph.nodes() {
            if is_saver(node) {
                savers.push(node);
            } else if node.rule() == Rule::Relay
                && mentions(node.class(), &["preview"])
                && node.links().any(|input| input.name.starts_with("image"))
            {
                previews.push(node);
            }
        }
        if savers.is_empty() && previews.is_empty() {
            return self.loose_ends();
        }
        if savers.is_empty()
            || (!previews.is_empty() && self.carrier().name.to_string_lossy().contains("ComfyUI_temp_"))
        {
            return previews;
        }
        if savers.len() > 1 {
            let file_name = self.carrier().name.to_string_lossy();
            narrow(&mut savers, |saver| {
                self.known(saver, PREFIXES).is_some_and(|prefix| is_numbered(&file_name, &prefix))
            });
            let extension = file_name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
            if matches!(&*extension, "webp" | "webm" | "gif" | "mp3" | "opus" | "svg" | "latent") {
                narrow(&mut savers, |saver| {
                    let format = self.known(saver, &["format", "extension", "file_format"]).unwrap_or_default();
                    mentions(saver.class(), &[&extension]) || mentions(&format, &[&extension])
                });
            }
            narrow(&mut savers, |saver| {
                let is = |words| mentions(saver.class(), words);
                match self.carrier().kind {
                    Some(Kind::Video) => is(&["video", "webm", "mp4"]),
                    Some(Kind::Audio) => is(&["audio"]),
                    Some(Kind::Picture) => !is(&["video", "webm", "webp", "gif", "audio", "latent", "glb"]),
                    None => true,
                }
            });
            let fits = |saver| self.saves_size(saver, self.carrier().size?);
            // A picture may have been resized since, so a size rules nothing out unless another fits.
            if savers.iter().any(|saver| fits(*saver) == Some(true)) {
                savers.retain(|saver| fits(*saver) != Some(false));
            }
        }
        savers
    }

    /// The nodes that take something and feed nothing.
    pub fn loose_ends(&self) -> Vec<Node<'a>> {
        let is_used = self.used_nodes();
        self.graph.nodes().filter(|node| !is_used[node.index] && node.links().next().is_some()).collect()
    }

    /// In a graph without a saver, the loose ends that take a picture: a run needs some output.
    pub fn unknown_outputs(&self) -> Vec<Node<'a>> {
        if self.graph.nodes().any(is_saver) {
            return Vec::new();
        }
        let takes_pixels = |node: &Node<'_>| node.links().any(|input| mentions(input.name, &["image", "video"]));
        self.loose_ends().into_iter().filter(takes_pixels).collect()
    }

    /// For each node, whether another takes one of its outputs.
    pub fn used_nodes(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.graph.nodes().len()];
        for input in self.graph.inputs() {
            if let Value::Link(link) = input.value {
                is_used[link.node] = true;
            }
        }
        is_used
    }

    /// `output` and the nodes that it depends on, each after those that it depends on itself.
    ///
    /// Only the chosen branch of a switch counts, or every branch if the choice is unknown.
    pub fn upstream(&self, output: Node<'a>, path: Path) -> Vec<Node<'a>> {
        let count = self.graph.nodes().len();
        self.spend(count / 32);
        let (mut order, mut is_seen) = (Vec::with_capacity(count.min(64)), vec![false; count]);
        let mut pending = Vec::with_capacity(32);
        pending.push((output, false));
        while let Some((node, is_done)) = pending.pop() {
            if is_done {
                order.push(node);
            } else if !std::mem::replace(&mut is_seen[node.index], true) {
                pending.push((node, true));
                pending.extend(self.sources(node, path).rev().map(|source| (source, false)));
            }
        }
        order
    }

    /// The nodes that feed this one.
    pub fn sources(&self, node: Node<'a>, path: Path) -> impl DoubleEndedIterator<Item = Node<'a>> {
        let carries = move |input: &Input<'a>| {
            // Stable Cascade's first stage reaches its second inside the conditioning.
            let is_staged = || self.maker(input.value).is_some_and(|maker| maker.has(&["stage_c"]));
            carries_picture(input.name) || is_bundle(input.name) || (input.name == "positive" && is_staged())
        };
        // A node with one wire, like a switch, passes the picture on under any name.
        let takes_all = path == Path::All
            || node.rule() == Rule::Switch
            || (node.links().count() == 1
                && !node.class().starts_with("Empty")
                && node.links().all(|input| carries(input) || PromptName::of(input.name).is_none()));
        node.links().filter(move |input| takes_all || carries(input)).filter_map(|input| self.maker(input.value))
    }
}

fn is_saver(node: Node<'_>) -> bool {
    if let Some(Value::Literal(mode)) = node.get("image_output") {
        return mode.raw().contains("Save");
    }
    let names_a_file = || node.has(&["filename", "file_name", "output_path", "output_dir", "output_folder"]);
    (node.has(PREFIXES) || mentions(node.class(), &["save"]) || (names_a_file() && node.has(&["images"])))
        && node.links().any(|input| carries_picture(input.name) || matches!(input.name, "mesh" | "svg" | "pipe"))
}

/// Keeps the nodes that fit a hint, unless none does.
fn narrow<'a>(nodes: &mut Vec<Node<'a>>, fits: impl Fn(Node<'a>) -> bool) {
    if nodes.iter().any(|node| fits(*node)) {
        nodes.retain(|node| fits(*node));
    }
}

/// Whether a file is named as ComfyUI names it: the prefix, less its folders, then a counter.
fn is_numbered(file_name: &str, prefix: &str) -> bool {
    let prefix = prefix.rsplit(['/', '\\']).next().unwrap_or(prefix);
    let counter = file_name.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('_'));
    counter.is_some_and(|counter| counter.bytes().take_while(u8::is_ascii_digit).count() >= 4)
}
