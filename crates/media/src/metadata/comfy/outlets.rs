//! The names of nodes' outputs, which the editor's workflow has and the API graph lacks.

use std::collections::BTreeMap;

use super::graph::Link;
use super::tracer::Tracer;
use crate::metadata::json::{Document, Json};

/// By a node's id and class, the names of its outputs in lower case.
pub type Outlets = BTreeMap<(String, String), Vec<String>>;

impl Tracer<'_> {
    /// What the workflow calls an output. It is parsed on the first call, so ask only as a last resort.
    pub fn output_name(&self, link: Link) -> Option<&str> {
        let outlets = self.outlets.get_or_init(|| self.carrier().workflow.and_then(read).unwrap_or_default());
        let node = self.graph.node(link.node);
        let id = node.id();
        // A node in a subgraph has its instance's id before its own.
        let key = (id.rsplit(':').next()?.to_owned(), node.class().to_owned());
        outlets.get(&key)?.get(link.slot).map(String::as_str)
    }
}

fn read(workflow: &[u8]) -> Option<Outlets> {
    let text = super::decode(workflow);
    let document = Document::parse(&text).ok()?;
    let subgraphs = document.root().get("definitions").and_then(|definitions| definitions.get("subgraphs"));
    let graphs = subgraphs.into_iter().flat_map(Json::items).chain([document.root()]);
    let entry = |node: Json<'_>| {
        let name = |output: Json<'_>| output.get("name").map_or("", Json::raw).to_lowercase();
        let key = (node.get("id")?.scalar()?.into(), node.get("type")?.string()?.trim().to_owned());
        Some((key, node.get("outputs")?.items().map(name).collect()))
    };
    Some(graphs.filter_map(|graph| graph.get("nodes")).flat_map(Json::items).filter_map(entry).collect())
}
