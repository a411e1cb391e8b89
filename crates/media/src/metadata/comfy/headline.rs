//! From the passes behind a file to the one record that sums them up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::graph::Node;
use super::outputs::Path;
use super::pass::{is_sampler, is_service};
use super::tracer::Tracer;
use super::{GENERATOR, unresolved};
use crate::metadata::{Generation, Lora, Origin, Pass, PromptText, Status};

/// What a pass costs of the budget, for the memory of its record.
const PASS_COST: usize = 50;

/// The passes read so far, by node.
type Passes = BTreeMap<usize, Box<Pass>>;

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
        let outputs = self.outputs().into_iter();
        let mut chains: Vec<_> = outputs.filter_map(|output| self.chain(output, &mut passes, &mut warnings)).collect();
        if self.is_exhausted() {
            return unresolved(Some("the graph is too large to trace".to_owned()));
        }
        // Ordered by content, so that the result does not depend on the nodes' ids.
        chains.sort_by_cached_key(|chain| {
            (Reverse(chain.all.len()), chain.all.iter().map(|node| content(&passes[node])).collect::<Vec<_>>())
        });
        warnings.sort_unstable();
        warnings.dedup();

        let first = distinct(chains.iter().flat_map(|chain| &chain.first).copied(), |node| *node);
        let rivals: Vec<&Pass> = first.iter().map(|node| &*passes[node]).collect();
        let mut generation = Generation {
            generator: Some(GENERATOR.to_owned()),
            positive: agreed_prompt(&rivals, self.origin, |pass| &pass.positive),
            negative: agreed_prompt(&rivals, self.origin, |pass| &pass.negative),
            seed: agreed(&rivals, |pass| &pass.seed),
            steps: agreed(&rivals, |pass| &pass.steps),
            cfg: agreed(&rivals, |pass| &pass.cfg),
            sampler: agreed(&rivals, |pass| &pass.sampler),
            scheduler: agreed(&rivals, |pass| &pass.scheduler),
            model: agreed(&rivals, |pass| &pass.model),
            loras: loras(&chains, &passes),
            warnings,
            ..Generation::default()
        };
        let in_order = chains.iter().flat_map(|chain| &chain.all);
        generation.passes = in_order.filter_map(|node| passes.remove(node).map(|pass| *pass)).collect();
        generation
    }

    fn chain(&self, output: Node<'a>, passes: &mut Passes, warnings: &mut Vec<String>) -> Option<Chain> {
        self.visit(output.index)?;
        let mut nodes = self.upstream(output, Path::All);
        nodes.retain(|node| is_sampler(*node));
        if nodes.is_empty() {
            nodes = self.upstream(output, Path::Picture);
            nodes.retain(|node| is_service(*node));
        }
        for node in &nodes {
            let pass = passes.entry(node.index).or_insert_with(|| Box::new(self.pass(*node, warnings)));
            self.spend(PASS_COST + pass.loras.len())?;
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
        let has_text = |pass: &Pass| {
            pass.positive.status != Status::Absent
                && pass.positive.text.as_ref().is_none_or(|text| !text.trim().is_empty())
        };
        let earliest = |path, needs_text: bool| {
            let (mut earliest, mut is_later) = (Vec::new(), BTreeSet::new());
            for node in self.upstream(output, path) {
                if self.sources(node, path).any(|source| is_later.contains(&source.index)) {
                    is_later.insert(node.index);
                } else if passes.get(&node.index).is_some_and(|pass| !needs_text || has_text(pass)) {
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
fn loras(chains: &[Chain], passes: &Passes) -> Vec<Lora> {
    let of = |chain: &Chain| -> Vec<&Lora> { chain.all.iter().flat_map(|node| &passes[node].loras).collect() };
    let nodes = distinct(chains.iter().flat_map(|chain| &chain.all), |node| **node);
    let mut loras = distinct(nodes.into_iter().flat_map(|node| &passes[node].loras), |lora| &lora.name);
    if chains.iter().any(|chain| chain.first != chains[0].first) {
        for chain in chains {
            let names: BTreeSet<_> = of(chain).into_iter().map(|lora| &lora.name).collect();
            loras.retain(|lora| names.contains(&lora.name));
        }
    }
    loras.into_iter().cloned().collect()
}

/// The value on which all rivals agree.
fn agreed<T: Clone + PartialEq>(rivals: &[&Pass], field: impl Fn(&Pass) -> &Option<T>) -> Option<T> {
    let value = field(rivals.first()?);
    rivals[1..].iter().all(|rival| field(rival) == value).then(|| value.clone())?
}

fn agreed_prompt(rivals: &[&Pass], origin: Origin, side: impl Fn(&Pass) -> &PromptText) -> PromptText {
    let Some((first, others)) = rivals.split_first() else { return PromptText::default() };
    if others.iter().all(|other| side(other) == side(first)) {
        return side(first).clone();
    }
    let texts = rivals.iter().filter_map(|rival| side(rival).text.as_ref().or(side(rival).template.as_ref()));
    let candidates: Vec<String> = distinct(texts, |text| *text).into_iter().cloned().collect();
    if candidates.is_empty() {
        return PromptText { status: Status::Unresolved, ..PromptText::default() };
    }
    PromptText { status: Status::Ambiguous, source: Some(origin), candidates, ..PromptText::default() }
}

/// The first item with each key, in order.
fn distinct<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}

/// What a pass holds apart from its node's id, in a form that can be ordered.
fn content(pass: &Pass) -> impl Ord {
    let prompts = [&pass.positive, &pass.negative].map(|side| (&side.text, &side.template, side.status as u8));
    let numbers = [pass.cfg, pass.denoise].map(|number| number.map(f64::to_bits));
    let loras: Vec<_> = pass.loras.iter().map(|lora| (&lora.name, lora.strength.map(f64::to_bits))).collect();
    (prompts, pass.seed, pass.steps, numbers, [&pass.sampler, &pass.scheduler, &pass.model], &pass.class, loras)
}
