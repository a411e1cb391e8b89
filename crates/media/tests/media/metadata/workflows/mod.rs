//! Files that hold only the editor's workflow.

mod editor;
mod guesses;
mod nesting;
mod properties;
mod samples;
mod widgets;
mod wiring;
