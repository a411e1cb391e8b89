//! Files with the same bytes: finding them, choosing which stay, and moving the others to the trash.

mod choice;
mod find;
mod guards;
mod plan;
mod remove;

pub use self::choice::{Keep, KeepRule, Keepers};
pub use self::find::{DuplicateGroup, Duplicates};
pub use self::guards::Spared;
pub use self::plan::{DuplicatePlan, DuplicateRow};
