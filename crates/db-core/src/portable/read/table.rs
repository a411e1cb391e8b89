//! Prompt lists as CSV or TSV: a spreadsheet's, A1111's `styles.csv`, or our own export of a search.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};
use foldhash::HashSet;

use super::fields::{Field, Row, plain_name};
use super::{is_decoration, quotes, with_plain_line_ends};
use crate::portable::sheet::{NEGATIVE_STATUS, RESOLVED, unguarded};
use crate::portable::{Format, Place, Portable};
use crate::prompts::prompt_digest;
use crate::{Error, Result};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many rows may be the header. A title and remarks can come before it.
const HEAD_ROWS: usize = 20;
/// What stands for the person's own prompt in an A1111 style.
const PLACEHOLDER: &str = "{prompt}";

struct Header {
    delimiter: u8,
    line: u64,
    names: StringRecord,
    fields: Vec<Option<Field>>,
}

/// Whether a file that is not named as a table has the header of one.
pub(super) fn is_likely(text: &str) -> bool {
    // A prompt such as `text, name, watermark` has words that are no column's name.
    Header::find(&with_plain_line_ends(text)).is_some_and(|header| {
        let (known, all) = (header.known(), header.width());
        known >= 2 && (header.delimiter == b'\t' || known == all || header.format() == Format::SearchCsv)
    })
}

pub(super) fn read(text: &str) -> Result<Portable> {
    let text = with_plain_line_ends(text);
    let Some(header) = Header::find(&text) else { return read_bare_column(&text) };
    let mut list = Portable { format: header.format(), ..Portable::default() };
    header.check(&mut list)?;

    let mut seen = HashSet::default();
    for (line, record) in rows(&quotes::regular(&text, header.delimiter.into())?, header.delimiter) {
        let place = Place::Line(line);
        if line < header.line {
            list.skip(place, "it is above the header");
        } else if line == header.line {
            continue;
        } else if record.iter().map(plain_name).eq(header.names.iter().map(plain_name)) {
            list.skip(place, "it repeats the header");
        } else if list.format != Format::SearchCsv && header.is_decoration(&record) {
            list.skip(place, "it is a comment or a ruled line");
        } else {
            let mut row = header.row(&record, place, list.format)?;
            if row.positive.is_empty() && row.negative.is_some() && list.format == Format::Styles {
                row.positive = PLACEHOLDER.into();
            }
            if row.positive.is_empty() {
                list.skip(place, "it has no prompt");
            } else {
                // A prompt has one title, so later rows with the same positive describe their variants.
                let of_pair = !seen.insert(prompt_digest(&row.positive)) || row.positive == PLACEHOLDER;
                list.prompts.push(row.into_prompt(place, of_pair));
            }
        }
    }
    Ok(list)
}

/// Without a header, only a table of one column leaves no doubt about where the prompts are.
fn read_bare_column(text: &str) -> Result<Portable> {
    let mut list = Portable { format: Format::Table, ..Portable::default() };
    for (line, record) in rows(&quotes::regular(text, ',')?, b',') {
        if record.len() > 1 || record[0].contains([';', '\t']) {
            return Err(Error::Invalid(format!(
                "line {line} has several cells, but no header names a `prompt` column; \
                 add a first line such as `prompt,negative`, or name the file .txt if each line is one prompt"
            )));
        }
        let mut row = Row::default();
        row.set(Field::Positive, &record[0], Place::Line(line))?;
        list.prompts.push(row.into_prompt(Place::Line(line), false));
    }
    list.notices.push("No header names a `prompt` column, so every row is read as a prompt.".into());
    Ok(list)
}

/// The rows that are not empty, each with the line that it starts on.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text that is in memory and may have rows of any length cannot fail.
    reader.into_records().flatten().filter(|record| record.iter().any(|cell| !cell.trim().is_empty())).map(|record| {
        let (line, start) = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        // A record's position is that of the empty lines before it.
        let empty_lines = text[start..].bytes().take_while(|byte| b"\r\n".contains(byte)).filter(|byte| *byte == b'\n');
        (line + empty_lines.count() as u64, record)
    })
}

