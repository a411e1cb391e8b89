//! Names for the values of a class that is not known, where their form leaves little doubt.

use super::node::{Node, Source, is_boolean, is_collection, is_number};
use super::widgets::{Names, Widget, Widgets, is_control, settings};
use crate::metadata::comfy::mentions;
use crate::metadata::json::Json;

#[rustfmt::skip]
const SAMPLER_FAMILIES: &[&str] = &[
    "euler", "heun", "dpm_", "dpmpp_", "lms", "ddpm", "ipndm", "deis", "uni_pc", "res_", "er_sde", "seeds_",
    "sa_solver", "gradient_estimation",
];
#[rustfmt::skip]
const SCHEDULERS: &[&str] = &[
    "normal", "karras", "exponential", "sgm_uniform", "simple", "ddim_uniform", "beta", "beta57", "linear_quadratic",
    "kl_optimal", "bong_tangent",
];
const MODEL_EXTENSIONS: &[&str] = &[".safetensors", ".ckpt", ".gguf", ".sft", ".pt", ".pth", ".bin"];

pub fn names<'a>(node: &Node<'a>, values: &[Json<'a>]) -> Names<'a> {
    let mut guess = Guess { node, values, names: vec![None; values.len()] };
    guess.sampling();
    guess.files();
    guess.lone_value();
    guess.names
}

/// Names the entries of rgthree's Power Lora Loader and the lists of LoRA Manager, which have no fixed place.
pub fn name_lists<'a>(values: &[Json<'a>], names: &mut Names<'a>) {
    for (place, _) in values.iter().enumerate().filter(|(_, value)| value.get("lora").is_some()) {
        names[place] = Some(format!("lora_{place}").into());
    }
    for (key, name) in [("name", "loras"), ("text", "toggle_trigger_words")] {
        let is_entry = |item: Json<'a>| item.get("active").and(item.get(key)).is_some();
        // An earlier one was left behind by an older version of the node.
        if let Some(place) = values.iter().rposition(|value| value.items().next().is_some_and(is_entry)) {
            names[place] = Some(name.into());
        }
    }
}

/// Marks what is still not known about a node after guessing.
pub fn admit_gaps<'a>(node: &Node<'a>, widgets: &mut Widgets<'a>) {
    let unnamed = || widgets.list.iter().filter(|widget| widget.name.is_none());
    let has_string = |test: fn(&str) -> bool| {
        unnamed().any(|widget| matches!(widget.value, Source::Value(value) if value.is_string() && test(value.raw())))
    };
    let passes_on = |kind: &&str| node.takes(kind) && node.gives(kind);
    let is_harmless = if node.gives("CONDITIONING") && node.takes("CLIP") {
        let has_text = widgets.list.iter().any(|widget| widget.name.as_deref() == Some("text"));
        has_text || !has_string(|_| true)
    } else if node.gives("CONDITIONING") {
        !has_string(|text| text.trim() != "mask bounds" && text.contains([' ', ',']))
    } else if node.takes("GUIDER") {
        // A custom sampler gets its settings by wire.
        node.gives("GUIDER") || (node.takes("SIGMAS") && node.takes("SAMPLER"))
    } else {
        ["MODEL", "SIGMAS", "NOISE", "SAMPLER"].iter().any(passes_on) && !node.takes("CONDITIONING")
    };
    widgets.is_incomplete = !is_harmless && unnamed().next().is_some();

    // These make it a sampler, whose prompts can be traced even if its settings cannot.
    let makes_picture = node.outputs.first().is_some_and(|kind| matches!(*kind, "LATENT" | "IMAGE"));
    if widgets.is_incomplete && makes_picture && node.takes("MODEL") && node.takes("CONDITIONING") {
        widgets.list.extend(["steps", "cfg"].map(|name| Widget { name: Some(name.into()), value: Source::Unknown }));
    }
}

struct Guess<'g, 'a> {
    node: &'g Node<'a>,
    values: &'g [Json<'a>],
    names: Names<'a>,
}

