//! Tests of the library, on real SQLite files.

mod fixture;
mod ingest;
