//! The search language. Any text parses: what is not syntax is searched for.

use super::fields;
use super::filter::Filter;
use super::quoting::{QUOTES, unquote};
use super::words::index_words;

/// Deeper brackets are text. A level can take nine of the 100 places on the stack of FTS5's parser.
const MOST_NESTING: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression<F = Filter> {
    All(Vec<Expression<F>>),
    Any(Vec<Expression<F>>),
    Not(Box<Expression<F>>),
    /// Adjacent words, as `index_words` gives them, each the start of a word of the positive.
    Words(String),
    /// Text anywhere in the positive.
    Exact(String),
    Filter(F),
}

/// What `name:value` means for the kind of record that is searched. Each kind can take a filter on images.
pub(crate) trait Field: PartialEq + From<Filter> {
    /// None if that is not a field with a valid value.
    fn read(name: &str, value: &str) -> Option<Self>;
}

impl Field for Filter {
    fn read(name: &str, value: &str) -> Option<Self> {
        fields::filter(name, value)
    }
}

pub(super) fn parse<F: Field>(query: &str) -> Expression<F> {
    // Punctuation beside words means nothing, but alone it is all that there is to look for.
    let alone = || {
        Some(query.trim())
            .filter(|text| !text.trim_matches(QUOTES).is_empty())
            .map(|text| Expression::Exact(text.into()))
    };
    group(query, 0).or_else(alone).unwrap_or(Expression::All(Vec::new()))
}

fn group<F: Field>(text: &str, depth: usize) -> Option<Expression<F>> {
    let (mut alternatives, mut terms) = (Vec::new(), Vec::new());
    let (mut rest, mut follows_term, mut follows_space) = (text.trim(), false, true);
    while !rest.is_empty() {
        let ends_word = |after: &&str| after.starts_with(|next: char| next.is_whitespace() || next == '(');
        let after_or = rest.strip_prefix("OR").filter(ends_word).filter(|_| follows_term);
        let after = if let Some(after) = after_or {
            alternatives.extend(joined(std::mem::take(&mut terms), Expression::All));
            after
        } else {
            // What hangs on to a bracket or quote, as in `(art deco)-style`, is no negation or field.
            let (found, after) = if follows_space { term(rest, depth) } else { text_term(rest, depth) };
            terms.extend(found.filter(|found| !terms.contains(found)));
            after
        };
        rest = after.trim_start();
        (follows_term, follows_space) = (after_or.is_none(), rest.len() < after.len());
    }
    alternatives.extend(joined(terms, Expression::All));
    joined(alternatives, Expression::Any)
}

fn joined<F>(mut parts: Vec<Expression<F>>, join: fn(Vec<Expression<F>>) -> Expression<F>) -> Option<Expression<F>> {
    if parts.len() > 1 { Some(join(parts)) } else { parts.pop() }
}

/// Reads one term from the start of `text`, and returns what follows it.
fn term<F: Field>(text: &str, depth: usize) -> (Option<Expression<F>>, &str) {
    let positive = |text| field(text).unwrap_or_else(|| text_term(text, depth));
    match text.strip_prefix('-') {
        // `--ar 16:9` and `day ->night` are text.
        Some(negated) if negated.starts_with(|next: char| !"->".contains(next) && !next.is_whitespace()) => {
            let (found, rest) = positive(negated);
            (found.map(|found| Expression::Not(Box::new(found))), rest)
        }
        _ => positive(text),
    }
}

fn field<F: Field>(text: &str) -> Option<(Option<Expression<F>>, &str)> {
    let (name, _) = up_to_space(text).0.split_once(':')?;
    let after_colon = &text[name.len() + 1..];
    let whole = after_colon.strip_prefix('=').filter(|text| !up_to_space(text).0.is_empty()).map(value);
    if let Some((value, rest)) = whole
        && let Some(filter) = fields::whole_name(name, &value)
    {
        return Some((Some(Expression::Filter(filter.into())), rest));
    }
    let (value, rest) = value(after_colon);
    Some((Some(Expression::Filter(F::read(name, &value)?)), rest))
}

/// The value at the start of `text`, and what follows it.
fn value(text: &str) -> (String, &str) {
    match unquote(text) {
        Some((value, Some(rest))) => (value, rest),
        _ => {
            let (value, rest) = up_to_space(text);
            (value.into(), rest)
        }
    }
}

fn text_term<F: Field>(text: &str, depth: usize) -> (Option<Expression<F>>, &str) {
    if let Some((inside, rest)) = bracketed(text).filter(|_| depth < MOST_NESTING) {
        return (group(inside, depth + 1), rest);
    }
    if let Some((inside, rest)) = quoted(text) {
        return ((!inside.is_empty()).then(|| Expression::Exact(inside.into())), rest);
    }
    let (word, rest) = up_to_space(text);
    let words = index_words(word);
    if !words.is_empty() {
        return (Some(Expression::Words(words)), rest);
    }
    // The index holds no emoji or other symbols, but they are worth finding.
    let symbols =
        word.trim_matches(|character| character < '\u{2100}' || ('\u{3000}'..='\u{ffff}').contains(&character));
    ((!symbols.is_empty()).then(|| Expression::Exact(symbols.into())), rest)
}

fn up_to_space(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(QUOTES)?.split_once(QUOTES)
}

/// What lies between the bracket that opens `text` and its partner, and what follows.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('(')?;
    let (mut rest, mut open, mut previous) = (inside, 1, '(');
    loop {
        if ":=".contains(previous)
            && let Some((_, Some(after))) = unquote(rest)
        {
            rest = after;
        } else if (previous.is_whitespace() || "(-".contains(previous))
            && let Some((_, after)) = quoted(rest)
        {
            rest = after;
        }
        let mut characters = rest.chars();
        previous = characters.next()?;
        open += i32::from(previous == '(') - i32::from(previous == ')');
        if open == 0 {
            return Some((&inside[..inside.len() - rest.len()], characters.as_str()));
        }
        rest = characters.as_str();
    }
}

impl<F> Expression<F> {
    /// Calls `visit` on each term.
    pub fn each_term(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.each_term(visit)),
            Self::Not(inner) => inner.each_term(visit),
            term => visit(term),
        }
    }
}
