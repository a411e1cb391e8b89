//! Prompt lists as plain text: one a line, one a paragraph, or as A1111 writes its parameters.

use std::sync::LazyLock;

use regex::Regex;

use super::fields::{Field, Row};
use super::is_decoration;
use crate::Result;
use crate::portable::{Format, Place, Portable};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static POSITIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(positive prompt|positive|prompt)\s*:"));
static NEGATIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(negative[ _]prompt|negative)\s*:"));
static SETTINGS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^steps: \d+,"));
/// An option in a line for A1111's "Prompts from file" script.
static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"--(prompt|negative_prompt)\s+(?:"([^"]*)"|'([^']*)')"#));

type Line<'a> = (Place, &'a str);

pub(super) fn read(text: &str, paragraphs: bool) -> Result<Portable> {
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    let lines: Vec<Line<'_>> = (1..).map(Place::Line).zip(text.split(['\n', '\r']).map(str::trim)).collect();
    let mut list = Portable { format: Format::Text, ..Portable::default() };
    let mut rows = Vec::new();
    let (mut groups, mut were_split) = (0, false);
    for paragraph in lines.split(|(_, line)| line.is_empty()) {
        let (decorations, kept): (Vec<Line<'_>>, Vec<_>) = paragraph.iter().partition(|(_, line)| is_decoration(line));
        decorations.into_iter().for_each(|(place, _)| list.skip(place, "it is a comment or a ruled line"));
        let before = rows.len();
        for block in kept.split_inclusive(|(_, line)| SETTINGS.is_match(line)) {
            // A1111's line of settings closes one prompt, however many lines that has.
            match block.split_last() {
                Some(((_, last), block)) if SETTINGS.is_match(last) => gather(block, true, &mut rows),
                _ => gather(block, paragraphs, &mut rows),
            }
        }
        groups += usize::from(rows.len() > before);
        were_split |= rows.len() > before + 1;
    }

    for (place, positive, negative) in rows {
        let mut row = Row::default();
        row.set(Field::Positive, &positive, place)?;
        if let Some(negative) = negative {
            row.negative = Some(String::new());
            row.set(Field::Negative, &negative, place)?;
        }
        if row.positive.is_empty() {
            list.skip(place, "it has no positive prompt");
        } else {
            list.prompts.push(row.into_prompt(place, false));
        }
    }
    if were_split && groups > 1 && !paragraphs {
        let notice = "Each line is read as a prompt. If blank lines separate your prompts, import them as paragraphs.";
        list.notices.push(notice.into());
    }
    Ok(list)
}

/// Adds the positives and negatives of a block. If `runs_on`, a line without a label continues the one before it.
fn gather(block: &[Line<'_>], runs_on: bool, rows: &mut Vec<(Place, String, Option<String>)>) {
    for (index, &(place, line)) in block.iter().enumerate() {
        let after = |label: &Regex| label.find(line).map(|found| line[found.end()..].to_owned());
        match (rows.last_mut(), after(&NEGATIVE), after(&POSITIVE)) {
            (Some((_, _, unknown @ None)), Some(negative), _) => *unknown = Some(negative),
            (_, Some(negative), _) => rows.push((place, String::new(), Some(negative))),
            (_, _, Some(positive)) => rows.push((place, positive, None)),
            _ if line.starts_with("--") && OPTION.is_match(line) => {
                let option = |name: &str| {
                    let found = OPTION.captures_iter(line).find(|found| &found[1] == name)?;
                    Some(found.get(2).or(found.get(3))?.as_str().to_owned())
                };
                rows.push((place, option("prompt").unwrap_or_default(), option("negative_prompt")));
            }
            (Some((_, _, Some(text)) | (_, text, None)), ..) if index > 0 && runs_on => {
                *text += "\n";
                *text += line;
            }
            // `Prompt:` alone has its text on the next line. `Negative prompt:` alone is an empty negative.
            (Some((_, text, None)), ..) if text.is_empty() => *text += line,
            _ => rows.push((place, line.into(), None)),
        }
    }
}
