//! Nodes that compute one string from others.

use super::graph::{Input, Node, Value, widget_items};
use super::names::numbered;
use super::rules::Operation;
use super::text::{Gap, Text};
use super::tracer::Tracer;
use crate::metadata::MAX_PROMPT_BYTES;
use crate::metadata::json::Document;

impl<'a> Tracer<'a> {
    /// The node's result, or `None` if its settings are not understood.
    pub fn operate(&self, node: Node<'a>, operation: Operation) -> Option<Text<'a>> {
        let subject = || {
            node.first(&["string", "text", "text_a", "json_string", "prompt", "strings"]).map(|value| self.text(value))
        };
        let setting = |name| self.known(node, &[name]);
        Some(match operation {
            Operation::Join => Text::join(&self.parts(node), &self.separator(node)?),
            Operation::JoinEscaped => Text::join(&self.parts(node), &self.separator(node)?.replace("\\n", "\n")),
            Operation::JoinSomehow => {
                let parts = self.parts(node);
                // A lone part needs no separator.
                let is_lone = !node.has(SEPARATORS) && non_empty(parts.clone(), false).len() == 1;
                let separator = if is_lone { String::new() } else { self.separator(node)? };
                let separator = spelt_out(&separator)?;
                // Any other words that it holds go somewhere in the result.
                let has_more = node.inputs.iter().any(|input| {
                    matches!(input.value, Value::Literal(json) if json.raw().trim().contains(' '))
                        && !is_part(input)
                        && !SEPARATORS.contains(&input.name)
                });
                let [with_empty, without] =
                    [parts.clone(), non_empty(parts, false)].map(|parts| Text::join(&parts, separator));
                let is_certain = with_empty.source().map(str::trim) == without.source().map(str::trim);
                if is_certain && !has_more && !separator.contains('\\') { with_empty } else { without.uncertain() }
            }
            Operation::JoinOntoFirst if self.flag(node, "return_list") == Some(true) => return None,
            Operation::JoinOntoFirst => {
                let mut parts = self.parts(node);
                let others = non_empty(parts.split_off(parts.len().min(1)), false);
                Text::join(&[parts, others].concat(), &self.separator(node)?)
            }
            Operation::JoinNonEmpty => {
                let is_trimmed = self.flag(node, "clean_whitespace") == Some(true);
                let separator = self.separator(node)?.replace("\\n", "\n");
                Text::join(&non_empty(self.parts(node), is_trimmed), &separator)
            }
            Operation::AppendOrReplace => self.append_or_replace(node)?,
            Operation::Replace => {
                let mut text = subject()?;
                for number in ["", "1", "2", "3"] {
                    if let Some(find) = node.get(&format!("find{number}")) {
                        let with = self.known(node, &[&format!("replace{number}")])?;
                        text = replace(text, &self.text(find).known()?, &with);
                    }
                }
                text
            }
            Operation::ReplaceSomehow => {
                let find = self.known(node, &["find", "search", "old", "pattern", "find_text", "old_text"])?;
                let with = self.known(node, &["replace", "new", "replacement", "replace_with", "new_text"])?;
                // Plain words mean the same as a pattern and as a string.
                let is_plain = |text: &str| !text.contains(|letter| r"\.^$*+?()[]|,".contains(letter));
                if node.inputs.len() != 3 || find.is_empty() || !is_plain(&find) || with.contains('\\') {
                    return None;
                }
                replace(subject()?, &find, &with)
            }
            Operation::ReplacePattern => match subject()? {
                Text::Known(text) => {
                    self.substitute(node, &text, &self.known(node, &["regex_pattern", "find"])?, &setting("replace")?)?
                }
                other => other,
            },
            Operation::Format => self.format(node, &setting("f_string")?)?,
            Operation::DropLineBreaks if !self.flag(node, "strip_newlines")? => subject()?,
            Operation::DropLineBreaks => subject()?.map(|text| text.replace('\n', "").trim().to_owned()),
            Operation::FillTokens => subject()?.uncertain_if(|text| text.contains('[')),
            Operation::RandomLine => subject()?.uncertain_if(|text| text.contains('\n')),
            Operation::SelectLine => {
                let text = subject()?.known().filter(|_| self.flag(node, "multiline") == Some(false))?;
                let index = setting("select")?.parse::<usize>().ok()? % text.split('\n').count();
                Text::new(text.split('\n').nth(index)?.to_owned())
            }
            Operation::Trim => match &*setting("mode")? {
                "Both" => subject()?.map(|text| text.trim().to_owned()),
                "Left" => subject()?.map(|text| text.trim_start().to_owned()),
                "Right" => subject()?.map(|text| text.trim_end().to_owned()),
                _ => return None,
            },
            Operation::ChangeCase => match &*setting("mode")? {
                "UPPERCASE" => subject()?.map(str::to_uppercase),
                "lowercase" => subject()?.map(str::to_lowercase),
                _ => return None,
            },
            Operation::JsonMember => {
                let json = subject()?.known()?;
                let document = Document::parse(&json).ok()?;
                let member = document.root().get(&setting("key")?)?;
                Text::new(member.string().map_or_else(|| member.raw().to_owned(), Into::into))
            }
            Operation::ActiveWords => {
                let Value::Literal(list) = node.get("toggle_trigger_words")? else { return None };
                self.spend(list.raw().len() / 8)?;
                let active = widget_items(list).filter(|word| word.get("active").is_some_and(|on| on.raw() == "true"));
                let words: Option<Vec<_>> = active.map(|word| word.get("text")?.string()).collect();
                Text::new(words?.join(", "))
            }
            Operation::WithTriggerWords => {
                let words = node.links().filter(|input| input.name.starts_with("trigger_words"));
                let parts = words.map(|input| self.text(input.value)).chain([subject()?.expanded()]);
                Text::join(&non_empty(parts.collect(), false), ", ")
            }
            Operation::DropCommentLines => subject()?.map(|text| {
                let lines = text.split_terminator('\n').filter(|line| !line.trim_start().starts_with('#'));
                lines.collect::<Vec<_>>().join("\n")
            }),
        })
    }

    /// The strings to be joined, in the order of their letters or numbers.
    fn parts(&self, node: Node<'a>) -> Vec<Text<'a>> {
        let is_setting =
            |name| SEPARATORS.contains(&name) || matches!(name, "inputcount" | "clean_whitespace" | "return_list");
        let mut inputs: Vec<_> = node
            .inputs
            .iter()
            .filter(|input| is_part(input) || (input.is_wired() && !is_setting(input.name)))
            .collect();
        inputs.sort_by_key(|input| numbered(input.name));
        let mut parts: Vec<_> =
            inputs.iter().filter_map(|input| self.settle(input.value)).map(|value| self.text(value)).collect();
        if node.is_incomplete() {
            parts.push(Text::Unknown(Gap::Unnamed(node.class())));
        } else if inputs.is_empty() {
            parts.push(Text::Unknown(Gap::MadeBy(node.class())));
        }
        parts
    }

    fn separator(&self, node: Node<'a>) -> Option<String> {
        match self.flag(node, "linebreak_addition") {
            Some(has_break) => Some(if has_break { "\n" } else { "" }.to_owned()),
            None => self.known(node, SEPARATORS).map(Into::into),
        }
    }

    fn append_or_replace(&self, node: Node<'a>) -> Option<Text<'a>> {
        let is_tidied = self.flag(node, "tidy_tags")?;
        let text = if self.known(node, &["action"])? == "append" {
            Text::join(&non_empty(self.parts(node), false), if is_tidied { ", " } else { "" })
        } else {
            let (text, find) = (self.text(node.get("text_a")?), self.known(node, &["text_b"])?);
            let with = node.get("text_c").map_or(Some("".into()), |with| self.text(with).known())?;
            match find.strip_prefix('/').and_then(|find| find.strip_suffix('/')) {
                Some(pattern) => self.substitute(node, &text.known()?, pattern, &with)?,
                None => replace(text, &find, &with),
            }
        };
        Some(if is_tidied { text.map(tidy) } else { text })
    }
}

const SEPARATORS: &[&str] = &["delimiter", "separator", "seperator", "delimeter", "sep", "joiner", "join_with"];

/// Whether an input is named as a string to be joined. A flag such as `strip` is none.
fn is_part(input: &Input<'_>) -> bool {
    let name = input.name.to_ascii_lowercase();
    let is_setting = matches!(input.value, Value::Literal(json) if !json.is_string()) && numbered(&name).1.is_none();
    name != "inputcount"
        && !is_setting
        && ["text", "str", "prompt", "part", "input"].iter().any(|start| name.starts_with(start))
}

/// A separator that may have been chosen by name. A `comma` may or may not bring a space along.
fn spelt_out(separator: &str) -> Option<&str> {
    match &*separator.to_ascii_lowercase() {
        "space" => Some(" "),
        "newline" | "new line" | "new_line" => Some("\n"),
        "none" => Some(""),
        name if name.starts_with("comma") || name == "period" => None,
        _ => Some(separator),
    }
}

/// Drops the empty parts, after trimming them all if asked to.
pub fn non_empty(parts: Vec<Text<'_>>, is_trimmed: bool) -> Vec<Text<'_>> {
    let parts = parts.into_iter().map(|part| if is_trimmed { part.map(|text| text.trim().to_owned()) } else { part });
    parts.filter(|part| part.source() != Ok("")).collect()
}

fn replace<'a>(subject: Text<'a>, find: &str, with: &str) -> Text<'a> {
    let length = subject.source().map_or(0, |text| {
        let count = text.matches(find).count();
        (text.len() - count * find.len()).saturating_add(count.saturating_mul(with.len()))
    });
    if length > MAX_PROMPT_BYTES {
        return Text::Unknown(Gap::TooLong);
    }
    subject.map(|text| text.replace(find, with))
}

/// Makes one space of a run of white space, and removes doubled commas and spaces before commas.
fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for letter in text.trim().chars() {
        if letter.is_whitespace() && tidied.ends_with(char::is_whitespace) {
            tidied.pop();
            tidied.push(' ');
            continue;
        }
        if letter == ',' && tidied.ends_with(' ') {
            tidied.pop();
        }
        if !(letter == ',' && tidied.ends_with(',')) {
            tidied.push(letter);
        }
    }
    tidied
}
