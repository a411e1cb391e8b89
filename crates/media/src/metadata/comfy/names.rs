//! What the name of an input or a class says about it.

/// Inputs that bring a bundle, whose values a node inherits unless it has its own.
#[rustfmt::skip]
pub const BUNDLES: &[&str] = &[
    "pipe", "basic_pipe", "detailer_pipe", "base_basic_pipe", "any_pipe", "optional_pipe", "sdxl_pipe", "sdxl_tuple",
    "base_ctx", "context", "base_sampler", "bus", "data",
];

/// Inputs that name a model's file.
pub const MODEL_FILES: &[&str] = &[
    "ckpt_name",
    "unet_name",
    "base_ckpt_name",
    "base_checkpoint",
    "model_name",
    "gguf_name",
    "model_path",
    "checkpoint",
    "checkpoint_name",
];

/// Words that may stand in the name of a prompt without changing what it is.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "", "a", "b", "c", "g", "l", "to", "from", "base", "main", "secondary", "user", "opt", "optional", "populated",
    "new", "default", "target", "input",
];

/// The two sides of a prompt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Positive,
    Negative,
}

/// What the name of an input that carries a prompt says about it.
#[derive(Clone, Copy, Default)]
pub struct PromptName {
    pub role: Option<Role>,
    /// It is certainly a string. Otherwise it is conditioning, if wired.
    pub is_text: bool,
    /// One wire carries both sides, as between the nodes of video wrappers.
    pub is_both: bool,
}

impl PromptName {
    /// Every word must be one that is used for prompts, which rules out `system_prompt`,
    /// `negative_image` and `conditioning_strength` without listing them.
    pub fn of(name: &str) -> Option<Self> {
        let mut meaning = Self::default();
        match name {
            "positive" => return Some(Self { role: Some(Role::Positive), ..meaning }),
            "negative" => return Some(Self { role: Some(Role::Negative), ..meaning }),
            "clip" | "model" | "seed" | "steps" | "cfg" | "sampler_name" | "scheduler" | "denoise" | "latent_image" => {
                return None;
            }
            "text" | "clip_l" | "clip_g" | "t5xxl" | "llama" | "bert" | "mt5xl" | "qwen25_7b" | "tags" | "lyrics"
            | "promptText" | "caption" | "captions" | "edit_instruction" => {
                return Some(Self { is_text: true, ..meaning });
            }
            "n_prompt" => return Some(Self { role: Some(Role::Negative), is_text: true, ..meaning }),
            "text_embeds" | "original_text_embeds" | "hyvid_embeds" | "hyvid_cfg" => {
                return Some(Self { is_both: true, ..meaning });
            }
            _ => {}
        }
        let mut is_conditioning = false;
        // Hosted services nest their inputs, as in `model.prompt`.
        let last = name.rsplit('.').next()?;
        for word in last.split(['_', ' ']).map(|word| numbered(word).0) {
            let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
            if is(&["conditioning", "cond", "conditionings"]) {
                is_conditioning = true;
            } else if is(&["positive", "pos"]) {
                meaning.role = Some(Role::Positive);
            } else if is(&["negative", "neg"]) {
                meaning.role = Some(Role::Negative);
            } else if is(&["text", "prompt", "prompts"]) {
                meaning.is_text = true;
            } else if !is(FILLERS) {
                return None;
            }
        }
        meaning.is_text &= !is_conditioning;
        (is_conditioning || meaning.is_text || meaning.role.is_some()).then_some(meaning)
    }
}

/// Whether an input brings the picture itself, as pixels or a latent, rather than guidance for it.
pub fn carries_picture(name: &str) -> bool {
    mentions(
        name,
        &["image", "latent", "samples", "pixels", "video", "frames", "audio", "destination", "source", "stage_c"],
    ) && !mentions(name, &["control", "mask", "ref", "style", "pose", "depth", "width", "height"])
}

/// Whether `name` contains any of these lower-case words, in any case.
#[inline]
pub fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.as_bytes();
    words.iter().map(|word| word.as_bytes()).any(|word| {
        name.windows(word.len()).any(|part| part[0] | 0x20 == word[0] | 0x20 && part.eq_ignore_ascii_case(word))
    })
}

/// Splits the number off the end of a name such as `input2`.
pub fn numbered(name: &str) -> (&str, Option<u32>) {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, name[stem.len()..].parse().ok())
}
