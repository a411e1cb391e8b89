//! Promptarium.

pub mod registry;
