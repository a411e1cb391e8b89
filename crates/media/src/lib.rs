#![doc = include_str!("../README.md")]

#[cfg(feature = "metadata")]
pub mod metadata;
#[cfg(feature = "previews")]
pub mod preview;
