use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::Digest as _;

use crate::{Error, Result};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )*};
}

ids! {
    /// A source's id, which is never reused.
    SourceId,
    /// A saved view's id, which is never reused.
    ViewId,
    /// The id of a folder within a source.
    FolderId,
    /// An image's id, which is never reused. Other bytes at the same path get another.
    ImageId,
    /// A prompt's id, which is never reused.
    PromptId,
    /// The id of a positive and a negative used together, which is never reused.
    PairId,
    /// A review decision's id, which is never reused.
    DecisionId,
    /// The id of a tag, a category or a collection, which is never reused among its kind.
    NameId,
    /// The id of an edit of many images' marks, which is never reused.
    EditId,
    /// The id of a ComfyUI server that runs come from, which is never reused.
    HostId,
    /// A run's id, which is never reused.
    RunId,
}

/// The SHA-256 of a file or a document. It displays as hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sha256(pub [u8; 32]);

impl Sha256 {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(sha2::Sha256::digest(bytes).into())
    }

    pub(crate) fn from_column(bytes: &[u8]) -> Result<Self> {
        bytes.try_into().map(Self).map_err(|_| Error::Damaged("a stored hash has the wrong length".into()))
    }

    /// The part of it that the `*_by_hash` indexes hold.
    pub(crate) fn index_key(&self) -> &[u8] {
        &self.0[..6]
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

impl Serialize for Sha256 {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Sha256 {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut hash = [0; 32];
        let decoded = hex::decode_to_slice(String::deserialize(deserializer)?, &mut hash);
        decoded.map(|()| Self(hash)).map_err(|_| serde::de::Error::custom("a SHA-256 must be 64 hex digits"))
    }
}

/// Finds a row that is stored once by its value.
pub(crate) type Digest = [u8; 16];

pub(crate) fn digest(parts: &[&[u8]]) -> Digest {
    let mut hasher = sha2::Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let hash = hasher.finalize();
    std::array::from_fn(|index| hash[index])
}
