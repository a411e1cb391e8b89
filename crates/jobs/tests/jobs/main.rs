//! Tests of the public API.

#[cfg(feature = "library")]
mod library;
#[cfg(feature = "library")]
#[path = "../../../../tests/support/pictures.rs"]
mod pictures;
mod registry;
