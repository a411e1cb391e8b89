//! What a send would change, and whether that still holds.

use promptarium_media::metadata::MAX_PROMPT_BYTES;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::destinations::{Destination, Sending, Wiring};
use super::protocol::{Editor, Role, Write};
use super::{Error, Result};

/// What to send, and where.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = SendWish)]
pub struct Wish {
    /// The id of one of the canvas's destinations.
    pub destination: String,
    /// Left out, the positive stays. An empty string clears it.
    #[serde(default, deserialize_with = "known_text")]
    #[schema(nullable = false)]
    pub positive: Option<String>,
    /// Likewise.
    #[serde(default, deserialize_with = "known_text")]
    #[schema(nullable = false)]
    pub negative: Option<String>,
    /// Leaves out a start or an end of the text that the node would add again.
    #[serde(default)]
    pub trim: bool,
}

/// Null is how an unknown text is written everywhere else, so it must not pass for "leave as it is".
fn known_text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<String>, D::Error> {
    let text = Option::deserialize(deserializer)?;
    text.map(Some).ok_or_else(|| serde::de::Error::custom("an unknown text cannot be sent; leave that role out"))
}

/// One role's text, before and after.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = SendChange)]
pub struct Change {
    /// The role that is sent.
    pub role: Role,
    /// The node as it is now.
    pub before: Editor,
    /// What each of its fields will hold.
    pub after: String,
    /// The text as it was given already has the node's prepend or append.
    pub repeats: bool,
}

#[derive(Debug)]
pub(super) struct Plan {
    destination: String,
    wiring: Wiring,
    pub changes: Vec<Change>,
}

impl Plan {
    pub fn new(wish: &Wish, destinations: &[Destination]) -> Result<Self> {
        let (sending, noun) = match (&wish.positive, &wish.negative) {
            (Some(_), Some(_)) => (Sending::Pair, "a pair"),
            (Some(_), None) => (Sending::Positive, "a positive alone"),
            (None, Some(_)) => (Sending::Negative, "a negative alone"),
            (None, None) => return Err(Error::Invalid("Give a `positive`, a `negative` or both.")),
        };
        let destination = destinations.iter().find(|destination| destination.id == wish.destination);
        let destination = destination.ok_or_else(|| Error::Changed("That node is no longer on the canvas.".into()))?;
        if !destination.takes.contains(&sending) {
            return Err(Error::Refused(format!("{} does not take {noun}.", destination.label)));
        }
        let texts = [(Role::Positive, &wish.positive), (Role::Negative, &wish.negative)].into_iter();
        let changes = texts.filter_map(|(role, text)| {
            Some(Change::new(role, editor_for(destination, role)?, text.as_deref()?, wish.trim))
        });
        Ok(Self {
            destination: destination.id.clone(),
            wiring: destination.wiring,
            changes: changes.collect::<Result<_>>()?,
        })
    }

    /// Refuses unless every role would still go to the same fields, holding the same text.
    pub fn recheck(&self, destinations: &[Destination]) -> Result<()> {
        let destination = destinations.iter().find(|destination| destination.id == self.destination);
        let destination = destination.filter(|destination| destination.wiring == self.wiring);
        for Change { role, before, .. } in &self.changes {
            let what = match destination.and_then(|destination| editor_for(destination, *role)) {
                Some(now) if now == before => continue,
                Some(now) if now.wired_field().is_some() => "has been wired",
                Some(_) => "has been edited",
                None => "has been removed or rewired",
            };
            return Err(Error::Changed(format!("{} {what} since the preview. Nothing was sent.", before.label())));
        }
        Ok(())
    }

    /// Each field to write, with its role.
    pub fn writes(&self) -> impl Iterator<Item = (Role, Write)> {
        self.changes.iter().flat_map(|Change { role, before, after, .. }| {
            before.fields.iter().map(|field| {
                let (node, class, name) = (before.node.clone(), before.class.clone(), field.name.clone());
                (*role, Write { node, class, name, before: field.value.clone(), after: after.clone() })
            })
        })
    }
}

impl Change {
    fn new(role: Role, editor: &Editor, text: &str, trim: bool) -> Result<Self> {
        if text.len() > MAX_PROMPT_BYTES {
            return Err(Error::OverLimit("A prompt may be at most 256 KiB."));
        }
        if let Some(field) = editor.wired_field() {
            let (name, label) = (&field.name, editor.label());
            return Err(Error::Refused(format!("`{name}` of {label} is wired, so text put there would be ignored.")));
        }
        // A browser's text box does the same, and the value must read back as it was written.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let own = without_additions(&text, editor);
        let after = if trim { own } else { &text }.to_owned();
        Ok(Self { role, before: editor.clone(), after, repeats: own != text })
    }
}

fn editor_for(destination: &Destination, role: Role) -> Option<&Editor> {
    match role {
        Role::Positive => destination.positive.as_ref(),
        Role::Negative => destination.negative.as_ref(),
    }
}

/// Undoes a manager node's joining: the trimmed prepend, the text and the trimmed append, a space apart.
fn without_additions<'a>(mut text: &'a str, editor: &Editor) -> &'a str {
    let [prepend, append] = [&editor.prepend, &editor.append]
        .map(|addition| addition.as_deref().map(str::trim).filter(|addition| !addition.is_empty()));
    if let Some(rest) = prepend.and_then(|prepend| text.strip_prefix(prepend)) {
        text = if rest.is_empty() { rest } else { rest.strip_prefix(' ').unwrap_or(text) };
    }
    if let Some(rest) = append.and_then(|append| text.strip_suffix(append)) {
        text = if rest.is_empty() { rest } else { rest.strip_suffix(' ').unwrap_or(text) };
    }
    text
}
