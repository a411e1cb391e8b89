//! The line of `Key: value` pairs that ends A1111 text.

use std::borrow::Cow;

use crate::metadata::comfy::finite;
use crate::metadata::generators::fields::Field;

/// Later pairs are ignored. Extensions add a few hundred at most.
const MAX_PAIRS: usize = 2000;

#[derive(Default)]
pub struct Settings<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Settings<'a> {
    /// The pairs of a line that starts with one.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (mut rest, mut pairs, mut is_balanced) = (line, Vec::new(), true);
        while pairs.len() < MAX_PAIRS
            && let Some(at) = rest.find([':', ','])
        {
            let (key, after) = (rest[..at].trim(), rest[at + 1..].trim_start());
            let is_pair = rest[at..].starts_with(':');
            if pairs.is_empty() && (!is_pair || key.eq_ignore_ascii_case("Negative prompt")) {
                return None;
            }
            rest = after;
            if is_pair {
                // After one quote or bracket that never closes, no other is followed to the end.
                let enclosed = is_balanced.then(|| enclosed_length(after)).flatten();
                is_balanced = enclosed.is_some();
                let start = enclosed.unwrap_or(0);
                let end = after[start..].find(',').map_or(after.len(), |comma| start + comma);
                pairs.push((key, after[..end].trim_end()));
                rest = after.get(end + 1..).unwrap_or_default();
            }
        }
        (!pairs.is_empty()).then_some(Self(pairs))
    }

    /// How many of the main settings it has with values that no prompt would give them.
    pub fn numbers(&self) -> usize {
        let is_size = |size: &str| size.split_once('x').and_then(|(width, height)| finite(width).and(finite(height)));
        let numbers = ["Steps", "Seed", "CFG scale"].into_iter().filter_map(|key| finite(&self.get(key)?));
        numbers.chain(self.get("Size").and_then(|size| is_size(&size))).count()
    }

    /// Whether it cannot be anything but a generator's settings.
    pub fn is_certain(&self) -> bool {
        let named = ["Sampler", "Model", "Model hash"].into_iter().filter(|key| self.has(key)).count();
        self.numbers() + named.min(2) >= 3
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys().any(|found| found.eq_ignore_ascii_case(key))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|(key, _)| *key)
    }

    /// The value of a whole key in any case, without its quotes, unless it is empty.
    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        self.even_empty(key).filter(|value| !value.is_empty())
    }

    pub fn even_empty(&self, key: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self.0.iter().find(|(found, _)| found.eq_ignore_ascii_case(key))?;
        let Some(inner) = value.strip_prefix('"').and_then(|value| value.strip_suffix('"')) else {
            return Some((*value).into());
        };
        // Early versions added quotes and escaped nothing.
        Some(serde_json::from_str(value).map_or(inner.into(), Cow::Owned))
    }

    /// The first of these keys that has a value of its own.
    pub fn field(&self, keys: &[&str]) -> Field {
        keys.iter().filter_map(|key| self.get(key)).find(|value| !value.starts_with("Use same ")).into()
    }
}

/// The length of the string, object or array that a value starts with; `None` if it never closes.
fn enclosed_length(value: &str) -> Option<usize> {
    if !value.starts_with(['"', '{', '[']) {
        return Some(0);
    }
    let (mut depth, mut is_quoted, mut bytes) = (0_usize, false, value.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (byte, is_quoted) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => is_quoted = !is_quoted,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth -= 1,
            _ => {}
        }
        if depth == 0 && !is_quoted {
            return Some(at + 1);
        }
    }
    None
}
