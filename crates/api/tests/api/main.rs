//! Tests of the server, over real sockets.

mod access;
mod classic;
#[path = "../../../../tests/support/clips.rs"]
mod clips;
mod description;
mod errors;
mod events;
mod finding;
mod fixture;
mod hosts;
mod images;
mod inspection;
mod jobs;
mod marks;
mod names;
mod originals;
#[path = "../../../../tests/support/pictures.rs"]
mod pictures;
mod portable;
mod previews;
mod prompts;
mod relay;
mod review;
mod serving;
mod sources;
mod trash;
