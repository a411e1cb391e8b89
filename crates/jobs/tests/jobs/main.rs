//! Tests of the public API.

mod registry;
