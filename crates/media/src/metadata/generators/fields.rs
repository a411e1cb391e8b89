//! Values as a generator wrote them, and the checks that make a record of them.

use std::collections::HashSet;

use crate::metadata::comfy::{finite, whole_number};
use crate::metadata::{
    Evidence, Generation, Lora, MAX_PROMPT_BYTES, Origin, Pass, PromptText, Seed, SettingsEvidence, Status,
};

const MAX_NAME_BYTES: usize = 1024;
const MAX_LORAS: usize = 1000;

/// The schedulers that some programs append to the sampler's name, longer ones first.
const FUSED_SCHEDULERS: &str = "align your steps,linear_quadratic,polyexponential,bong_tangent,ddim_uniform,\
    exponential,sgm_uniform,sgm uniform,kl_optimal,sgmuniform,smoothstep,discrete,beta57,karras,normal,simple,\
    beta,gits,ays";

/// The values of one sampling pass.
#[derive(Clone, Default)]
pub struct Fields {
    pub positive: Field,
    pub negative: Field,
    pub seed: Field,
    pub steps: Field,
    pub cfg: Field,
    pub sampler: Field,
    pub scheduler: Field,
    pub denoise: Field,
    pub model: Field,
    pub loras: Vec<Lora>,
    /// Further passes by name. Each takes from this one what it does not state.
    pub later: Vec<(String, Fields)>,
}

/// One value, not yet checked.
#[derive(Clone, Default)]
pub enum Field {
    #[default]
    Absent,
    Text(String),
    /// There is a value, but of the wrong type or a placeholder.
    Unusable,
}

impl Fields {
    /// The record of a file made by `generator`. A bad value costs only itself.
    pub fn finish(mut self, generator: &str) -> Generation {
        let later = std::mem::take(&mut self.later);
        let mut warnings = Vec::new();
        let (first, evidence) = self.clone().pass("Generation", &mut warnings);
        let later = later.into_iter().map(|(name, own)| own.after(&self).pass(&name, &mut Vec::new()).0);
        let passes = std::iter::once(first.clone()).chain(later).collect();
        let Pass { positive, negative, seed, steps, cfg, sampler, scheduler, model, loras, .. } = first;
        Generation {
            generator: Some(generator.to_owned()),
            positive,
            negative,
            seed,
            steps,
            cfg,
            sampler,
            scheduler,
            model,
            loras,
            evidence,
            passes,
            warnings,
            ..Generation::default()
        }
    }

    fn after(self, first: &Self) -> Self {
        let has_own_sampler = self.sampler.text().and_then(fused).is_some();
        Self {
            positive: self.positive.or(|| first.positive.clone()),
            negative: self.negative.or(|| first.negative.clone()),
            seed: self.seed.or(|| first.seed.clone()),
            steps: self.steps.or(|| first.steps.clone()),
            cfg: self.cfg.or(|| first.cfg.clone()),
            sampler: self.sampler.or(|| first.sampler.clone()),
            scheduler: self.scheduler.or(|| if has_own_sampler { Field::Absent } else { first.scheduler.clone() }),
            model: self.model.or(|| first.model.clone()),
            loras: if self.loras.is_empty() { first.loras.clone() } else { self.loras },
            ..self
        }
    }

    fn pass(mut self, class: &str, warnings: &mut Vec<String>) -> (Pass, SettingsEvidence) {
        if let Some((sampler, scheduler)) = self.sampler.text().and_then(fused)
            && self.scheduler.text().is_none_or(|stated| stated.eq_ignore_ascii_case(scheduler))
        {
            (self.scheduler, self.sampler) = (self.scheduler.or(|| scheduler.into()), sampler.into());
        }
        let mut seen = HashSet::new();
        self.loras.retain(|lora| is_name(&lora.name) && seen.insert(lora.name.clone()));

        let mut evidence = SettingsEvidence::default();
        if !self.loras.is_empty() {
            evidence.loras = found(self.loras.len() <= MAX_LORAS);
        }
        let name = |text: &str| is_name(text).then(|| text.to_owned());
        let pass = Pass {
            node: class.to_lowercase(),
            class: class.to_owned(),
            positive: self.positive.prompt("positive", warnings),
            negative: self.negative.prompt("negative", warnings),
            seed: self.seed.checked(&mut evidence.seed, |text| whole_number(text).map(Seed)),
            steps: self.steps.checked(&mut evidence.steps, |text| whole_number(text)?.try_into().ok()),
            cfg: self.cfg.checked(&mut evidence.cfg, finite),
            sampler: self.sampler.checked(&mut evidence.sampler, name),
            scheduler: self.scheduler.checked(&mut evidence.scheduler, name),
            denoise: self.denoise.text().and_then(finite),
            model: self.model.checked(&mut evidence.model, name),
            loras: if self.loras.len() <= MAX_LORAS { self.loras } else { Vec::new() },
        };
        (pass, evidence)
    }
}

impl Field {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// This value, or the other if there is none.
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Absent) { other() } else { self }
    }

    fn checked<T>(&self, evidence: &mut Evidence, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        if matches!(self, Self::Absent) || self.text().is_some_and(|text| text.trim().is_empty()) {
            return None;
        }
        let value = self.text().and_then(|text| parse(text.trim()));
        *evidence = found(value.is_some());
        value
    }

    fn prompt(self, side: &str, warnings: &mut Vec<String>) -> PromptText {
        let text = match self {
            Self::Absent => return PromptText::default(),
            Self::Text(text) if text.len() <= MAX_PROMPT_BYTES => Some(text),
            Self::Text(_) => {
                warnings.push(format!("the {side} prompt is longer than {} KiB", MAX_PROMPT_BYTES >> 10));
                None
            }
            Self::Unusable => {
                warnings.push(format!("the {side} prompt was not saved as text"));
                None
            }
        };
        let Evidence { status, source } = found(text.is_some());
        PromptText { status, text, source, ..PromptText::default() }
    }
}

impl From<&str> for Field {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: AsRef<str>> From<Option<T>> for Field {
    fn from(text: Option<T>) -> Self {
        text.map_or(Self::Absent, |text| text.as_ref().into())
    }
}

/// A LoRA with its strength as spelt.
pub fn lora(name: &str, strength: Option<&str>) -> Lora {
    Lora { name: name.trim().to_owned(), strength: strength.and_then(finite) }
}

fn found(is_usable: bool) -> Evidence {
    let status = if is_usable { Status::Resolved } else { Status::Unresolved };
    Evidence { status, source: is_usable.then_some(Origin::Parameters) }
}

fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && !["none", "null", "undefined", "unknown"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The two parts of a name such as `DPM++ 2M Karras` or `euler_ancestral_karras`.
fn fused(name: &str) -> Option<(&str, &str)> {
    FUSED_SCHEDULERS.split(',').find_map(|known| {
        let (sampler, scheduler) = name.split_at_checked(name.len().checked_sub(known.len())?)?;
        scheduler.eq_ignore_ascii_case(known).then_some((sampler.strip_suffix([' ', '_'])?, scheduler))
    })
}
