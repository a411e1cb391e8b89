//! Tests of the real binary, each in a folder of its own.

mod failures;
mod fixture;
mod inspect;
mod killing;
mod location;
mod marks;
#[path = "../../../../tests/support/pictures.rs"]
mod pictures;
mod portable;
mod prompts;
mod scan;
mod search;
mod serve;
mod sources;
mod trash;
mod views;
mod workflow;
