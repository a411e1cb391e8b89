#![doc = include_str!("../README.md")]

mod check;
mod contents;
mod documents;
mod error;
mod ids;
mod images;
mod ingest;
mod jobs;
mod library;
mod marks;
mod network;
mod paths;
mod prompts;
mod record;
mod review;
mod schema;
mod search;
mod sources;
mod sql;

pub use contents::{Content, HashedImage, ImageFile, PreviewState};
pub use documents::{DOCUMENT_LIMIT, DocumentPacker, DocumentRole, PackedDocument};
pub use error::{Error, Result};
pub use ids::{DecisionId, FolderId, ImageId, PairId, PromptId, Sha256, SourceId, TagId};
pub use images::{Image, ImageState};
pub use ingest::{FileReading, Ingested, KnownFile};
pub use jobs::StoredJob;
pub use library::{DATABASE_FILE, Library};
pub use marks::{Marks, MarksChange, Tag, TagPage};
pub use prompts::{Prompt, Variant};
pub use record::{Facts, Kind, Lora, PromptText, Setup, Stamp};
pub use review::{Decision, Filing};
pub use search::{ImageSummary, PAGE_LIMIT, Page, Scope, Search, Selection, Sort};
pub use sources::{Folder, Source};
