//! Promptarium.

fn main() {}
