//! A graph that has not run, and so has no saved file to start from.

use std::ffi::OsStr;

use super::Carrier;
use super::graph::Graph;
use super::tracer::Tracer;
use crate::metadata::json::Document;
use crate::metadata::{Origin, Pass};

/// Every sampling pass of a ComfyUI API graph, whether or not it leads to a saved file.
///
/// Text that is not a graph has none.
pub fn passes_of(graph: &str) -> Vec<Pass> {
    let Ok(document) = Document::parse(graph) else { return Vec::new() };
    let graph = Graph::new(document.root());
    let carrier = Carrier {
        name: OsStr::new(""),
        size: None,
        kind: None,
        origin: Origin::Graph,
        workflow: None,
        prompt_pairs: None,
    };
    let tracer = Tracer::new(&graph, carrier);
    let samplers = tracer.samplers(graph.nodes().collect());
    samplers.into_iter().map(|sampler| tracer.pass(sampler, &mut Vec::new()).pass).collect()
}
