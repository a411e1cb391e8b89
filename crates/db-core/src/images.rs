use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::sql::{Columns, assembled, json_list};
use crate::{Error, Facts, ImageId, Kind, Library, Marks, PromptText, Result, Setup, Sha256, SourceId, Stamp, paths};

/// The whole record of a generated file.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Its id.
    pub id: ImageId,
    /// Whether its file is there.
    pub state: ImageState,
    /// The source that it is in.
    pub source: SourceId,
    /// Its path within the source, with `/`, to show.
    pub path: String,
    /// Its file's full path.
    pub full_path: PathBuf,
    /// Its file's size and time.
    pub stamp: Stamp,
    /// Its file's hash, once that has been taken.
    pub sha256: Option<Sha256>,
    /// What its file says about itself.
    pub facts: Facts,
    /// Whether its editor workflow is stored.
    pub has_workflow: bool,
    /// Whether its API graph is stored.
    pub has_graph: bool,
    /// Whether its prompts and settings come from a review decision.
    pub is_decided: bool,
    /// Its content's rating, from 1 to 5.
    pub rating: Option<u8>,
    /// Whether its content is a favourite.
    pub favorite: bool,
    /// Its content's tags.
    pub tags: Vec<String>,
    /// Its content's note.
    pub note: Option<String>,
    /// The revision of its content's marks.
    pub marks_revision: i64,
}

/// Whether an image's file is where its record says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageState {
    /// It is there, or its source is offline.
    Listed = 0,
    /// Its source is there and it is not.
    Missing = 1,
    /// Other bytes have taken its path.
    Replaced = 2,
    /// It is in its source's trash.
    Trashed = 3,
}

impl ImageState {
    pub(crate) fn from_column(value: i64) -> Self {
        match value {
            0 => Self::Listed,
            1 => Self::Missing,
            2 => Self::Replaced,
            _ => Self::Trashed,
        }
    }
}

impl Library {
    /// One image's record.
    pub async fn image(&self, id: ImageId) -> Result<Option<Image>> {
        Ok(self.images(&[id]).await?.pop())
    }

    /// The records of those `ids` that exist, in the same order.
    pub async fn images(&self, ids: &[ImageId]) -> Result<Vec<Image>> {
        let sql = format!("SELECT {}, i.id, i.state, f.source_id, f.path, i.name,
                s.path, s.raw_path, f.path, f.raw_path, i.name, i.raw_name, i.size, i.modified, c.sha256,
                i.kind, i.format, i.width, i.height, i.duration_ms,
                positive.text, positive.prompt_id, negative.text, negative.prompt_id, i.seed, coalesce(i.pass_seeds, '[]'),
                i.review_shape,
                u.generator, u.model, u.sampler, u.scheduler, u.steps, u.cfg, u.loras, u.node_types, u.details,
                i.workflow_id NOT NULL, i.graph_id NOT NULL, i.id IN (SELECT image_id FROM overruled)
            FROM json_each(?) wanted
            CROSS JOIN images i ON i.id = wanted.value
            CROSS JOIN folders f ON f.id = i.folder_id
            CROSS JOIN sources s ON s.id = f.source_id
            CROSS JOIN setups u ON u.id = i.setup_id
            LEFT JOIN texts positive ON positive.id = i.positive_id
            LEFT JOIN texts negative ON negative.id = i.negative_id
            LEFT JOIN contents c ON c.id = i.content_id
            LEFT JOIN marks m ON m.content_id = i.content_id", Marks::COLUMNS);
        self.select(assembled(sql).bind(json_list(ids.iter().map(|id| id.0))), image).await
    }
}

fn image(row: &mut Columns<'_>) -> Result<Image> {
    let Marks { rating, favorite, tags, note, revision } = Marks::take(row)?;
    Ok(Image {
        id: ImageId(row.take()?),
        state: ImageState::from_column(row.take()?),
        source: SourceId(row.take()?),
        path: paths::display(row.take()?, row.take()?),
        full_path: full_path(row)?,
        stamp: Stamp::take(row)?,
        sha256: row.take::<Option<&[u8]>>()?.map(Sha256::from_column).transpose()?,
        facts: facts(row)?,
        has_workflow: row.take()?,
        has_graph: row.take()?,
        is_decided: row.take()?,
        rating,
        favorite,
        tags,
        note,
        marks_revision: revision,
    })
}

/// Reads the text and raw columns of a source, a folder and a name.
pub(crate) fn full_path(row: &mut Columns<'_>) -> Result<PathBuf> {
    let mut path = paths::restore(row.take()?, row.take()?);
    // Part by part, so that the separators are the system's own.
    path.extend(&paths::restore(row.take()?, row.take()?));
    path.push(paths::restore(row.take()?, row.take()?));
    Ok(path)
}

fn facts(row: &mut Columns<'_>) -> Result<Facts> {
    Ok(Facts {
        kind: Kind::from_column(row.take()?),
        format: row.take()?,
        width: row.take()?,
        height: row.take()?,
        duration_ms: row.take()?,
        positive: prompt_text(row)?,
        negative: prompt_text(row)?,
        seed: row.take::<Option<i64>>()?.map(i64::cast_unsigned),
        pass_seeds: json(row)?,
        review_shape: row.take::<Option<i64>>()?.map(i64::cast_unsigned),
        setup: Setup {
            generator: row.take()?,
            model: row.take()?,
            sampler: row.take()?,
            scheduler: row.take()?,
            steps: row.take()?,
            cfg: row.take()?,
            loras: json(row)?,
            node_types: row.take::<&str>()?.lines().map(String::from).collect(),
            details: row.take::<&str>()?.into(),
        },
    })
}

fn prompt_text(row: &mut Columns<'_>) -> Result<PromptText> {
    Ok(match (row.take()?, row.take::<Option<i64>>()?) {
        (Some(text), Some(_)) => PromptText::Known(text),
        (Some(text), None) => PromptText::Clue(text),
        (None, _) => PromptText::Unknown,
    })
}

pub(crate) fn json<T: DeserializeOwned>(row: &mut Columns<'_>) -> Result<T> {
    serde_json::from_str(row.take()?).map_err(|error| Error::Damaged(format!("a stored list is malformed: {error}")))
}
