//! Promptarium.
