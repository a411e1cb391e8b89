//! The value of a string or number input, as far as the file holds it.

use std::borrow::Cow;

use super::graph::{Link, Node, Value};
use super::names::mentions;
use super::rules::{OWN, Operation, Rule};
use super::tracer::Tracer;
use crate::metadata::MAX_PROMPT_BYTES;

/// A string, or the spelling of a number or boolean.
#[derive(Clone)]
pub enum Text<'a> {
    Known(Cow<'a, str>),
    /// Text whose wildcards were expanded at run time.
    Template(Cow<'a, str>),
    Unknown(Gap<'a>),
}

/// Why a value is not known.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Gap<'a> {
    #[error("is made by `{0}` at run time and is not in the file")]
    MadeBy(&'a str),
    #[error("has a broken link or a value of the wrong type")]
    Malformed,
    #[error("is longer than {} KiB", MAX_PROMPT_BYTES >> 10)]
    TooLong,
    #[error("passes through too many nodes")]
    TooDeep,
    #[error("was overwritten by the Python Prompt Manager, and the workflow does not hold it")]
    Overwritten,
    #[error("was one of several that the run recorded, and nothing ties one of them to this file")]
    OneOfSeveral,
    #[error("is in a widget of `{0}` that the workflow does not name")]
    Unnamed(&'a str),
}

impl<'a> Text<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        if text.len() > MAX_PROMPT_BYTES { Self::Unknown(Gap::TooLong) } else { Self::Known(text) }
    }

    pub fn known(self) -> Option<Cow<'a, str>> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }

    /// The text or the template.
    pub fn source(&self) -> Result<&str, Gap<'a>> {
        match self {
            Self::Known(text) | Self::Template(text) => Ok(text),
            Self::Unknown(gap) => Err(*gap),
        }
    }

    /// The bytes that a record of it takes.
    fn length(&self) -> usize {
        match self {
            Self::Unknown(Gap::MadeBy(class) | Gap::Unnamed(class)) => class.len(),
            _ => self.source().map_or(0, str::len),
        }
    }

    /// Edits the text. A template stays a template.
    pub fn map(self, edit: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Known(text) => Self::new(edit(&text)),
            Self::Template(text) => Self::Template(edit(&text).into()),
            unknown => unknown,
        }
    }

    /// Joins parts. The whole is only as well known as its least known part.
    pub fn join(parts: &[Self], separator: &str) -> Self {
        let mut whole = String::new();
        for (index, part) in parts.iter().enumerate() {
            match part.source() {
                Ok(_) if whole.len() > MAX_PROMPT_BYTES => break,
                Ok(text) => whole.extend([if index == 0 { "" } else { separator }, text]),
                Err(gap) => return Self::Unknown(gap),
            }
        }
        match Self::new(whole) {
            Self::Known(text) if parts.iter().any(|part| matches!(part, Self::Template(_))) => Self::Template(text),
            whole => whole,
        }
    }

    /// The text as a template, since the run may have changed it.
    pub fn uncertain(self) -> Self {
        if let Self::Known(text) = self { Self::Template(text) } else { self }
    }

    pub fn uncertain_if(self, may_change: impl FnOnce(&str) -> bool) -> Self {
        if self.source().is_ok_and(may_change) { self.uncertain() } else { self }
    }

    /// The text as a node that expands `{a|b}` and `__name__` leaves it.
    pub fn expanded(self) -> Self {
        let has_choice =
            |text: &str| text.split_once('{').is_some_and(|(_, rest)| rest.contains('|') && rest.contains('}'));
        self.uncertain_if(|text| has_choice(text) || text.matches("__").count() > 1)
    }
}

impl<'a> Tracer<'a> {
    /// The value of an input that must be a string.
    pub fn string(&self, value: Value<'a>) -> Text<'a> {
        match value {
            Value::Literal(json) if !json.is_string() => Text::Unknown(Gap::Malformed),
            _ => self.text(value),
        }
    }

    /// The value of an input.
    pub fn text(&self, value: Value<'a>) -> Text<'a> {
        match self.settle(value) {
            // No escape is more than six times as long as what it stands for.
            Some(Value::Literal(json)) if json.raw().len() > 6 * MAX_PROMPT_BYTES => Text::Unknown(Gap::TooLong),
            Some(Value::Literal(json)) => {
                let text = self.spend(json.raw().len() / 8).and_then(|()| json.scalar());
                text.map_or(Text::Unknown(Gap::Malformed), Text::new)
            }
            Some(Value::Link(link)) => {
                let text = self.remembered(link);
                self.spend(text.length() / 8);
                text
            }
            Some(Value::Broken) | None => Text::Unknown(Gap::Malformed),
        }
    }

    /// The value of the first of these inputs that the node has, if it is known.
    pub fn known(&self, node: Node<'a>, names: &[&str]) -> Option<Cow<'a, str>> {
        self.text(node.first(names)?).known()
    }

    fn remembered(&self, link: Link) -> Text<'a> {
        if let Some((text, origin)) = self.computed.borrow().get(&link) {
            self.found_in.set(origin.or(self.found_in.get()));
            return text.clone();
        }
        // A circle finds this entry and ends.
        self.computed.borrow_mut().insert(link, (Text::Unknown(Gap::Malformed), None));
        let outer = self.found_in.take();
        let text = self.nested(|| self.compute(link)).unwrap_or(Text::Unknown(Gap::TooDeep));
        self.computed.borrow_mut().insert(link, (text.clone(), self.found_in.get()));
        self.found_in.set(self.found_in.get().or(outer));
        text
    }

    fn compute(&self, Link { node, slot }: Link) -> Text<'a> {
        let node = self.graph.node(node);
        let text = match node.rule() {
            Rule::Manager => Some(self.manager_text(node, slot)),
            Rule::Number(formula, casts) => casts.get(slot).and_then(|cast| self.calculate(node, formula, *cast)),
            Rule::Repeats(names) => names
                .get(slot)
                .filter(|name| **name != OWN)
                .and_then(|name| node.get(name))
                .map(|value| self.text(value)),
            Rule::General | Rule::Styles(_) if node.is_incomplete() => Some(Text::Unknown(Gap::Unnamed(node.class()))),
            Rule::String(operation) if slot == 0 || operation == Operation::WithTriggerWords => {
                self.operate(node, operation)
            }
            Rule::Wildcards => {
                let source = node.first(&["populated_text", "text", "prompt", "string", "wildcard_text"]);
                source.map(|source| self.string(source).expanded())
            }
            Rule::Styles(names) => names.get(slot).map(|name| self.styled(node, name)),
            Rule::General if slot == 0 && mentions(node.class(), &["concat", "join", "combine", "merge"]) => {
                self.operate(node, Operation::JoinSomehow)
            }
            Rule::General if slot == 0 && mentions(node.class(), &["replace"]) => {
                self.operate(node, Operation::ReplaceSomehow)
            }
            Rule::General => self.constant(node, slot).or_else(|| self.held_text(node, slot)),
            Rule::Relay => self.constant(node, slot),
            _ => None,
        };
        text.unwrap_or(Text::Unknown(Gap::MadeBy(node.class())))
    }

    /// The text that goes into a style node, which is only a template if a style is chosen.
    fn styled(&self, node: Node<'a>, name: &str) -> Text<'a> {
        let is_plain = match node.first(&["select_styles", "style"]) {
            Some(Value::Literal(styles)) => matches!(styles.raw(), "" | "[]" | "base"),
            other => other.is_none(),
        };
        let text = node.get(name).map_or(Text::new(""), |text| self.string(text));
        if is_plain { text } else { text.uncertain() }
    }
}
