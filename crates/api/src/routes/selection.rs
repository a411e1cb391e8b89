//! How a request names a search, or the images that a bulk command is for.

use promptarium_db_core::{self as db, ImageId, Scope, Search, Sort, SourceId};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::error::{ApiError, Code, Result};

/// A search, in a URL.
#[derive(Deserialize, IntoParams)]
pub(super) struct Listing {
    /// Text in the search language. Any text is valid.
    q: Option<String>,
    /// The order; `newest` by default.
    sort: Option<Sort>,
    /// Only this source.
    #[param(value_type = Option<i64>)]
    source: Option<String>,
    /// Only this folder of `source`, and those below it.
    folder: Option<String>,
}

/// Either these `images`, or all that are `matching` a search when the command starts.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum Selection {
    Images(Vec<ImageId>),
    Matching(Matching),
}

/// The parameters of `GET /images`, and the matches to leave out.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Matching {
    /// Empty for every listed image.
    q: String,
    sort: Option<Sort>,
    source: Option<SourceId>,
    folder: Option<String>,
    except: Option<Vec<ImageId>>,
}

impl Listing {
    pub fn search(self) -> Result<Search> {
        // Parsed here, since the extractor's errors do not name the parameter.
        let source = self.source.map(|id| id.parse().map(SourceId)).transpose();
        let source = source.map_err(|_| ApiError::new(Code::InvalidRequest, "`source` must be a source's id."))?;
        search(self.q.unwrap_or_default(), self.sort, source, self.folder)
    }
}

impl TryFrom<Selection> for db::Selection {
    type Error = ApiError;

    fn try_from(selection: Selection) -> Result<Self> {
        Ok(match selection {
            Selection::Images(images) => Self::Images(images),
            Selection::Matching(Matching { q, sort, source, folder, except }) => {
                Self::Matching { search: search(q, sort, source, folder)?, except: except.unwrap_or_default() }
            }
        })
    }
}

fn search(query: String, sort: Option<Sort>, source: Option<SourceId>, folder: Option<String>) -> Result<Search> {
    let scope = match (source, folder.unwrap_or_default()) {
        (Some(source), folder) => Some(Scope { source, folder }),
        (None, folder) if folder.is_empty() => None,
        (None, _) => return Err(ApiError::new(Code::InvalidRequest, "`folder` needs a `source`.")),
    };
    Ok(Search { query, scope, sort: sort.unwrap_or_default() })
}
