//! Tests of the library, on real SQLite files.

mod check;
mod completion;
mod contents;
mod documents;
mod edits;
mod facets;
mod fixture;
mod importing;
mod ingest;
mod jobs;
mod language;
mod marks;
mod model;
mod opening;
mod paging;
mod prompt_edits;
mod prompt_listing;
mod prompt_lists;
mod prompts;
mod rewrites;
mod run_erasing;
mod runs;
mod sources;
mod typing;
mod views;
mod vocabulary;
