//! What is known of particular node classes. To teach the resolver a node, add a line to [`known`].

use super::graph::Input;
use super::names::mentions;

/// How a node behaves, where its inputs alone do not tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// Judged by the names of its inputs.
    General,
    /// Each slot passes on the input of this name, its own or else its parent bundle's.
    /// [`OWN`] marks a slot that holds something else, such as the bundle itself.
    Passes(&'static [&'static str]),
    /// Shows its only wired input and passes it on.
    Relay,
    /// Chooses one input by a boolean or a number.
    Switch,
    /// Passes on its first connected input.
    FirstConnected,
    /// Passes on its first connected rgthree context.
    ContextSwitch,
    /// Merges rgthree contexts, of which the last wins.
    ContextMerge,
    /// Samples, with settings that may all come from a bundle.
    Sampler,
    /// Stands for the sampler or scheduler of this name.
    Named(&'static str),
    /// Gives noise that no seed affects.
    NoNoise,
    /// Gives empty conditioning, whatever comes in.
    ZeroOut,
    /// Gives conditioning that has no text.
    NoText,
    /// Guides by `cond1`, `cond2` and `negative`.
    DualGuider,
    /// Expands wildcards in its text at run time.
    Wildcards,
    /// Applies styles from a file that only the generating machine has.
    Styles,
    /// One of the Python Prompt Manager's nodes.
    Manager,
    /// Computes a string.
    String(Operation),
}

/// What a string node computes.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Join,
    JoinNonEmpty,
    /// Appends or replaces, as its `action` says.
    AppendOrReplace,
    Replace,
    Trim,
    ChangeCase,
    JsonMember,
    DropCommentLines,
    /// Lists the trigger words that are switched on.
    ActiveWords,
    /// Puts trigger words before its text, which it may also encode.
    WithTriggerWords,
}

pub const OWN: &str = "";

#[rustfmt::skip]
pub const CONTEXT: &[&str] = &[
    OWN, "model", "clip", "vae", "positive", "negative", "latent", "images", "seed", "steps",
    "step_refiner", "cfg", "ckpt_name", "sampler", "scheduler", "clip_width", "clip_height",
    "text_pos_g", "text_pos_l", "text_neg_g", "text_neg_l", "mask", "control_net",
];

#[rustfmt::skip]
fn known(class: &str) -> Option<Rule> {
    use Operation::*;
    use Rule::*;
    Some(match class {
        // Core. The commonest classes are listed only to spare them the search of their names.
        "KSampler" | "CLIPTextEncode" | "VAEDecode" | "VAELoader" | "SaveImage" | "LoadImage" => General,
        "CheckpointLoaderSimple" | "UNETLoader" | "CLIPLoader" | "EmptyLatentImage" => General,
        "ConditioningZeroOut" => ZeroOut,
        "LotusConditioning" => NoText,
        "DualCFGGuider" => DualGuider,
        "DisableNoise" => NoNoise,
        "SamplerEulerAncestral" => Named("euler_ancestral"),
        "SamplerDPMPP_2M_SDE" => Named("dpmpp_2m_sde"),
        "SamplerDPMPP_3M_SDE" => Named("dpmpp_3m_sde"),
        "SamplerDPMPP_SDE" => Named("dpmpp_sde"),
        "SamplerDPMPP_2S_Ancestral" => Named("dpmpp_2s_ancestral"),
        "SamplerLMS" => Named("lms"),
        "KarrasScheduler" => Named("karras"),
        "ExponentialScheduler" => Named("exponential"),
        "BetaSamplingScheduler" => Named("beta"),
        "CustomCombo" => Passes(&["choice", "index"]),
        "ComfyNumberConvert" => Passes(&["value", "value"]),
        "StringConcatenate" => String(Join),
        "StringReplace" => String(Replace),
        "StringTrim" => String(Trim),
        "CaseConverter" => String(ChangeCase),
        "JsonExtractString" => String(JsonMember),
        // rgthree
        "Context (rgthree)" | "Context Big (rgthree)" => Passes(CONTEXT),
        "Context Switch (rgthree)" | "Context Switch Big (rgthree)" => ContextSwitch,
        "Context Merge (rgthree)" | "Context Merge Big (rgthree)" => ContextMerge,
        "Any Switch (rgthree)" => FirstConnected,
        "KSampler Config (rgthree)" => Passes(&["steps_total", "refiner_step", "cfg", "sampler_name", "scheduler"]),
        "Power Prompt (rgthree)" => Passes(&[OWN, OWN, OWN, "prompt"]),
        "Power Prompt - Simple (rgthree)" => Passes(&[OWN, "prompt"]),
        "Power Primitive (rgthree)" => Passes(&["value"]),
        // Impact
        "FromBasicPipe" => Passes(&["model", "clip", "vae", "positive", "negative"]),
        "FromBasicPipe_v2" => Passes(&[OWN, "model", "clip", "vae", "positive", "negative"]),
        "FromDetailerPipe" => Passes(&["model", "clip", "vae", "positive", "negative"]),
        "FromDetailerPipe_v2" => Passes(&[OWN, "model", "clip", "vae", "positive", "negative"]),
        // Easy-Use
        "easy kSampler" | "easy kSamplerTiled" | "easy kSamplerCustom" | "easy fullkSampler" => Sampler,
        "easy kSamplerInpainting" | "easy kSamplerDownscaleUnet" | "easy kSamplerSDTurbo" => Sampler,
        "easy pipeOut" => Passes(&[OWN, "model", "positive", "negative", "latent", "vae", "clip", OWN, "seed"]),
        "easy fullLoader" | "easy a1111Loader" | "easy comfyLoader" | "easy fluxLoader" => Wildcards,
        "easy stylesSelector" => Styles,
        _ if class.starts_with("easy preSampling") || class == "easy preDetailerFix" => Passes(&[]),
        // Image Saver
        "Input Parameters (Image Saver)" => Passes(&["seed", "steps", "cfg", "sampler", "scheduler", "denoise"]),
        // KJNodes, pythongosssss, WAS
        "JoinStringMulti" | "Text Concatenate" => String(JoinNonEmpty),
        "StringFunction|pysssss" => String(AppendOrReplace),
        "Text Multiline" => String(DropCommentLines),
        "Text Find and Replace" => String(Replace),
        "Text String" => Passes(&["text", "text_b", "text_c", "text_d"]),
        // LoRA Manager
        "TriggerWord Toggle (LoraManager)" => String(ActiveWords),
        "Prompt (LoraManager)" => String(WithTriggerWords),
        // Searge
        "SeargePipelineStart" => Sampler,
        // Prompt Manager
        "PromptManager" | "PromptManagerText" | "PromptManagerFocused" | "PromptManagerSplit" | "PromptManagerPair" => Manager,
        _ => return None,
    })
}

/// The rule for a node: from the table, or else from what its class and inputs are called.
pub fn rule(class: &str, inputs: &[Input<'_>]) -> Rule {
    known(class).unwrap_or_else(|| {
        let has_branch = |input: &Input<'_>| input.name.ends_with("true") || input.name == "tt_value";
        let links = inputs.iter().filter(|input| input.is_wired()).count();
        if inputs.iter().any(has_branch) || mentions(class, &["switch"]) {
            Rule::Switch
        } else if links == 1 && mentions(class, &["show", "display", "preview", "console", "reroute"]) {
            Rule::Relay
        } else if mentions(class, &["wildcard", "dynamicprompt", "dprandom", "dpcombinat"]) {
            Rule::Wildcards
        } else if mentions(class, &["zeroout"]) {
            Rule::ZeroOut
        } else {
            Rule::General
        }
    })
}
