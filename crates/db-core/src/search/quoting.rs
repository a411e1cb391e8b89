//! Writing any value in a field, and reading it back.

/// Phones and macOS curl the quotes that people type.
pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The term that searches `field` for `value`, whatever characters that holds.
pub fn field_term(field: &str, value: &str) -> String {
    format!("{field}:{}", quote(value))
}

/// `value` as it is if it is plain, or else in quotes, with its own quotes doubled.
pub(super) fn quote(value: &str) -> String {
    if !value.is_empty() && value.chars().all(|character| character.is_alphanumeric() || "_.-/".contains(character)) {
        return value.into();
    }
    let doubled = value.chars().flat_map(|character| vec![character; 1 + usize::from(QUOTES.contains(&character))]);
    format!("\"{}\"", String::from_iter(doubled))
}

/// The value in the quotes that open `text`, and what follows them if they are closed.
pub(super) fn unquote(text: &str) -> Option<(String, Option<&str>)> {
    let (mut characters, mut value) = (text.strip_prefix(QUOTES)?.chars(), String::new());
    while let Some(character) = characters.next() {
        if QUOTES.contains(&character) {
            if !characters.as_str().starts_with(character) {
                return Some((value, Some(characters.as_str())));
            }
            characters.next();
        }
        value.push(character);
    }
    Some((value, None))
}
