//! Tests of `metadata`.

mod a1111;
mod containers;
mod fixtures;
mod generators;
mod limits;
mod models;
mod passes;
mod prompts;
mod properties;
mod records;
mod samples;
