use foldhash::HashSet;

use crate::{ImageId, Library, Result, Search};

/// The images that a bulk command is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// These images.
    Images(Vec<ImageId>),
    /// All that match when the command starts.
    Matching {
        /// What they match.
        search: Search,
        /// Matches to leave out.
        except: Vec<ImageId>,
    },
}

impl Library {
    /// The ids of a selection, each once, in the order given or in that of the search.
    pub async fn selected(&self, selection: &Selection) -> Result<Vec<ImageId>> {
        let (mut images, mut seen) = match selection {
            Selection::Images(images) => (images.clone(), HashSet::default()),
            Selection::Matching { search, except } => {
                (self.matching_ids(search, None).await?, except.iter().copied().collect())
            }
        };
        images.retain(|image| seen.insert(*image));
        Ok(images)
    }
}
