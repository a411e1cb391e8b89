//! Recognising a sampling pass, and reading its settings.

use std::borrow::Cow;

use super::graph::{Node, Value};
use super::loras::finite;
use super::names::{BUNDLES, PromptName, carries_picture, mentions};
use super::packs::Rule;
use super::text::{Text, transforms};
use super::tracer::Tracer;
use crate::metadata::{Origin, Pass, PromptText, Seed, Status};

/// The names that a setting goes by, and the input behind which a custom sampler keeps it.
struct Setting(&'static [&'static str], &'static [&'static str]);

const SEED: Setting = Setting(&["seed", "noise_seed", "seed_num"], &["noise"]);
const STEPS: Setting = Setting(&["steps", "steps_total", "num_inference_steps"], &["sigmas"]);
const CFG: Setting = Setting(&["cfg", "cfg_conds", "cfg_scale"], &["guider"]);
const SAMPLER: Setting = Setting(&["sampler_name", "sampler"], &["sampler"]);
const SCHEDULER: Setting = Setting(&["scheduler", "scheduler_name"], &["sigmas"]);
const DENOISE: Setting = Setting(&["denoise", "denoise_strength"], &["sigmas"]);

/// Whether a node samples: it has sampling settings, a model to run and something to run it on.
pub fn is_sampler(node: Node<'_>) -> bool {
    match node.rule() {
        Rule::Sampler => return true,
        Rule::General if node.inputs.len() > 2 => {}
        _ => return false,
    }
    if node.has(&["guider"]) {
        return node.has(&["sigmas", "noise"]);
    }
    let has_settings = (node.has(STEPS.0) && (node.has(SEED.0) || node.has(CFG.0)))
        || (node.has(&["sampler_name", "sigmas"]) && node.has(CFG.0));
    let has_model = || {
        node.links().any(|input| {
            matches!(input.name, "latent_image" | "pipeline")
                || input.name.ends_with("model")
                || BUNDLES.contains(&input.name)
        })
    };
    let has_subject = || {
        node.links().any(|input| {
            PromptName::of(input.name).is_some() || carries_picture(input.name) || BUNDLES.contains(&input.name)
        })
    };
    has_settings && has_model() && has_subject() && !mentions(node.class(), &["save", "metadata"])
}

/// Whether a node on the picture's path sends a prompt to a hosted service.
pub fn is_service(node: Node<'_>) -> bool {
    let mut names = node.inputs.iter().map(|input| input.name);
    names.clone().any(|name| mentions(name, &["prompt"]) && PromptName::of(name).is_some())
        && names
            .any(|name| mentions(name, &["seed", "model", "size", "aspect_ratio", "resolution", "duration", "api_key"]))
        && !node.links().any(|input| input.name == "clip" || input.name.ends_with("_model"))
        && !mentions(node.class(), &["save", "segment", "detect", "mask", "caption", "overlay"])
}

impl<'a> Tracer<'a> {
    /// Reads a pass. Prompts that cannot be traced are explained in `warnings`.
    pub fn pass(&self, node: Node<'a>, warnings: &mut Vec<String>) -> Pass {
        let [positive, negative] = self.prompts(node);
        let (model, loras) = self.model(node);
        let number = |setting| self.setting(node, setting).and_then(|text| finite(&text));
        let name = |setting| {
            self.setting(node, setting)
                .filter(|name| name.starts_with(char::is_alphabetic) || name.contains(' '))
                .map(Cow::into_owned)
        };
        let whole = |setting| self.setting(node, setting).and_then(|text| whole_number(&text));
        Pass {
            node: node.id().into(),
            class: node.class().to_owned(),
            positive: report(positive, "positive", self.origin, warnings),
            negative: report(negative, "negative", self.origin, warnings),
            seed: whole(&SEED).filter(|_| self.adds_noise(node)).map(Seed),
            steps: whole(&STEPS).and_then(|steps| steps.try_into().ok()),
            cfg: number(&CFG),
            sampler: name(&SAMPLER),
            scheduler: name(&SCHEDULER),
            // Searge's stream holds the denoise of every mode, whichever is in use.
            denoise: number(&DENOISE).filter(|_| !node.has(&["data"])),
            model,
            loras,
        }
    }

    fn adds_noise(&self, node: Node<'a>) -> bool {
        let source = node.get("noise").and_then(|noise| self.maker(noise));
        self.flag(node, "add_noise") != Some(false) && source.is_none_or(|source| source.rule() != Rule::NoNoise)
    }

    fn setting(&self, sampler: Node<'a>, Setting(names, via): &Setting) -> Option<Cow<'a, str>> {
        for holder in self.lineage(sampler, via) {
            let is_name = names.iter().any(|name| matches!(*name, "sampler" | "scheduler"));
            match (holder.rule(), holder.first(names)) {
                (Rule::Switch, _) => return None,
                (Rule::Named(name), None) if is_name => return Some(name.into()),
                (_, None) => {}
                (_, Some(value)) => {
                    let text = self.text(value).known().or_else(|| self.of_settings_node(value, names));
                    // A wired `sampler` is either a name or a sampler to be followed further.
                    if text.is_some() || !via.iter().any(|name| names.contains(name) && holder.has(&[name])) {
                        return text;
                    }
                }
            }
        }
        None
    }

    /// A value from an unknown node that gathers several settings under their usual names.
    fn of_settings_node(&self, value: Value<'a>, names: &[&str]) -> Option<Cow<'a, str>> {
        let node = self.maker(value).filter(|node| node.rule() == Rule::General && !transforms(node.class()))?;
        let count = [SEED, STEPS, CFG, SAMPLER, SCHEDULER].iter().filter(|setting| node.has(setting.0)).count();
        if count > 1 { self.known(node, names) } else { None }
    }
}

fn report(text: Option<Text<'_>>, side: &str, origin: Origin, warnings: &mut Vec<String>) -> PromptText {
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

/// Digits are read exactly. A float counts only where it is certain to be the integer that was meant.
fn whole_number(text: &str) -> Option<u64> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..EXACT).contains(number);
    text.trim().parse().ok().or_else(|| finite(text).filter(is_exact).map(|number| number as u64))
}
