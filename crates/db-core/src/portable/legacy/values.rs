//! Values as the old program left them: any column may hold any type.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;
use sqlx::Row as _;
use sqlx::sqlite::SqliteRow;

use super::Accounts;
use crate::names::MOST_CHARACTERS;

pub(super) struct Row(pub SqliteRow);

impl Row {
    /// SQLite gives a number's bytes as its digits.
    pub fn bytes(&self, column: &str) -> Option<&[u8]> {
        self.0.try_get_unchecked::<Option<&[u8]>, _>(column).ok()?
    }

    pub fn text(&self, column: &str) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes(column)?).into_owned())
    }

    /// The text without its outer space, unless that leaves nothing.
    pub fn filled(&self, column: &str) -> Option<String> {
        Some(trim(&self.text(column)?).to_owned()).filter(|text| !text.is_empty())
    }

    pub fn integer(&self, column: &str) -> Option<i64> {
        let text = self.filled(column)?;
        text.strip_suffix(".0").unwrap_or(&text).parse().ok()
    }

    /// A size or a count that JSON can hold exactly.
    pub fn size(&self, column: &str) -> Option<u64> {
        u64::try_from(self.integer(column)?).ok().filter(|size| size >> 53 == 0)
    }

    pub fn count(&self, column: &str) -> u64 {
        self.size(column).unwrap_or(0)
    }

    /// Unix milliseconds. A time without an offset is in UTC.
    pub fn time(&self, column: &str) -> Option<i64> {
        let text = self.filled(column)?;
        let in_utc = || Some(text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp());
        text.parse::<Timestamp>().ok().or_else(in_utc).map(Timestamp::as_millisecond)
    }

    pub fn json(&self, column: &str) -> Value {
        self.bytes(column).and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default()
    }
}

/// Trims as Python does.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || ('\x1c'..='\x1f').contains(&character))
}

/// A name on one line and within the limit, unless it is blank. A change is remarked on.
pub(super) fn fit_name(name: &str, place: &str, accounts: &mut Accounts) -> Option<String> {
    let name = trim(name);
    let line = name.chars().map(|character| if character.is_control() { ' ' } else { character });
    let fitted = line.take(MOST_CHARACTERS).collect::<String>().trim().to_owned();
    if fitted != name {
        accounts.remark(place, &format!("a name is put on one line of up to 200 characters, as `{fitted}`"));
    }
    Some(fitted).filter(|name| !name.is_empty())
}
