//! From a sampler to the conditioning that each of its sides starts at.

use super::graph::Node;
use super::names::Role;
use super::rules::Rule;
use super::text::{Gap, Text};
use super::tracer::{Tracer, bundle_of};
use super::walk::Walk;
use crate::metadata::Origin;

impl<'a> Tracer<'a> {
    /// A pass's positive and negative, and where each was found. `None` is a side without any text.
    pub fn prompts(&self, sampler: Node<'a>) -> [(Option<Text<'a>>, Origin); 2] {
        let sourced = |trace: &dyn Fn() -> Option<Text<'a>>| {
            self.found_in.set(None);
            (trace(), self.found_in.get().unwrap_or(self.origin))
        };
        let guider = sampler.get("guider").and_then(|guider| self.maker(guider));
        let Some(guider) = guider.filter(|guider| guider.rule() == Rule::DualGuider) else {
            return [Role::Positive, Role::Negative].map(|role| sourced(&|| self.side(sampler, role)));
        };
        let trace = |name, role| sourced(&|| Walk::new(self).from(guider.get(name)?, role));
        let (positive, negative) = (trace("cond1", Role::Positive), trace("negative", Role::Negative));
        // Edit graphs may wire the positive to `negative`, and then the negative is on `cond2`.
        if positive.0.as_ref().map(Text::source) == negative.0.as_ref().map(Text::source) {
            return [positive, trace("cond2", Role::Negative)];
        }
        [positive, negative]
    }

    fn side(&self, sampler: Node<'a>, role: Role) -> Option<Text<'a>> {
        let mut walk = Walk::new(self);
        if let Some(wildcard) = sampler.get("wildcard").filter(|_| role == Role::Positive) {
            // A detailer's own text replaces the positive, unless it starts with a directive.
            let text = self.string(wildcard).expanded();
            match text.source() {
                Ok("") => {}
                Ok(source) if source.starts_with("[CONCAT]") => {
                    walk.found(text.map(|text| text.replacen("[CONCAT]", "", 1)))
                }
                Ok(source) if source.starts_with('[') => return Some(text.uncertain()),
                _ => return Some(text),
            }
        }
        let mut last = sampler;
        for holder in self.lineage(sampler, &["guider"]) {
            last = holder;
            if holder.rule() == Rule::Switch || walk.start_at(holder, role) {
                break;
            }
        }
        // A guider, a bundle or a negative without a positive means that something was not understood.
        let is_indirect = || sampler.has(&["guider", "negative"]) || bundle_of(sampler).is_some();
        if !walk.has_started() && (last.rule() == Rule::Switch || (role == Role::Positive && is_indirect())) {
            return Some(Text::Unknown(Gap::MadeBy(last.class())));
        }
        walk.finish()
    }
}
