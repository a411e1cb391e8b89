#![doc = include_str!("../README.md")]

mod format;
#[cfg(feature = "metadata")]
pub mod metadata;
#[cfg(feature = "previews")]
pub mod preview;

pub use format::{Format, Kind};
