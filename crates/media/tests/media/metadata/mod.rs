//! Tests of `metadata`.

mod containers;
mod fixtures;
mod limits;
mod models;
mod passes;
mod prompts;
mod properties;
mod samples;
