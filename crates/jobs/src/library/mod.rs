//! The work that joins files to a library.

mod edits;
mod engine;
mod error;
mod hashing;
mod history;
mod inspection;
mod job_store;
mod keeping;
mod legacy;
mod marks;
mod names;
mod originals;
mod portable;
mod previews;
mod record;
mod relocation;
mod review;
mod scan;
mod sources;
mod trash;
mod watch;
mod workers;

pub use engine::{Engine, Options};
pub use error::{Error, FolderFault, Result};
pub use history::{Contact, FollowedHost, HostAddress, HostFolders, HostState, RunReport, read_history_entry};
pub use inspection::{UPLOAD_LIMIT, Upload, inspect_fully};
pub use legacy::{FolderState, FoundLibrary, LegacyImport, LegacyReport, OldFolder, old_databases};
pub use originals::Original;
pub use portable::{Imported, read_import};
pub use previews::{Preview, PreviewScope};
pub use record::{FileRecord, generation, inspect};
pub use review::candidates;
pub use scan::AfterScan;
pub use sources::{check_source, suggested_sources, typed_path};
pub use trash::{Moved, TrashFault, TrashObserver, TrashPlan, TrashStep};
pub use watch::WatchState;
