//! Recognising the nodes that make a picture: samplers, and calls to hosted services.

use super::graph::{Input, Node};
use super::names::{PromptName, carries_picture, is_bundle, mentions};
use super::rules::Rule;
use super::settings::{CFG, SEED, STEPS, Setting};
use super::tracer::Tracer;

impl<'a> Tracer<'a> {
    /// The samplers among `nodes`, in their order.
    pub fn samplers(&self, mut nodes: Vec<Node<'a>>) -> Vec<Node<'a>> {
        nodes.retain(|node| self.is_sampler(*node));
        // A node that packs a sampler's inputs into a bundle has all the marks of a sampler.
        if nodes.len() > 1 && !nodes.iter().all(|node| may_only_pack(*node)) {
            nodes.retain(|node| !may_only_pack(*node) || self.gives_picture(*node));
        }
        nodes
    }

    /// Whether a node samples: it has sampling settings, a model to run and something to run it on.
    fn is_sampler(&self, node: Node<'a>) -> bool {
        match node.rule() {
            Rule::Sampler => return true,
            Rule::General | Rule::Repeats(_) if node.inputs.len() > 2 => {}
            _ => return false,
        }
        let has_model = node.links().any(|input| {
            matches!(input.name, "latent_image" | "guider" | "unet" | "transformer" | "dit" | "MODEL" | "Model")
                || ["model", "models", "pipeline"].iter().any(|end| input.name.ends_with(end))
                || is_bundle(input.name)
        });
        if !has_model {
            return false;
        }
        if node.has(&["guider"]) {
            return node.has(&["sigmas", "noise"]);
        }
        let has = |setting: &Setting| setting.on(node).is_some();
        let is_called_one = || {
            mentions(node.class(), &["sampler", "detailer"])
                && !mentions(node.class(), &["provider", "todetailer", "editdetailer"])
        };
        let is_subject = |input: &Input<'_>| match PromptName::of(input.name) {
            Some(name) => name.is_text || input.is_wired(),
            None => {
                input.is_wired()
                    && (carries_picture(input.name) || is_bundle(input.name) || input.name.ends_with("embeds"))
            }
        };
        let has_settings = || {
            (has(&STEPS) && (has(&SEED) || has(&CFG)))
                || (node.has(&["sampler_name", "sigmas", "scheduler"]) && has(&CFG))
                || (node.is_incomplete() && (node.has(&["latent_image"]) || is_called_one()))
                // Its settings are built in, or come on a wire of their own.
                || (node.has(&["latent_image", "latent", "samples"]) && node.has(&["positive"]) && is_called_one())
                || (self.settings_source(node).is_some() && self.gives_picture(node))
        };
        node.inputs.iter().any(is_subject)
            && has_settings()
            && (!mentions(node.class(), &["save", "metadata"]) || node.has(&["latent_image"]))
    }

    /// Whether another node takes a picture or a latent from this one.
    fn gives_picture(&self, node: Node<'a>) -> bool {
        let inputs = self.graph.inputs();
        self.spend(inputs.len()).is_some()
            && inputs.iter().any(|input| input.comes_from(node) && carries_picture(input.name))
    }
}

fn may_only_pack(node: Node<'_>) -> bool {
    const HOLDERS: &[&str] = &["pipe", "context", "bus", "setting", "config", "param", "collect", "tuple", "bundle"];
    node.rule() != Rule::Sampler
        && mentions(node.class(), HOLDERS)
        && !mentions(node.class(), &["ksampler", "detailer"])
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
