use super::tags::distinct;
use crate::{Error, Result};

pub(crate) const MOST_TAGS: usize = 500;
pub(super) const TOO_MANY_TAGS: Error = Error::OverLimit { what: "the number of an image's tags", limit: "500" };
const MOST_TAG_CHARACTERS: usize = 200;
const MOST_NOTE_CHARACTERS: usize = 10_000;

/// A change of marks. What is `None` or empty stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MarksChange {
    /// A rating from 1 to 5, or `Some(None)` to clear it.
    pub rating: Option<Option<u8>>,
    /// Whether it is to be a favourite.
    pub favorite: Option<bool>,
    /// A note. `Some(None)` or a blank one clears it.
    pub note: Option<Option<String>>,
    /// Tags to put after those that it has. Case, Unicode form and outer space do not tell tags apart.
    pub add_tags: Vec<String>,
    /// Tags to take off, unless they are also to be added.
    pub remove_tags: Vec<String>,
}

impl MarksChange {
    /// Refuses a change that no image could take, so that a caller can know before it hashes any file.
    pub fn check(&self) -> Result<()> {
        if self.rating.flatten().is_some_and(|rating| !(1..=5).contains(&rating)) {
            return Err(Error::Invalid("a rating must be from 1 to 5".into()));
        }
        if self.new_note().is_some_and(|note| note.chars().count() > MOST_NOTE_CHARACTERS) {
            return Err(Error::OverLimit { what: "the note", limit: "10,000 characters" });
        }
        self.add_tags.iter().try_for_each(|tag| check_tag(tag.trim()))?;
        if distinct(&self.add_tags).len() > MOST_TAGS { Err(TOO_MANY_TAGS) } else { Ok(()) }
    }

    pub(super) fn new_note(&self) -> Option<&str> {
        self.note.as_ref()?.as_deref().filter(|note| !note.trim().is_empty())
    }
}

fn check_tag(name: &str) -> Result<()> {
    if name.is_empty() {
        Err(Error::Invalid("a tag cannot be blank".into()))
    } else if name.chars().count() > MOST_TAG_CHARACTERS {
        Err(Error::OverLimit { what: "a tag", limit: "200 characters" })
    } else if name.contains(char::is_control) {
        Err(Error::Invalid("a tag cannot hold a line break, a tab or another control character".into()))
    } else {
        Ok(())
    }
}