impl<'a> Guess<'_, 'a> {
    /// The place of the only value that passes a test.
    fn only(&self, test: impl Fn(usize, Json<'a>) -> bool) -> Option<usize> {
        let mut places = settings(self.values).filter(|(place, value)| test(*place, *value));
        let (place, _) = places.next()?;
        places.next().is_none().then_some(place)
    }

    fn name(&mut self, place: Option<usize>, name: &'static str) {
        if let Some(place) = place {
            self.names[place] = Some(name.into());
        }
    }

    fn number(&self, place: usize) -> Option<f64> {
        self.values.get(place).filter(|value| is_number(**value))?.raw().parse().ok()
    }

    fn sampling(&mut self) {
        let seed = self.only(|place, _| is_control(self.values, place + 1));
        let has_noise_seed = self.node.inputs.iter().any(|socket| socket.name == "noise_seed");
        self.name(seed, if has_noise_seed { "noise_seed" } else { "seed" });
        let sampler = self.only(|_, value| is_sampler_name(value.raw()));
        self.name(sampler, "sampler_name");
        // Words such as "normal" mean a scheduler only beside a sampler, or first on a node that gives sigmas.
        let scheduler = self.only(|_, value| SCHEDULERS.contains(&value.raw()));
        let is_meant = |place: &usize| sampler.is_some() || (*place == 0 && self.node.gives("SIGMAS"));
        self.name(scheduler.filter(is_meant), "scheduler");

        // The order of the core sampler, which most others copy: exactly two numbers before the name.
        let Some(steps) = sampler.and_then(|sampler| sampler.checked_sub(2)) else { return };
        let is_pair = steps == 0 || self.number(steps - 1).is_none();
        let is_steps = self.number(steps).is_some_and(|count| count.fract() == 0.0 && (1.0..=500.0).contains(&count));
        if is_pair && is_steps && self.number(steps + 1).is_some_and(|cfg| (0.0..=30.0).contains(&cfg)) {
            self.name(Some(steps), "steps");
            self.name(Some(steps + 1), "cfg");
        }
    }

    fn files(&mut self) {
        let is_file = |value: Json<'a>| MODEL_EXTENSIONS.iter().any(|end| value.raw().ends_with(end));
        let file = self.only(|_, value| is_file(value));
        let is_model = |kind: &str| kind.ends_with("MODEL") && !mentions(kind, &["upscale", "style"]);
        if mentions(self.node.class, &["lora"]) && (self.node.takes("MODEL") || !self.node.gives("MODEL")) {
            let may_be_off = |value: &Json<'a>| matches!(value.raw(), "false" | "Off" | "off" | "disable");
            if let Some(file) = file.filter(|_| !self.values.iter().any(may_be_off)) {
                self.name(Some(file), "lora_name");
                self.name(self.number(file + 1).map(|_| file + 1), "strength_model");
                self.name(self.number(file + 1).and(self.number(file + 2)).map(|_| file + 2), "strength_clip");
            }
        } else if self.node.outputs.iter().any(|kind| is_model(kind))
            && !self.node.inputs.iter().any(|socket| is_model(socket.kind))
        {
            // A loader of several files names the model first.
            self.name(file.or(self.values.first().filter(|value| is_file(**value)).map(|_| 0)), "model_name");
        }
    }

    /// The text of an encoder, or the value of a constant.
    fn lone_value(&mut self) {
        let node = self.node;
        // The only string of a node that offers presets is the name of one.
        if mentions(node.class, &["preset", "pick", "choose", "style", "template", "select"]) {
            return;
        }
        let is_encoder = node.takes("CLIP") && node.outputs.iter().filter(|kind| **kind == "CONDITIONING").count() == 1;
        if is_encoder && !node.takes("STRING") {
            // Single words after a sentence are choices, such as how to weigh it.
            let first = self.values.iter().position(|value| value.is_string());
            let sentence = self.only(|_, value| value.is_string() && value.raw().contains([' ', ',']));
            let is_text = |place: &usize| Some(*place) == first && self.values[*place].raw().matches(' ').count() > 2;
            let text = self.only(|_, value| value.is_string()).or(sentence.filter(is_text));
            self.name(text.filter(|place| self.names[*place].is_none()), "text");
        } else if node.inputs.iter().all(|socket| socket.has_widget)
            && let Some(place) = self.only(|_, value| !is_collection(value))
        {
            let value = self.values[place];
            let is_constant = match node.outputs.first().copied().unwrap_or_default() {
                "STRING" => value.is_string() && mentions(node.class, &["text", "string", "prompt", "literal"]),
                "INT" | "FLOAT" | "NUMBER" => is_number(value),
                "BOOLEAN" => is_boolean(value),
                _ => false,
            };
            if is_constant {
                self.names[place] = Some(node.inputs.first().map_or("value", |socket| socket.name).into());
            }
        }
    }
}

fn is_sampler_name(name: &str) -> bool {
    let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    matches!(name, "ddim" | "lcm") || (is_identifier && SAMPLER_FAMILIES.iter().any(|start| name.starts_with(start)))
}
