//! Reading one sampling pass.

use super::evidence::{Finding, Reading, Untraced};
use super::graph::Node;
use super::numbers::{finite, whole_number};
use super::rules::Rule;
use super::settings::{CFG, DENOISE, SAMPLER, SCHEDULER, SEED, STEPS, Setting};
use super::text::Text;
use super::tracer::Tracer;
use crate::metadata::{Origin, Pass, PromptText, Seed, Status};

impl<'a> Tracer<'a> {
    /// Reads a pass. Prompts that cannot be traced are explained in `warnings`.
    pub fn pass(&self, node: Node<'a>, warnings: &mut Vec<String>) -> Reading {
        let [positive, negative] = self.prompts(node);
        let model = self.model(node);
        let name = |text: &str| (text.starts_with(char::is_alphabetic) || text.contains(' ')).then(|| text.to_owned());
        let seed = if self.adds_noise(node) { self.parsed(node, &SEED, whole_number) } else { Err(Status::Absent) };
        let steps = self.parsed(node, &STEPS, |text| whole_number(text)?.try_into().ok());
        let cfg = self.parsed(node, &CFG, finite);
        let (sampler, scheduler) = (self.parsed(node, &SAMPLER, name), self.parsed(node, &SCHEDULER, name));
        let untraced = Untraced {
            seed: seed == Err(Status::Unresolved),
            steps: steps == Err(Status::Unresolved),
            cfg: cfg == Err(Status::Unresolved),
            sampler: sampler == Err(Status::Unresolved),
            scheduler: scheduler == Err(Status::Unresolved),
            model: model.name == Err(Status::Unresolved),
            loras: model.lacks_loras,
        };
        let pass = Pass {
            node: node.id().into(),
            class: node.class().to_owned(),
            positive: report(positive, "positive", warnings),
            negative: report(negative, "negative", warnings),
            seed: seed.ok().map(Seed),
            steps: steps.ok(),
            cfg: cfg.ok(),
            sampler: sampler.ok(),
            scheduler: scheduler.ok(),
            // Searge's stream holds the denoise of every mode, whichever is in use.
            denoise: self.parsed(node, &DENOISE, finite).ok().filter(|_| !node.has(&["data"])),
            model: model.name.ok(),
            loras: model.loras,
        };
        Reading { pass, untraced }
    }

    fn adds_noise(&self, node: Node<'a>) -> bool {
        let source = node.get("noise").and_then(|noise| self.maker(noise));
        self.flag(node, "add_noise") != Some(false) && source.is_none_or(|source| source.rule() != Rule::NoNoise)
    }

    fn parsed<T>(&self, sampler: Node<'a>, setting: &Setting, parse: impl Fn(&str) -> Option<T>) -> Finding<T> {
        parse(&self.setting(sampler, setting)?).ok_or(Status::Unresolved)
    }
}

fn report((text, origin): (Option<Text<'_>>, Origin), side: &str, warnings: &mut Vec<String>) -> PromptText {
    let unresolved = PromptText { status: Status::Unresolved, ..PromptText::default() };
    let source = Some(origin);
    match text {
        None => PromptText::default(),
        Some(Text::Known(text)) => {
            PromptText { status: Status::Resolved, text: Some(text.into()), source, ..unresolved }
        }
        Some(Text::Template(text)) => PromptText { template: Some(text.into()), source, ..unresolved },
        Some(Text::Unknown(gap)) => {
            warnings.push(format!("the {side} prompt {gap}"));
            unresolved
        }
    }
}
