//! Use Everywhere, whose nodes feed the open inputs of a type without a wire.

use super::Error;
use super::canvas::{Canvas, Scope};
use super::node::{Socket, Source, at, list, word};
use super::senders::{is_everywhere, is_sender};
use crate::metadata::json::Json;

impl<'a> Canvas<'a> {
    /// Wires the open inputs that a broadcast reaches.
    pub fn broadcast(&mut self, scope: &Scope<'a>) -> Result<(), Error> {
        let places: Vec<_> = scope.nodes.clone().filter(|place| is_sender(&self.nodes[*place])).collect();
        if places.is_empty() || self.apply_recorded(scope) {
            return Ok(());
        }
        let senders = places.into_iter().map(|place| self.sender(place)).collect::<Result<Vec<_>, _>>()?;
        let groups: Vec<_> = list(scope.json, "groups").collect();
        let groups_size: usize = groups.iter().map(|group| group.raw().len()).sum();
        let size = |place: usize| self.nodes[place].json.raw().len();
        let mut wires = Vec::new();
        for place in scope.nodes.clone().filter(|place| !is_everywhere(&self.nodes[*place])) {
            let node = &self.nodes[place];
            for (slot, socket) in node.inputs.iter().enumerate().filter(|(_, socket)| socket.source.is_open()) {
                let mut best: Option<(i64, Source<'a>)> = None;
                for sender in &senders {
                    self.budget.spend(1 + sender.offers.len())?;
                    for offer in sender.offers.iter().filter(|offer| offer.kind == socket.kind) {
                        self.budget.spend_bytes(groups_size + size(place) + size(sender.place))?;
                        let is_own = matches!(offer.source, Source::Output(output) if output.node == place);
                        let source = match sender.reaches(&self.nodes[sender.place], node, socket, &groups) {
                            _ if is_own || !offer.takers.include(socket) => continue,
                            Some(false) => continue,
                            Some(true) => offer.source,
                            None => Source::Unknown,
                        };
                        best = match best {
                            Some((priority, _)) if priority > sender.priority => best,
                            Some((priority, held)) if priority == sender.priority => {
                                Some((priority, held.agreed(source)))
                            }
                            _ => Some((sender.priority, source)),
                        };
                    }
                }
                wires.extend(best.map(|(_, source)| (place, slot, source)));
            }
        }
        for (place, slot, source) in wires {
            if matches!(source, Source::Unknown) {
                self.warnings.insert("the workflow does not say which broadcast reaches an input".to_owned());
            }
            self.nodes[place].inputs[slot].source = source;
        }
        Ok(())
    }

    /// Applies the links that later versions of the pack save, and says whether there were any.
    fn apply_recorded(&mut self, scope: &Scope<'a>) -> bool {
        let mut is_recorded = false;
        for link in at(scope.json, &["extra", "ue_links"]).into_iter().flat_map(Json::items) {
            let slot = |key| word(link, key).parse::<usize>().ok();
            let (Some(&place), Some(input), Some(output)) =
                (scope.places.get(word(link, "downstream")), slot("downstream_slot"), slot("upstream_slot"))
            else {
                continue;
            };
            // Slots count the inputs of widgets, which the file may leave out.
            let fits = |socket: &&mut Socket<'a>| socket.kind == word(link, "type") || socket.kind == "*";
            if let Some(socket) = self.nodes[place].inputs.get_mut(input).filter(fits) {
                is_recorded = true;
                if socket.source.is_open() {
                    socket.source = scope.source(word(link, "upstream"), output);
                }
            }
        }
        is_recorded
    }
}
