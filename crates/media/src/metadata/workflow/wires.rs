//! Following a wire past the nodes that are muted, bypassed or only known to the editor.

use super::Error;
use super::canvas::Canvas;
use super::node::{Mode, Node, Output, Source};

impl<'a> Canvas<'a> {
    /// What really arrives at an input of type `kind`.
    pub fn follow(&self, mut source: Source<'a>, kind: &str) -> Result<Source<'a>, Error> {
        // A walk that has not come round in a circle passes a subgraph's instance once an output.
        for _ in 0..=2 * self.nodes.len() {
            let Source::Output(Output { node, slot }) = source else { return Ok(source) };
            let node = &self.nodes[node];
            self.budget.spend(1)?;
            source = match (node.mode, &node.routes) {
                (Mode::Muted, _) => Source::Open,
                (_, Some(routes)) => routes.get(slot).copied().unwrap_or(Source::Unknown),
                (Mode::Bypassed, None) => {
                    self.budget.spend(node.inputs.len().saturating_mul(1 + kind.len() / 32))?;
                    bypass(node, slot, kind)
                }
                (Mode::Active, None) => {
                    self.budget.spend(node.widgets.echoes.len())?;
                    let echo = node.widgets.echoes.iter().find(|(echoed, _)| *echoed == slot);
                    return Ok(echo.map_or(source, |(_, value)| Source::Value(*value)));
                }
            };
        }
        Ok(Source::Unknown)
    }
}

/// The input that stands in for an output: the one opposite if its type fits, else the first that does.
fn bypass<'a>(node: &Node<'a>, slot: usize, wanted: &str) -> Source<'a> {
    let is_any = |kind: &str| matches!(kind, "*" | "");
    let given = node.outputs.get(slot).copied().unwrap_or_default();
    let wanted = if is_any(wanted) { given } else { wanted };
    let fits = |kind: &str| is_any(kind) || is_any(wanted) || kind == wanted;
    let opposite = node.inputs.get(slot).filter(|socket| fits(socket.kind));
    let exact = || node.inputs.iter().find(|socket| socket.kind == wanted);
    let loose = || node.inputs.iter().find(|socket| fits(socket.kind));
    opposite.or_else(exact).or_else(loose).map_or(Source::Open, |socket| socket.source)
}
