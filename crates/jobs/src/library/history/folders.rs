//! Where a host keeps its files.

use std::path::PathBuf;

use promptarium_db_core::history::Host;
use serde::{Deserialize, Serialize};

/// A host's folders, as full paths on this machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct HostFolders {
    /// The one that holds the others, unless they were moved.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub base: Option<PathBuf>,
    /// Where it saves. It becomes a source.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub output: Option<PathBuf>,
    /// Where it loads pictures from.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub input: Option<PathBuf>,
    /// Where its previews go.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub temp: Option<PathBuf>,
    /// Where its settings and workflows are.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub user: Option<PathBuf>,
    /// Where its models are.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub models: Option<PathBuf>,
    /// Where its node packs are.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub custom_nodes: Vec<PathBuf>,
    /// Where its LoRAs are.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub loras: Vec<PathBuf>,
}

impl HostFolders {
    /// The folders that are remembered of a host.
    pub fn of(host: &Host) -> Self {
        Self::deserialize(&host.folders).unwrap_or_default()
    }

    /// Whether every folder is named by a full path.
    pub fn are_absolute(&self) -> bool {
        let single = [&self.base, &self.output, &self.input, &self.temp, &self.user, &self.models];
        single.into_iter().flatten().chain(&self.custom_nodes).chain(&self.loras).all(|path| path.is_absolute())
    }

    /// These, and the old ones where these name none.
    pub(super) fn over(self, old: Self) -> Self {
        let list = |new: Vec<_>, old| if new.is_empty() { old } else { new };
        Self {
            base: self.base.or(old.base),
            output: self.output.or(old.output),
            input: self.input.or(old.input),
            temp: self.temp.or(old.temp),
            user: self.user.or(old.user),
            models: self.models.or(old.models),
            custom_nodes: list(self.custom_nodes, old.custom_nodes),
            loras: list(self.loras, old.loras),
        }
    }
}
