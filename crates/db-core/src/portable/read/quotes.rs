//! Quotes in tables that were typed. The `csv` crate takes any input, so a stray quote would swallow rows unseen.

use crate::{Error, Result};

/// Rewrites a table so that each quoted cell stands tight between its delimiters, or says where a quote is left open.
pub(super) fn regular(mut rest: &str, delimiter: char) -> Result<String> {
    let mut table = String::with_capacity(rest.len());
    let ends_cell = [delimiter, '\n', '\r'];
    while !rest.is_empty() {
        let mut end = rest.find(ends_cell).unwrap_or(rest.len());
        let (cell, opened) = (&rest[..end], rest.trim_start_matches(' '));
        if opened.starts_with('"') {
            let quoted = quoted_part(opened);
            let after = quoted.map(|quoted| opened[quoted.len()..].trim_start_matches(' '));
            match quoted.zip(after) {
                Some((quoted, after)) if after.is_empty() || after.starts_with(ends_cell) => {
                    table += quoted;
                    end = rest.len() - after.len();
                }
                // The quotes belong to the text, as in `"Starry Night" in oils`.
                Some((quoted, _)) if !quoted.contains(ends_cell) => {
                    table += &format!("\"{}\"", cell.replace('"', "\"\""))
                }
                _ => {
                    let line = table.matches('\n').count() + 1;
                    let remedy = "close it at the end of its cell, and double each quote within the cell";
                    return Err(Error::Invalid(format!("line {line}: a quote is left open; {remedy}")));
                }
            }
        } else {
            table += cell;
        }
        table += rest.get(end..=end).unwrap_or_default();
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(table)
}

/// From the quote that `text` starts with to the one that closes it.
fn quoted_part(text: &str) -> Option<&str> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += text[end + 1..].find('"')? + 2;
    }
    Some(&text[..end])
}
