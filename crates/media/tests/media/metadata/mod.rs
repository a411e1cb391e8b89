//! Tests of `metadata`.

mod a1111;
mod containers;
mod files;
mod fixtures;
mod generators;
mod inspection;
mod limits;
mod models;
mod passes;
#[path = "../../../../../tests/support/pictures.rs"]
mod pictures;
mod prompts;
mod properties;
mod records;
mod samples;
mod workflows;
