//! What the spelling of a string says about it. Strings are as in the JSON, with their escapes.

use crate::metadata::comfy::mentions;

#[rustfmt::skip]
const SAMPLER_FAMILIES: &[&str] = &[
    "euler", "heun", "dpm_", "dpmpp_", "lms", "ddpm", "ipndm", "deis", "uni_pc", "res_", "er_sde", "seeds_",
    "sa_solver", "gradient_estimation",
];
#[rustfmt::skip]
const SCHEDULERS: &[&str] = &[
    "normal", "karras", "exponential", "sgm_uniform", "simple", "ddim_uniform", "beta", "beta57", "linear_quadratic",
    "kl_optimal", "bong_tangent", "align_your_steps", "ays", "gits", "AYS SD1", "AYS SDXL", "AYS SVD", "GITS",
];
const MODEL_EXTENSIONS: &[&str] = &[".safetensors", ".ckpt", ".gguf", ".sft", ".pt", ".pth", ".bin"];
const OTHER_EXTENSIONS: &[&str] = &[".png", ".jpg", ".jpeg", ".webp", ".mp4", ".wav", ".txt", ".csv", ".json", ".yaml"];
#[rustfmt::skip]
const CHOICES: &[&str] = &[
    "none", "auto", "default", "true", "false", "enable", "disable", "enabled", "disabled", "fp32", "fp16", "bf16",
    "cpu", "gpu", "cuda", "baked vae",
];
#[rustfmt::skip]
const HOSTED_FAMILIES: &[&str] = &[
    "flux", "gemini", "gpt-image", "dall-e", "sd3", "sdxl", "imagen", "seedream", "seedance", "kling", "veo", "wan2",
    "qwen", "sora", "ideogram", "recraft", "banana",
];
#[rustfmt::skip]
const FAULTS: &[&str] = &[
    "worst quality", "low quality", "bad quality", "poor quality", "lowres", "low res", "bad anatomy", "bad hands",
    "watermark", "blurry", "deformed", "disfigured", "ugly", "jpeg artifacts", "easynegative", "negative prompt",
    "低质量", "最差质量", "低分辨率",
];

pub fn is_sampler_name(name: &str) -> bool {
    // Some packs sort their samplers into folders.
    let name = name.rsplit('/').next().unwrap_or(name);
    let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    matches!(name, "ddim" | "lcm") || (is_identifier && SAMPLER_FAMILIES.iter().any(|start| name.starts_with(start)))
}

pub fn is_scheduler_name(name: &str) -> bool {
    SCHEDULERS.contains(&name)
}

/// What the diffusers library and the packs that wrap it call a scheduler, such as `EulerDiscreteScheduler`.
pub fn is_solver(name: &str) -> bool {
    !name.contains(' ') && ["Scheduler", "DDIM", "unipc", "dpm++", "DPM++"].iter().any(|word| name.contains(word))
}

pub fn is_model_file(name: &str) -> bool {
    MODEL_EXTENSIONS.iter().any(|end| name.ends_with(end))
}

/// A model on a hub, as `owner/name`.
pub fn is_repository(name: &str) -> bool {
    let is_part = |part: &str| part.len() > 2 && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    name.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// The name of a model that a service offers.
pub fn is_hosted_model(name: &str) -> bool {
    !name.contains([' ', ':']) && may_be_prompt(name) && mentions(name, HOSTED_FAMILIES)
}

/// A ratio or a size, perhaps with a few words that describe it.
pub fn is_size(text: &str) -> bool {
    let is_pair = |word: &str| {
        let sides = word.split_once([':', 'x', '*', '×']);
        sides.is_some_and(|(width, height)| width.parse::<u16>().is_ok() && height.parse::<u16>().is_ok())
    };
    words(text) <= 5 && text.replace(" x ", "x").split([' ', '(', ')', '[', ']']).any(is_pair)
}

/// Whether it could be a prompt at all: it is no common choice, file, address, size, data or instruction.
pub fn may_be_prompt(text: &str) -> bool {
    let start = text.trim_start();
    let is_other = is_model_file(text)
        || OTHER_EXTENSIONS.iter().any(|end| text.ends_with(end))
        || ["http://", "https://", "data:", "{\\\"", "{\\n", "[{", "[\\\"", "{}", "[]"]
            .iter()
            .any(|s| start.starts_with(s))
        || start.starts_with("Select the ")
        || CHOICES.iter().any(|choice| text.eq_ignore_ascii_case(choice))
        || is_size(text);
    !is_other && !is_instruction(text)
}

/// Whether it addresses a language model, or has a gap for the real prompt.
fn is_instruction(text: &str) -> bool {
    const OPENINGS: &[&str] =
        &["You are ", "You're ", "You will ", "Act as ", "Describe ", "Your task", "Given a", "Rewrite ", "你是"];
    let start = text.trim_start();
    OPENINGS.iter().any(|words| start.starts_with(words))
        || ["<|", "{}", "{prompt}"].iter().any(|mark| text.contains(mark))
}

/// Whether it is typed rather than chosen from a list.
pub fn is_prose(text: &str) -> bool {
    (words(text) > 3 || (words(text) > 1 && text.contains(','))) && text.contains(char::is_alphabetic)
}

/// Whether it lists faults, as a negative does. Wording never gives a role, but it can rule one out.
pub fn lists_faults(text: &str) -> bool {
    let count = FAULTS.iter().filter(|fault| mentions(text, &[fault])).count();
    count > 0 && words(text) <= 12 * count
}

/// Two characters of a script without spaces count as a word.
pub fn words(text: &str) -> usize {
    let wide = text.chars().filter(|letter| *letter >= '\u{3000}').count() + text.matches("\\u").count();
    text.split([' ', ',']).filter(|word| !word.is_empty()).count().max(wide / 2)
}
