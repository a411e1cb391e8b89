//! Tests of the library, on real SQLite files.

mod check;
mod contents;
mod documents;
mod fixture;
mod ingest;
mod jobs;
mod language;
mod marks;
mod model;
mod opening;
mod paging;
mod prompts;
mod rewrites;
mod sources;
mod typing;
