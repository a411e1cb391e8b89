#![cfg_attr(feature = "library", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "library"), doc = "A job registry: see [`registry`].")]

#[cfg(feature = "library")]
mod library;
pub mod registry;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "library")]
pub use library::*;

/// Locks through poison: every value guarded here is valid between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
