//! Tests of the public API.

#[cfg(feature = "metadata")]
mod metadata;
#[cfg(feature = "previews")]
mod preview;
