//! Changing which files are the library: by a restore, or by a move to another folder.

mod carrying;
mod closed;
mod location;
mod moving;

pub use carrying::Copied;
pub use closed::{ClosedLibrary, EndedJob};
pub(crate) use location::enter;
pub use location::{RETIRED_FOLDER, locate};
pub use moving::{Move, MoveFault};
