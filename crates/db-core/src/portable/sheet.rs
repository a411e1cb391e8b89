//! Images as CSV that is safe to open in a spreadsheet.

use csv::{QuoteStyle, WriterBuilder};
use foldhash::HashMap;
use jiff::Timestamp;

use super::PortableMarks;
use crate::sql::{assembled, json_list};
use crate::{Error, Image, ImageId, Library, PromptText, Result};

/// The column that tells an empty negative from an unknown one, and by which our own CSV is known.
pub(super) const NEGATIVE_STATUS: &str = "negative_status";
pub(super) const RESOLVED: &str = "resolved";
/// How many images are in memory at a time.
const BATCH: usize = 500;

#[rustfmt::skip]
const HEADER: [&str; 23] = [
    "path", "source", "modified", "positive", "negative", NEGATIVE_STATUS, "seed", "steps", "cfg", "sampler", "scheduler",
    "model", "loras", "width", "height", "rating", "favorite", "tags", "category", "collections", "note", "size", "sha256",
];

/// A CSV of images, which is read a part at a time. It holds no snapshot, so a slow reader blocks nothing.
#[derive(Debug)]
pub struct CsvExport {
    library: Library,
    images: std::vec::IntoIter<ImageId>,
    has_begun: bool,
}

impl Library {
    /// The CSV of those `images` that exist, in the same order.
    pub fn export_csv(&self, images: Vec<ImageId>) -> CsvExport {
        CsvExport { library: self.clone(), images: images.into_iter(), has_begun: false }
    }
}

impl CsvExport {
    /// The next rows, or none after the last.
    pub async fn next_part(&mut self) -> Result<Option<Vec<u8>>> {
        let (ids, is_first) = (Vec::from_iter(self.images.by_ref().take(BATCH)), !self.has_begun);
        if ids.is_empty() && !is_first {
            return Ok(None);
        }
        self.has_begun = true;
        let sql = format!(
            "SELECT i.id, {} FROM json_each(?) wanted CROSS JOIN images i ON i.id = wanted.value
             CROSS JOIN marks m ON m.content_id = i.content_id CROSS JOIN contents c ON c.id = i.content_id",
            PortableMarks::COLUMNS
        );
        let statement = assembled(sql).bind(json_list(ids.iter().map(|id| id.0)));
        let marks = self.library.select(statement, |row| Ok((ImageId(row.take()?), PortableMarks::take(row)?))).await?;
        let marks = HashMap::from_iter(marks);
        let sources = HashMap::from_iter(self.library.sources().await?.iter().map(|source| (source.id, source.name())));

        // Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        let start = if is_first { format!("\u{feff}{}\n", HEADER.join(",")) } else { String::new() };
        let mut writer = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(start.into_bytes());
        for image in self.library.images(&ids).await? {
            let source = sources.get(&image.source).map_or("", String::as_str);
            writer
                .write_record(row(&image, source, marks.get(&image.id)))
                .map_err(|error| Error::NotWritten(error.into()))?;
        }
        writer.into_inner().map(Some).map_err(|error| Error::NotWritten(error.into_error()))
    }
}

fn row(image: &Image, source: &str, marks: Option<&PortableMarks>) -> [String; HEADER.len()] {
    fn shown(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let text = |text: Option<&str>| guarded(text.unwrap_or_default());
    let (facts, setup) = (&image.facts, &image.facts.setup);
    let loras = setup.loras.iter().map(|lora| match lora.strength {
        Some(strength) => format!("{}:{strength}", lora.name),
        None => lora.name.clone(),
    });
    let collections = marks.iter().flat_map(|marks| &marks.collections).map(|membership| &*membership.name);
    [
        guarded(&image.path),
        guarded(source),
        shown(Timestamp::from_second(image.stamp.modified_ms().div_euclid(1000)).ok()),
        text(facts.positive.known()),
        text(facts.negative.known()),
        if matches!(facts.negative, PromptText::Known(_)) { RESOLVED } else { "unknown" }.into(),
        // A spreadsheet keeps only 15 digits of what it takes for a number.
        shown(facts.seed.map(|seed| format!("'{seed}"))),
        shown(setup.steps),
        shown(setup.cfg),
        text(setup.sampler.as_deref()),
        text(setup.scheduler.as_deref()),
        text(setup.model.as_deref()),
        guarded(&Vec::from_iter(loras).join(", ")),
        shown(facts.width),
        shown(facts.height),
        shown(image.rating),
        image.favorite.to_string(),
        guarded(&image.tags.join(", ")),
        text(marks.and_then(|marks| marks.category.as_deref())),
        guarded(&Vec::from_iter(collections).join(", ")),
        text(image.note.as_deref()),
        image.stamp.size.to_string(),
        shown(image.sha256),
    ]
}

/// Whether a spreadsheet might run the text as a formula, or it would pass for one that was guarded.
fn needs_guard(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''])
}

fn guarded(text: &str) -> String {
    if needs_guard(text) { format!("'{text}") } else { text.into() }
}

pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
