//! Python's `re.sub` and `str.format`, where their result is certain.

use regex_lite::RegexBuilder;

use super::graph::Node;
use super::text::{Gap, Text};
use super::tracer::Tracer;
use crate::metadata::MAX_PROMPT_BYTES;

/// The largest compiled pattern, in bytes.
const MAX_PROGRAM: usize = 8 << 10;

impl<'a> Tracer<'a> {
    /// Replaces the matches of `pattern`, with the flags and the count that the node has.
    pub fn substitute(&self, node: Node<'a>, text: &str, pattern: &str, with: &str) -> Option<Text<'a>> {
        let flag = |name| if node.has(&[name]) { self.flag(node, name) } else { Some(false) };
        let count: usize = if node.has(&["count"]) { self.known(node, &["count"])?.parse().ok()? } else { 0 };
        let (ignores_case, is_multiline) = (flag("case_insensitive")?, flag("multiline")?);
        let regex = RegexBuilder::new(pattern)
            .case_insensitive(ignores_case)
            .multi_line(is_multiline)
            .dot_matches_new_line(flag("dotall")?)
            .size_limit(MAX_PROGRAM)
            .build()
            .ok()?;

        // Python's classes and case reach beyond ASCII, its `$` matches before a last line break,
        // and it has its own rule for empty matches.
        let uses = |escapes: &[&str]| escapes.iter().any(|escape| pattern.to_ascii_lowercase().contains(escape));
        let has_foreign = |is: fn(char) -> bool| text.chars().any(|letter| !letter.is_ascii() && is(letter));
        let may_differ = (uses(&["\\w", "\\b", "\\d"]) && has_foreign(char::is_alphanumeric))
            || (uses(&["\\s"]) && has_foreign(char::is_whitespace))
            || (ignores_case && pattern.chars().any(|letter| !letter.is_ascii() && letter.is_alphabetic()))
            || (uses(&["$"]) && !is_multiline && text.ends_with('\n'))
            || (!with.is_empty() && regex.is_match(""))
            || uses(&["\\<", "\\>", "[:"]);
        if may_differ {
            return None;
        }

        // Each search may read all of the text with all of the pattern.
        let search_cost = 1 + text.len() * (1 + pattern.len() / 8);
        self.spend(MAX_PROGRAM / 8 + search_cost)?;
        let (mut result, mut end) = (String::new(), 0);
        for found in regex.captures_iter(text).take(if count == 0 { usize::MAX } else { count }) {
            self.spend(search_cost + with.len())?;
            let whole = found.get(0)?;
            result.push_str(&text[end..whole.start()]);
            end = whole.end();
            let mut letters = with.chars();
            while let Some(letter) = letters.next() {
                match if letter == '\\' { Some(letters.next()?) } else { None } {
                    None => result.push(letter),
                    Some('n') => result.push('\n'),
                    Some('\\') => result.push('\\'),
                    Some(digit @ '1'..='9') if !letters.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
                        result.push_str(found.get(digit.to_digit(10)? as usize).map_or("", |group| group.as_str()));
                    }
                    Some(_) => return None,
                }
                if result.len() > MAX_PROMPT_BYTES {
                    return Some(Text::Unknown(Gap::TooLong));
                }
            }
        }
        Some(Text::new(result + &text[end..]))
    }

    /// Fills each `{name}` of a format string from the input of that name.
    pub fn format(&self, node: Node<'a>, mut rest: &str) -> Option<Text<'a>> {
        let mut parts = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            self.spend(node.weight())?;
            let (brace, after) = rest[at..].split_at(1);
            parts.push(Text::new(rest[..at].to_owned()));
            rest = if let Some(after) = after.strip_prefix(brace) {
                parts.push(Text::new(brace.to_owned()));
                after
            } else {
                let (name, after) = after.split_once('}').filter(|_| brace == "{")?;
                parts.push(self.text(node.nested(&[name])?));
                after
            };
        }
        parts.push(Text::new(rest.to_owned()));
        Some(Text::join(&parts, ""))
    }
}
