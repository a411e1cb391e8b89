//! Recognising a sampling pass, and reading its settings.

use std::borrow::Cow;

use super::constants::{transforms, writes_text};
use super::evidence::{Finding, Reading, Untraced};
use super::graph::{Node, Value};
use super::names::{BUNDLES, PromptName, carries_picture, mentions};
use super::numbers::{finite, whole_number};
use super::rules::Rule;
use super::text::Text;
use super::tracer::Tracer;
use crate::metadata::{Origin, Pass, PromptText, Seed, Status};

/// The names that a setting goes by, and the inputs behind which a custom sampler keeps it.
struct Setting(&'static [&'static str], &'static [&'static str]);

const SEED: Setting = Setting(&["seed", "noise_seed", "seed_num", "main_seed", "random_seed"], &["noise"]);
const STEPS: Setting = Setting(
    &["steps", "steps_total", "num_inference_steps", "inference_steps", "num_steps", "sampling_steps", "base_steps"],
    &["sigmas", "scheduler"],
);
const CFG: Setting = Setting(
    &["cfg", "cfg_conds", "cfg_scale", "video_cfg", "target_cfg", "true_cfg_scale", "true_gs", "guidance_scale"],
    &["guider", "hyvid_embeds", "hyvid_cfg"],
);
const SAMPLER: Setting = Setting(&["sampler_name", "sampler"], &["sampler"]);
const SCHEDULER: Setting = Setting(&["scheduler", "scheduler_name"], &["sigmas", "scheduler"]);
const DENOISE: Setting = Setting(&["denoise", "denoise_strength"], &["sigmas"]);

/// Whether a node samples: it has sampling settings, a model to run and something to run it on.
pub fn is_sampler(node: Node<'_>) -> bool {
    match node.rule() {
        Rule::Sampler => return true,
        Rule::General | Rule::Repeats(_) if node.inputs.len() > 2 => {}
        _ => return false,
    }
    let has_model = node.links().any(|input| {
        matches!(input.name, "latent_image" | "pipeline" | "guider")
            || input.name.ends_with("model")
            || BUNDLES.contains(&input.name)
    });
    if !has_model {
        return false;
    }
    if node.has(&["guider"]) {
        return node.has(&["sigmas", "noise"]);
    }
    let has_settings = (node.has(STEPS.0) && (node.has(SEED.0) || node.has(CFG.0)))
        || (node.has(&["sampler_name", "sigmas", "scheduler"]) && node.has(CFG.0))
        || (node.is_incomplete()
            && (node.has(&["latent_image"]) || mentions(node.class(), &["sampler", "detailer"]))
            && !mentions(node.class(), &["provider", "todetailer", "editdetailer"]));
    let has_subject = || {
        node.inputs.iter().any(|input| match PromptName::of(input.name) {
            Some(name) => name.is_text || input.is_wired(),
            None => input.is_wired() && (carries_picture(input.name) || BUNDLES.contains(&input.name)),
        })
    };
    has_settings && has_subject() && !mentions(node.class(), &["save", "metadata"])
}

/// Whether a node on the picture's path sends a prompt to a hosted service.
pub fn is_service(node: Node<'_>) -> bool {
    const SETTINGS: &[&str] = &["seed", "model", "size", "aspect_ratio", "resolution", "duration", "api_key"];
    let mut names = node.inputs.iter().map(|input| input.name);
    let has_prompt =
        names.clone().any(|name| mentions(name, &["prompt", "instruction"]) && PromptName::of(name).is_some())
            || (node.has(&["text"]) && mentions(node.class(), &["texttospeech", "texttosound"]));
    has_prompt
        && (names.any(|name| mentions(name, SETTINGS)) || node.has(&["ratio", "engine", "cfg_scale"]))
        && !node.links().any(|input| input.name == "clip" || input.name.ends_with("_model"))
        && !mentions(node.class(), &["save", "segment", "detect", "mask", "caption", "overlay"])
}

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

    fn setting(&self, sampler: Node<'a>, Setting(names, via): &Setting) -> Finding<Cow<'a, str>> {
        let mut lack = Status::Absent;
        for holder in self.lineage(sampler, via) {
            let is_name = || names.iter().any(|name| matches!(*name, "sampler" | "scheduler"));
            match (holder.rule(), holder.first(names).or_else(|| holder.nested(names))) {
                (Rule::Switch, _) => return Err(Status::Unresolved),
                (Rule::Named(name), None) if is_name() => return Ok(name.into()),
                // Its own value, which could not be named, would override any that it inherits.
                (_, None) if holder.is_incomplete() => return Err(Status::Unresolved),
                (_, None) if matches!(holder.first(via), Some(Value::Broken)) => lack = Status::Unresolved,
                (_, None) => {}
                (_, Some(value)) => {
                    let text = self.text(value).known().or_else(|| self.of_settings_node(value, names));
                    // A wired `sampler` is either a name or a sampler to be followed further.
                    if text.is_some() || !via.iter().any(|name| names.contains(name) && holder.has(&[name])) {
                        return text.ok_or(Status::Unresolved);
                    }
                    lack = Status::Unresolved;
                }
            }
        }
        Err(lack)
    }

    /// A value from an unknown node that gathers several settings under their usual names, or that
    /// gives back its own setting after the bundle that it makes.
    fn of_settings_node(&self, value: Value<'a>, names: &[&str]) -> Option<Cow<'a, str>> {
        let Value::Link(link) = self.settle(value)? else { return None };
        let node = self.graph.node(link.node);
        if link.slot > 0 && mentions(node.class(), &["pipe"]) {
            return self.text(self.lineage(node, &[]).find_map(|holder| holder.first(names))?).known();
        }
        let count = [SEED, STEPS, CFG, SAMPLER, SCHEDULER].iter().filter(|setting| node.has(setting.0)).count();
        let may_change = if count > 2 { writes_text } else { transforms };
        if count > 1 && node.rule() == Rule::General && !may_change(node.class()) {
            self.known(node, names)
        } else {
            None
        }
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
