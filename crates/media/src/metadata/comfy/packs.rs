//! What is known of particular node classes. To teach the resolver a node, add a line to [`known`].

use super::graph::Input;
use super::names::mentions;
use super::rules::{Cast, Formula, OWN, Operation, Rule};

#[rustfmt::skip]
pub const CONTEXT: &[&str] = &[
    OWN, "model", "clip", "vae", "positive", "negative", "latent", "images", "seed", "steps",
    "step_refiner", "cfg", "ckpt_name", "sampler", "scheduler", "clip_width", "clip_height",
    "text_pos_g", "text_pos_l", "text_neg_g", "text_neg_l", "mask", "control_net",
];

#[rustfmt::skip]
fn known(class: &str) -> Option<Rule> {
    use Cast::*;
    use Formula::*;
    use Operation::*;
    use Rule::*;
    Some(match class {
        // Core. The commonest classes are listed only to spare them the search of their names.
        "KSampler" | "CLIPTextEncode" | "VAEDecode" | "VAELoader" | "SaveImage" | "LoadImage" => General,
        "CheckpointLoaderSimple" | "UNETLoader" | "CLIPLoader" | "EmptyLatentImage" => General,
        "ConditioningZeroOut" => ZeroOut,
        "LotusConditioning" | "Hunyuan3Dv2ConditioningMultiView" | "SeedVR2Conditioning" => NoText,
        "DualCFGGuider" => DualGuider,
        "DisableNoise" => NoNoise,
        "SamplerEulerAncestral" => Named("euler_ancestral"),
        "SamplerDPMPP_2M_SDE" => Named("dpmpp_2m_sde"),
        "SamplerDPMPP_3M_SDE" => Named("dpmpp_3m_sde"),
        "SamplerDPMPP_SDE" => Named("dpmpp_sde"),
        "SamplerDPMPP_2S_Ancestral" => Named("dpmpp_2s_ancestral"),
        "SamplerLMS" => Named("lms"),
        "SamplerEulerAncestralCFGPP" => Named("euler_ancestral_cfg_pp"),
        "SamplerDPMAdaptative" => Named("dpm_adaptive"),
        "SamplerER_SDE" => Named("er_sde"),
        "SamplerSASolver" => Named("sa_solver"),
        "SamplerSEEDS2" => Named("seeds_2"),
        "SamplerLCM" => Named("lcm"),
        "KarrasScheduler" => Named("karras"),
        "ExponentialScheduler" => Named("exponential"),
        "PolyexponentialScheduler" => Named("polyexponential"),
        "BetaSamplingScheduler" => Named("beta"),
        "CustomCombo" => Passes(&["choice", "index"]),
        "ConvertStringToComboNode" => Repeats(&["string"]),
        "ComfyNumberConvert" => Number(Fixed("value"), &[Float, Truncated]),
        "ComfyMathExpression" => Number(Typed("expression"), &[Float, Truncated, Boolean]),
        "ComfyNotNode" => Number(Fixed("value == 0"), &[Boolean]),
        "ComfyAndNode" => Number(All, &[Boolean]),
        "ComfyOrNode" => Number(Any, &[Boolean]),
        "StringFormat" => String(Format),
        "RegexReplace" => String(ReplacePattern),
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
        "SDXL Power Prompt - Positive (rgthree)" => Repeats(&[OWN, OWN, OWN, "prompt_g", "prompt_l"]),
        "SDXL Power Prompt - Simple / Negative (rgthree)" => Repeats(&[OWN, "prompt_g", "prompt_l"]),
        // Impact
        "FromBasicPipe" => Passes(&["model", "clip", "vae", "positive", "negative"]),
        "FromBasicPipe_v2" => Passes(&[OWN, "model", "clip", "vae", "positive", "negative"]),
        "FromDetailerPipe" => Passes(&["model", "clip", "vae", "positive", "negative"]),
        "FromDetailerPipe_v2" | "FromDetailerPipeSDXL" => Passes(&[OWN, "model", "clip", "vae", "positive", "negative"]),
        "KSamplerAdvancedProvider" => Passes(&[]),
        "ImpactInversedSwitch" => Passes(&["input"; 8]),
        "ImpactExecutionOrderController" => Passes(&["signal", "value"]),
        "ImpactStringSelector" => String(SelectLine),
        "ImpactConvertDataType" => Repeats(&["value", "value"]),
        "ImpactNeg" => Number(Fixed("value == 0"), &[Boolean]),
        "MakeBasicPipe //Inspire" => Wildcards,
        // Efficiency
        "Evaluate Integers" | "Evaluate Floats" => Number(Typed("python_expression"), &[Truncated, Float]),
        // tinyterra
        "ttN pipeOUT" => Passes(&["model", "positive", "negative", "latent", "vae", "clip", "image", "seed"]),
        "ttN pipeEncodeConcat" => Extends,
        "ttN pipeLoader_v2" => Repeats(&[OWN, OWN, OWN, OWN, OWN, OWN, OWN, "seed", OWN, OWN, "positive", "negative"]),
        "ttN concat" => String(JoinEscaped),
        "ttN text3BOX_3WAYconcat" => Repeats(&["text1", "text2", "text3"]),
        "ttN text" => Repeats(&["text"]),
        "ttN int" => Number(Fixed("int"), &[Truncated, Float, Truncated]),
        "ttN float" => Number(Fixed("float"), &[Float, Truncated, Float]),
        // Easy-Use
        "easy kSampler" | "easy kSamplerTiled" | "easy kSamplerCustom" | "easy fullkSampler" => Sampler,
        "easy kSamplerInpainting" | "easy kSamplerDownscaleUnet" | "easy kSamplerSDTurbo" => Sampler,
        "easy pipeOut" => Passes(&[OWN, "model", "positive", "negative", "latent", "vae", "clip", OWN, "seed"]),
        "easy fullLoader" | "easy a1111Loader" | "easy comfyLoader" | "easy fluxLoader" => Wildcards,
        "easy stylesSelector" => Styles(&["positive", "negative"]),
        "easy pipeEdit" => Extends,
        "easy anythingInversedSwitch" => Passes(&["in"; 8]),
        "easy positive" => Repeats(&["positive"]),
        "easy negative" => Repeats(&["negative"]),
        "easy string" | "easy int" | "easy float" | "easy boolean" => Repeats(&["value"]),
        "easy promptConcat" => String(Join),
        "easy promptReplace" => String(Replace),
        "easy mathInt" => Number(Chosen(&["a", "b", "//"]), &[Truncated]),
        "easy mathFloat" => Number(Chosen(&["a", "b", "/"]), &[Float]),
        "easy compare" => Number(Typed("comparison"), &[Boolean]),
        _ if class.starts_with("easy preSampling") || class == "easy preDetailerFix" => Passes(&[]),
        // Image Saver
        "Input Parameters (Image Saver)" => Passes(&["seed", "steps", "cfg", "sampler", "scheduler", "denoise"]),
        "Seed Generator (Image Saver)" => Number(Fixed("seed + increment"), &[Truncated]),
        // KJNodes
        "JoinStrings" => String(Join),
        "JoinStringMulti" => String(JoinOntoFirst),
        "StringConstantMultiline" => String(DropLineBreaks),
        "SimpleCalculatorKJ" => Number(Typed("expression"), &[Float, Truncated, Boolean]),
        // pythongosssss
        "StringFunction|pysssss" => String(AppendOrReplace),
        "MathExpression|pysssss" => Number(Typed("expression"), &[Truncated, Float]),
        // essentials
        "SimpleMath+" => Number(Typed("value"), &[Rounded, Float]),
        "SimpleMathInt+" | "SimpleMathFloat+" | "SimpleMathPercent+" | "SimpleMathBoolean+" => Repeats(&["value"]),
        // WAS
        "Text Concatenate" => String(JoinNonEmpty),
        "Text Multiline" => String(DropCommentLines),
        "Text Find and Replace" | "Text Find and Replace Input" => String(ReplacePattern),
        "Text String" => Passes(&["text", "text_b", "text_c", "text_d"]),
        "Text Parse Tokens" => String(FillTokens),
        "Text Random Line" => String(RandomLine),
        "Text to String" => Repeats(&["text"]),
        "String to Text" => Repeats(&["string"]),
        "CLIPTextEncode (NSP)" | "Text Parse Noodle Soup Prompts" => Wildcards,
        "Bus Node" => Passes(&[OWN, "model", "clip", "vae", "positive", "negative"]),
        "Constant Number" => Number(Fixed("number"), &[Same, Float, Truncated]),
        "Number to Int" | "Number to Seed" => Number(Fixed("number"), &[Truncated]),
        "Number to Float" => Number(Fixed("number"), &[Float]),
        "Number Operation" => Number(Chosen(&["number_a", "number_b", "/"]), &[Same, Float, Truncated]),
        "Logic NOT" => Number(Fixed("boolean == 0"), &[Boolean]),
        // Comfyroll
        "CR Text" | "CR String To Combo" => Repeats(&["text"]),
        "CR Prompt Text" => Repeats(&["prompt"]),
        "CR SDXL Style Text" => Repeats(&["positive_style", "negative_style"]),
        "CR Text Concatenate" | "CR Combine Prompt" => String(Join),
        "CR Text Replace" => String(Replace),
        "CR Value" => Number(Fixed("value"), &[Float, Truncated]),
        "CR Float To Integer" => Number(Fixed("_float"), &[Truncated]),
        "CR Module Input" => Passes(&[OWN, "model", "positive", "negative", "latent", "vae", "clip", OWN, "image", "seed"]),
        // Mikey, SDXL Prompt Styler
        "Prompt With Style V2" | "Prompt With Style V3" => Wildcards,
        "SDXLPromptStyler" => Styles(&["text_positive", "text_negative"]),
        // FizzNodes, AnimateDiff
        "PromptSchedule" | "BatchPromptSchedule" | "BatchPromptScheduleLatentInput" => Keyframes,
        "PromptScheduleEncodeSDXL" | "BatchPromptScheduleEncodeSDXL" | "BatchPromptScheduleSDXLLatentInput" => Keyframes,
        "ADE_PromptScheduling" | "ADE_PromptSchedulingLatents" => Keyframes,
        // LoRA Manager
        "TriggerWord Toggle (LoraManager)" => String(ActiveWords),
        "Prompt (LoraManager)" => String(WithTriggerWords),
        "Text (LoraManager)" => Wildcards,
        // mxToolkit
        "mxSlider" => Number(Fixed("Xf * (isfloatX > 0) + Xi * (isfloatX <= 0)"), &[Same]),
        // Searge
        "SeargePipelineStart" => Sampler,
        // Prompt Manager
        "PromptManager" | "PromptManagerText" | "PromptManagerFocused" | "PromptManagerSplit" | "PromptManagerPair" => Manager,
        "PromptSearchList" => RunTime,
        _ => return None,
    })
}

/// What nodes are called that look at a value, or tidy up, and pass it on.
#[rustfmt::skip]
const RELAYS: &[&str] = &[
    "show", "display", "preview", "console", "reroute", "debug", "passthrough", "cleangpu", "clearcache", "purgevram",
    "unload",
];

/// The rule for a node: from the table, or else from what its class and inputs are called.
pub fn rule(class: &str, inputs: &[Input<'_>]) -> Rule {
    known(class).unwrap_or_else(|| {
        let has_branch = |input: &Input<'_>| input.name.ends_with("true") || input.name == "tt_value";
        let links = inputs.iter().filter(|input| input.is_wired()).count();
        if inputs.iter().any(has_branch)
            || (mentions(class, &["switch"]) && inputs.iter().all(|input| input.name != "seed"))
        {
            Rule::Switch
        } else if links == 1 && mentions(class, RELAYS) {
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
