//! From the passes behind a file to the one record that sums them up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Reading, agreed, agreed_prompt, distinct};
use super::graph::Node;
use super::outputs::Path;
use super::samplers::is_service;
use super::tracer::Tracer;
use super::{GENERATOR, unresolved};
use crate::metadata::{Generation, Lora, Origin, Pass, SettingsEvidence, Status};

/// What a pass costs of the budget, for the memory of its record.
const PASS_COST: usize = 50;

/// The passes read so far, by node.
type Passes = BTreeMap<usize, Box<Reading>>;

/// The passes behind one output, as nodes.
struct Chain {
    /// In the order of running.
    all: Vec<usize>,
    /// Where the picture began. There are several if it is put together from separate ones.
    first: Vec<usize>,
}

impl<'a> Tracer<'a> {
    pub fn generation(&self) -> Generation {
        let (mut passes, mut warnings) = (Passes::new(), Vec::new());
        let mut behind = |outputs: Vec<Node<'a>>| -> Vec<_> {
            outputs.into_iter().filter_map(|output| self.chain(output, &mut passes, &mut warnings)).collect()
        };
        let mut chains = behind(self.outputs());
        // A workflow is often saved as a picture of the canvas, which no node in it wrote.
        if chains.is_empty() && self.origin == Origin::Workflow {
            chains = behind(self.loose_ends());
        } else if chains.is_empty() {
            chains = behind(self.unknown_outputs());
        }
        self.sum_up(chains, passes, warnings)
    }

    /// The record of the files that one known node wrote.
    pub fn generation_behind(&self, output: Node<'a>) -> Generation {
        let (mut passes, mut warnings) = (Passes::new(), Vec::new());
        let chains = Vec::from_iter(self.chain(output, &mut passes, &mut warnings));
        self.sum_up(chains, passes, warnings)
    }

    fn sum_up(&self, mut chains: Vec<Chain>, mut passes: Passes, mut warnings: Vec<String>) -> Generation {
        if self.is_exhausted() {
            return unresolved(Some("the graph is too large to trace".to_owned()));
        }
        // A preview of a textless step, such as an inversion, does not rival the picture made from it.
        let is_textless = |chain: &Chain| chain.all.iter().all(|node| !has_text(&passes[node].pass));
        let continued: BTreeSet<_> =
            chains.iter().filter(|chain| !is_textless(chain)).flat_map(|chain| chain.all.clone()).collect();
        chains.retain(|chain| !is_textless(chain) || !chain.all.iter().all(|node| continued.contains(node)));
        // Ordered by content, so that the result does not depend on the nodes' ids.
        chains.sort_by_cached_key(|chain| {
            (Reverse(chain.all.len()), chain.all.iter().map(|node| content(&passes[node].pass)).collect::<Vec<_>>())
        });
        warnings.sort_unstable();
        warnings.dedup();

        let first = distinct(chains.iter().flat_map(|chain| &chain.first).copied(), |node| *node);
        let rivals: Vec<&Reading> = first.iter().map(|node| &*passes[node]).collect();
        let mut generation = self.summary(&rivals, &chains, &passes);
        generation.warnings = warnings;
        let in_order = chains.iter().flat_map(|chain| &chain.all);
        generation.passes = in_order.filter_map(|node| passes.remove(node).map(|reading| reading.pass)).collect();
        generation
    }

    fn summary(&self, rivals: &[&Reading], chains: &[Chain], passes: &Passes) -> Generation {
        let seed_of = |rivals: &[&Reading]| agreed(rivals, |rival| (&rival.pass.seed, rival.untraced.seed));
        let mut seed = seed_of(rivals);
        if seed.1 == Status::Absent && rivals.len() == 1 {
            // After an inversion, which adds no noise, the seed is that of the passes that do.
            let all = chains.iter().flat_map(|chain| chain.all.iter().skip_while(|node| !chain.first.contains(node)));
            let noisy = all.map(|node| &*passes[node]).filter(|other| other.pass.seed.is_some() || other.untraced.seed);
            seed = seed_of(&noisy.collect::<Vec<_>>());
        }
        let steps = agreed(rivals, |rival| (&rival.pass.steps, rival.untraced.steps));
        let cfg = agreed(rivals, |rival| (&rival.pass.cfg, rival.untraced.cfg));
        let sampler = agreed(rivals, |rival| (&rival.pass.sampler, rival.untraced.sampler));
        let scheduler = agreed(rivals, |rival| (&rival.pass.scheduler, rival.untraced.scheduler));
        let model = agreed(rivals, |rival| (&rival.pass.model, rival.untraced.model));
        let loras = loras(chains, passes);
        let positive = agreed_prompt(rivals, self.origin, |pass| &pass.positive);
        let negative = agreed_prompt(rivals, self.origin, |pass| &pass.negative);
        let needs_review = [positive.status, negative.status].contains(&Status::Ambiguous);
        Generation {
            generator: Some(GENERATOR.to_owned()),
            positive,
            negative,
            evidence: SettingsEvidence {
                seed: self.origin.vouch(seed.1),
                steps: self.origin.vouch(steps.1),
                cfg: self.origin.vouch(cfg.1),
                sampler: self.origin.vouch(sampler.1),
                scheduler: self.origin.vouch(scheduler.1),
                model: self.origin.vouch(model.1),
                loras: self.origin.vouch(loras.1),
            },
            seed: seed.0,
            steps: steps.0,
            cfg: cfg.0,
            sampler: sampler.0,
            scheduler: scheduler.0,
            model: model.0,
            loras: loras.0,
            rivals: rivals.iter().filter(|_| needs_review).map(|rival| rival.pass.node.clone()).collect(),
            ..Generation::default()
        }
    }

    fn chain(&self, output: Node<'a>, passes: &mut Passes, warnings: &mut Vec<String>) -> Option<Chain> {
        self.visit(output.index)?;
        let mut nodes = self.samplers(self.upstream(output, Path::All));
        if nodes.is_empty() {
            nodes = self.upstream(output, Path::Picture);
            nodes.retain(|node| is_service(*node));
        }
        for node in &nodes {
            let pass = passes.entry(node.index).or_insert_with(|| Box::new(self.pass(*node, warnings)));
            self.spend(PASS_COST + pass.pass.loras.len())?;
        }
        let all: Vec<_> = nodes.iter().map(|node| node.index).collect();
        let first = match all.len() {
            0 => return None,
            1 => all.clone(),
            _ => self.first_passes(output, passes),
        };
        Some(Chain { all, first })
    }

    /// The earliest passes with text on the picture's path; failing that, the nearest thing to them.
    fn first_passes(&self, output: Node<'a>, passes: &Passes) -> Vec<usize> {
        let earliest = |path, needs_text: bool| {
            let (mut earliest, mut is_later) = (Vec::new(), BTreeSet::new());
            for node in self.upstream(output, path) {
                if self.sources(node, path).any(|source| is_later.contains(&source.index)) {
                    is_later.insert(node.index);
                } else if passes.get(&node.index).is_some_and(|reading| !needs_text || has_text(&reading.pass)) {
                    is_later.insert(node.index);
                    earliest.push(node.index);
                }
            }
            (!earliest.is_empty()).then_some(earliest)
        };
        let choices = [(Path::Picture, true), (Path::Picture, false), (Path::All, true), (Path::All, false)];
        choices.into_iter().find_map(|(path, needs_text)| earliest(path, needs_text)).unwrap_or_default()
    }
}

