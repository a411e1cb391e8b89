//! ComfyUI's editor workflow, converted to the API graph that the editor would have queued.
//!
//! `canvas` lays the nodes of all subgraphs and group nodes out in one list, `widgets` names their
//! values, `wires` looks past the nodes that only the editor knows, and `api` writes the result.
//!
//! Nothing is left out silently. A value that cannot be traced becomes a link to a node that does
//! not exist, and a node with values that cannot be named gets an input called `?`.

mod api;
mod broadcasts;
mod canvas;
mod dynamic_prompts;
mod group_nodes;
mod guesses;
mod layouts;
mod node;
mod senders;
mod subgraphs;
mod variables;
mod widgets;
mod wires;

use std::cell::Cell;

use super::json::{self, Document};
use canvas::Canvas;

/// A workflow in the form of an API graph.
pub struct Converted {
    /// The graph's JSON.
    pub graph: String,
    /// What could not be carried over.
    pub warnings: Vec<String>,
}

/// Why a workflow could not be converted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Json(#[from] json::Error),
    #[error("it has no list of nodes")]
    NoNodes,
    #[error("it is too large once its subgraphs and links are followed")]
    TooLarge,
}

/// Converts a workflow's JSON.
pub fn to_graph(text: &str) -> Result<Converted, Error> {
    let document = Document::parse(text)?;
    document.root().get("nodes").ok_or(Error::NoNodes)?;
    let canvas = Canvas::read(document.root())?;
    Ok(Converted { graph: api::write(&canvas)?, warnings: canvas.warnings.into_iter().collect() })
}

/// The work done on one workflow. A unit is one socket looked at, or 32 bytes read or written.
#[derive(Default)]
struct Budget(Cell<usize>);

impl Budget {
    const LIMIT: usize = 4_000_000;

    fn spend(&self, units: usize) -> Result<(), Error> {
        self.0.set(self.0.get().saturating_add(units));
        if self.0.get() > Self::LIMIT { Err(Error::TooLarge) } else { Ok(()) }
    }

    fn spend_bytes(&self, bytes: usize) -> Result<(), Error> {
        self.spend(1 + bytes / 32)
    }
}
