//! Tests of the server, over real sockets.

mod access;
mod description;
mod errors;
mod events;
mod fixture;
mod images;
mod jobs;
mod originals;
#[path = "../../../../tests/support/pictures.rs"]
mod pictures;
mod previews;
mod review;
mod serving;
mod sources;