/// The LoRAs of all passes. Where the outputs are different pictures, only those common to all.
fn loras(chains: &[Chain], passes: &Passes) -> (Vec<Lora>, Status) {
    let of = |chain: &Chain| -> Vec<&Lora> { chain.all.iter().flat_map(|node| &passes[node].pass.loras).collect() };
    let nodes = distinct(chains.iter().flat_map(|chain| &chain.all), |node| **node);
    let mut loras = distinct(nodes.into_iter().flat_map(|node| &passes[node].pass.loras), |lora| &lora.name);
    let count = loras.len();
    if chains.iter().any(|chain| chain.first != chains[0].first) {
        for chain in chains {
            let names: BTreeSet<_> = of(chain).into_iter().map(|lora| &lora.name).collect();
            loras.retain(|lora| names.contains(&lora.name));
        }
    }
    let status = match count {
        _ if loras.len() < count => Status::Ambiguous,
        _ if passes.values().any(|reading| reading.untraced.loras) => Status::Unresolved,
        0 => Status::Absent,
        _ => Status::Resolved,
    };
    (loras.into_iter().cloned().collect(), status)
}

/// What a pass holds apart from its node's id, in a form that can be ordered.
fn content(pass: &Pass) -> impl Ord {
    let prompts = [&pass.positive, &pass.negative].map(|side| (&side.text, &side.template, side.status as u8));
    let numbers = [pass.cfg, pass.denoise].map(|number| number.map(f64::to_bits));
    let loras: Vec<_> = pass.loras.iter().map(|lora| (&lora.name, lora.strength.map(f64::to_bits))).collect();
    (prompts, pass.seed, pass.steps, numbers, [&pass.sampler, &pass.scheduler, &pass.model], &pass.class, loras)
}

fn has_text(pass: &Pass) -> bool {
    pass.positive.status != Status::Absent && pass.positive.text.as_ref().is_none_or(|text| !text.trim().is_empty())
}