impl Header {
    /// Among the first rows, under each delimiter, the one that names a prompt and the most other fields.
    fn find(text: &str) -> Option<Self> {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            rows(text, delimiter).take(HEAD_ROWS).map(move |(line, names)| {
                let fields = names.iter().map(Field::named).collect();
                Self { delimiter, line, names, fields }
            })
        });
        // A title, `Prompts`, yields to a header, `prompt`.
        let merit = |header: &Self| {
            let is_title = header.width() == 1 && plain_name(header.names.as_slice()) == "prompts";
            (header.known(), !is_title, Reverse(header.line), header.names.len())
        };
        candidates.filter(Self::is_plausible).min_by_key(|header| Reverse(merit(header)))
    }

    /// A prompt may well hold the word `text` between commas, but then among many others.
    fn is_plausible(&self) -> bool {
        let names_prompt = |name: &str| Field::named(name) == Some(Field::Positive) && name.trim() != "text";
        self.fields.contains(&Some(Field::Positive))
            && (self.line == 1 || self.names.iter().any(names_prompt) || self.known() * 2 >= self.width())
    }

    fn known(&self) -> usize {
        self.fields.iter().flatten().count()
    }

    fn width(&self) -> usize {
        self.names.iter().filter(|name| !name.trim().is_empty()).count()
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|found| plain_name(found) == plain_name(name))
    }

    fn format(&self) -> Format {
        match (self.column(NEGATIVE_STATUS), self.column("name").and(self.column("negative_prompt"))) {
            (Some(_), _) => Format::SearchCsv,
            (None, Some(_)) if self.known() == 3 => Format::Styles,
            _ => Format::Table,
        }
    }

    /// Refuses rival columns, and says which are not read.
    fn check(&self, list: &mut Portable) -> Result<()> {
        if list.format == Format::SearchCsv {
            list.notices.push("Only the prompts are read. The JSON export is the one that carries marks.".into());
            return Ok(());
        }
        let named = || self.names.iter().map(str::trim).zip(&self.fields);
        for (index, (name, field)) in named().enumerate() {
            let is_single = field.is_some_and(|field| !matches!(field, Field::Tags | Field::Notes));
            if let Some((rival, _)) = named().take(index).find(|(_, earlier)| is_single && *earlier == field) {
                let line = self.line;
                let cause =
                    format!("line {line}: the columns `{rival}` and `{name}` mean the same; rename or remove one");
                return Err(Error::Invalid(cause));
            }
        }
        let unread =
            Vec::from_iter(named().filter(|(name, field)| field.is_none() && !name.is_empty()).map(|(name, _)| name));
        list.notices
            .extend((!unread.is_empty()).then(|| format!("These columns are not read: {}.", unread.join(", "))));
        Ok(())
    }

    /// A row with a prompt in a later column is none, even if its title is `# 1`.
    fn is_decoration(&self, record: &StringRecord) -> bool {
        let mut later = record.iter().zip(&self.fields).skip(1);
        let has_prompt = later.any(|(cell, field)| *field == Some(Field::Positive) && !is_decoration(cell));
        !has_prompt && is_decoration(String::from_iter(record).trim())
    }

    fn row(&self, record: &StringRecord, place: Place, format: Format) -> Result<Row> {
        let mut row = Row::default();
        if self.names.len() == 1 {
            // With nothing to separate, a comma is part of the prompt.
            row.set(Field::Positive, &Vec::from_iter(record).join(","), place)?;
            return Ok(row);
        }
        let unnamed_end = self.names.iter().rev().take_while(|name| name.trim().is_empty()).count();
        if record.iter().skip(self.names.len() - unnamed_end).any(|cell| !cell.trim().is_empty()) {
            let remedy = format!("put quotes around a cell that holds {:?}", char::from(self.delimiter));
            return Err(Error::Invalid(format!("{place} has more cells than the header has names; {remedy}")));
        }
        for (cell, field) in record.iter().zip(&self.fields) {
            match (*field, format) {
                (Some(Field::Positive), Format::SearchCsv) => row.positive = unguarded(cell).trim().into(),
                (Some(Field::Negative), Format::SearchCsv) => {
                    let status = self.column(NEGATIVE_STATUS).and_then(|column| record.get(column));
                    let negative = unguarded(cell).trim();
                    let is_known = status.is_some_and(|status| status.trim().eq_ignore_ascii_case(RESOLVED));
                    row.negative = (is_known || !negative.is_empty()).then(|| negative.into());
                }
                (None, _) | (_, Format::SearchCsv) => {}
                (Some(field), _) => row.set(field, cell, place)?,
            }
        }
        Ok(row)
    }
}
