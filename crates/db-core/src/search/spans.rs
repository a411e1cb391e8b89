//! Where the terms of a query lie, for editing it. Unlike the parser, this takes half-typed terms as meant.

use std::ops::Range;

use super::fields::whole_name;
use super::quoting::unquote;

pub(super) struct Span<'q> {
    /// In bytes, without the `-` or the brackets around it.
    pub range: Range<usize>,
    pub negated: bool,
    /// The letters before its colon, which need not name a field.
    pub field: Option<&'q str>,
    /// What follows the colon and a whole name's `=`, or the whole word, without quotes.
    pub value: String,
}

pub(super) fn spans(query: &str) -> impl Iterator<Item = Span<'_>> {
    let (mut at, mut depth) = (0, 0);
    std::iter::from_fn(move || {
        let rest = query[at..].trim_start_matches(|next: char| next.is_whitespace() || "-()".contains(next));
        let start = query.len() - rest.len();
        let between = &query[at..start];
        depth = (depth + between.matches('(').count()).saturating_sub(between.matches(')').count());
        if rest.is_empty() {
            return None;
        }

        let letters = rest.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(rest.len());
        let (field, written) = match rest[letters..].strip_prefix(':') {
            Some(written) => {
                let field = &rest[..letters];
                (Some(field), written.strip_prefix('=').filter(|_| whole_name(field, "").is_some()).unwrap_or(written))
            }
            None => (None, rest),
        };
        let (value, length) = unquote(written).map_or_else(
            || {
                let word = written.split(char::is_whitespace).next().unwrap_or_default();
                let word = if depth > 0 { word.trim_end_matches(')') } else { word };
                (word.to_owned(), word.len())
            },
            |(value, after)| (value, written.len() - after.unwrap_or_default().len()),
        );
        at = query.len() - written.len() + length;
        Some(Span { range: start..at, negated: between.ends_with('-'), field, value })
    })
}
