//! Tests of the real binary, each in a folder of its own.

mod comfyui;
mod failures;
mod fixture;
mod history;
mod hosts;
mod inspect;
mod killing;
mod legacy;
mod location;
mod marks;
#[path = "../../../../tests/support/pictures.rs"]
mod pictures;
mod portable;
mod prompts;
#[path = "../../../../tests/support/runs.rs"]
mod sample_runs;
mod scan;
mod search;
mod serve;
mod sources;
mod trash;
mod views;
mod workflow;
