//! The formats of generators other than ComfyUI.

mod export;
