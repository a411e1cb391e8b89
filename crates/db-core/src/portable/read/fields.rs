//! The fields of a list's row, under the names and in the spellings that people give them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

use crate::portable::{Details, Place, PortablePrompt, PortableVariant};
use crate::{Error, Result};

/// The most bytes in a listed prompt. A longer one is a sign of a file that is no list.
const LONGEST_PROMPT: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Positive,
    Negative,
    Title,
    Category,
    Tags,
    Rating,
    Notes,
    Archived,
    Uses,
    CreatedAt,
    EditedAt,
    LastUseAt,
}

/// A column's or key's name, without case, spaces and punctuation.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        // A hint may follow the name, as in `Rating (1-5)`, or be part of it, as in `Prompt (negative)`.
        let before_hint = name.split(['(', '[']).next().unwrap_or(name);
        Self::plainly_named(&plain_name(name)).or_else(|| Self::plainly_named(&plain_name(before_hint)))
    }

    fn plainly_named(name: &str) -> Option<Self> {
        Some(match name.strip_suffix('s').filter(|_| !matches!(name, "pos" | "uses")).unwrap_or(name) {
            "prompt" | "positive" | "positiveprompt" | "promptpositive" | "positivetext" | "prompttext" | "text"
            | "pos" | "posprompt" => Self::Positive,
            "negative" | "negativeprompt" | "promptnegative" | "negativetext" | "neg" | "negprompt" => Self::Negative,
            "title" | "name" | "stylename" | "promptname" | "label" => Self::Title,
            "category" | "categorie" | "group" => Self::Category,
            "tag" | "keyword" => Self::Tags,
            "rating" | "star" => Self::Rating,
            "note" | "comment" | "description" | "remark" => Self::Notes,
            "archived" => Self::Archived,
            "uses" | "runcount" => Self::Uses,
            "createdat" => Self::CreatedAt,
            "updatedat" => Self::EditedAt,
            "lastusedat" => Self::LastUseAt,
            _ => return None,
        })
    }
}

/// One row of a list, as far as it has been read.
#[derive(Default)]
pub(super) struct Row {
    pub positive: String,
    /// None while it is unknown.
    pub negative: Option<String>,
    pub details: Details,
}

impl Row {
    /// Takes a field's value. A blank one says nothing.
    pub fn set(&mut self, field: Field, value: &str, place: Place) -> Result<()> {
        let (value, details) = (value.trim(), &mut self.details);
        let refusal = |what: &str| Error::Invalid(format!("{place}: `{}` is not {what}", excerpt(value)));
        match field {
            _ if value.is_empty() => {}
            Field::Positive | Field::Negative if value.len() > LONGEST_PROMPT => {
                return Err(Error::Invalid(format!("{place}: a prompt is over the limit of 256 KiB")));
            }
            Field::Positive => self.positive = value.into(),
            _ if is_null(value) => {}
            Field::Negative => self.negative = Some(value.into()),
            Field::Title => details.title = Some(value.into()),
            Field::Category => details.category = Some(on_one_line(value)),
            Field::Notes => {
                details.notes =
                    Some(details.notes.as_ref().map_or(value.into(), |first| format!("{first}\n\n{value}")));
            }
            Field::Tags => details.tags.extend(tags(value)),
            Field::Rating => {
                let stars =
                    stars(value).ok_or_else(|| refusal("a rating; give a whole number from 1 to 5, or none"))?;
                details.rating = (stars > 0).then_some(stars);
            }
            Field::Archived => details.archived = truth(value).ok_or_else(|| refusal("true or false"))?,
            // What a program counted is not worth a refusal.
            Field::Uses => details.uses = whole(value).unwrap_or_default(),
            Field::CreatedAt => details.created_at = time(value),
            Field::EditedAt => details.edited_at = time(value),
            Field::LastUseAt => details.last_use_at = time(value),
        }
        Ok(())
    }

    /// The row as a prompt. With `of_pair`, its details describe its variant, if it has one.
    pub fn into_prompt(self, place: Place, of_pair: bool) -> PortablePrompt {
        let Self { positive, negative, details } = self;
        let (details, of_variant) =
            if of_pair && negative.is_some() { (Details::default(), details) } else { (details, Details::default()) };
        let variants = Vec::from_iter(negative.map(|negative| PortableVariant { negative, details: of_variant }));
        PortablePrompt { place, text: positive, details, variants }
    }
}

/// What databases and spreadsheets write for no value.
fn is_null(value: &str) -> bool {
    matches!(value, "NULL" | "null" | "NaN" | "nan" | "NA" | "N/A" | "n/a" | "#N/A" | "\\N" | "-" | "–" | "—")
}

pub(super) fn on_one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}

fn excerpt(value: &str) -> String {
    on_one_line(value).chars().take(40).collect()
}

fn tags(cell: &str) -> Vec<String> {
    let listed = serde_json::from_str::<Vec<String>>(cell).unwrap_or_else(|_| {
        // As Python prints a list.
        let list = cell.strip_prefix("['").and_then(|rest| rest.strip_suffix("']"));
        let parts = list.map_or_else(|| cell.replace([';', '|', '\n'], ","), |list| list.replace("', '", ","));
        parts.split(',').map(String::from).collect()
    });
    listed.iter().map(|tag| on_one_line(tag).trim().to_owned()).filter(|tag| !tag.is_empty()).collect()
}

fn stars(value: &str) -> Option<u8> {
    let drawn = value.chars().all(|character| "★☆⭐*\u{fe0f} ".contains(character));
    let value = value.nfkc().collect::<String>().to_lowercase();
    let number = ["/5", "stars", "star"].iter().find_map(|unit| value.strip_suffix(unit)).unwrap_or(&value);
    let stars = match number {
        _ if drawn => value.matches(['★', '⭐', '*']).count() as u64,
        "none" | "unrated" => 0,
        _ => whole(number)?,
    };
    u8::try_from(stars).ok().filter(|stars| *stars <= 5)
}

/// A whole number, which a spreadsheet may have written as `4.0`, `4,0` or `'4`.
fn whole(value: &str) -> Option<u64> {
    let number: f64 = value.trim().trim_start_matches('\'').replace(',', ".").parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0 && number <= f64::from(u32::MAX)).then_some(number as u64)
}

fn truth(value: &str) -> Option<bool> {
    match &*value.to_lowercase() {
        "true" | "yes" | "y" | "x" | "1" | "1.0" => Some(true),
        "false" | "no" | "n" | "0" | "0.0" => Some(false),
        _ => None,
    }
}

/// An ISO 8601 time, which is in UTC unless it says otherwise.
fn time(value: &str) -> Option<i64> {
    let in_utc = || TimeZone::UTC.to_timestamp(value.parse::<DateTime>().ok()?).ok();
    value.parse::<Timestamp>().ok().or_else(in_utc).map(Timestamp::as_millisecond)
}
