//! JSON as Python writes it: with bare `NaN` and `Infinity`, and integers of any size.
//!
//! Parsing only records where each value lies. Strings and numbers are converted when asked for,
//! and most never are.

use std::borrow::Cow;
use std::ffi::CString;

const MAX_DEPTH: usize = 128;
/// Keeps the index of a document no larger than the largest document.
const MAX_VALUES: usize = 4 << 20;

/// A parsed text.
pub struct Document<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

/// One value in a [`Document`].
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    index: u32,
}

/// Why a text could not be parsed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It breaks the grammar.
    #[error("it is not valid JSON at byte {0}")]
    Syntax(usize),
    /// It is nested too deeply.
    #[error("it is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// It has too many values.
    #[error("it holds more than {MAX_VALUES} values")]
    TooLarge,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Object,
    Array,
    String,
    EscapedString,
    /// A number, `true`, `false` or `null`.
    Bare,
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    /// The index of the first token after this value and all that it contains.
    next: u32,
}

impl<'a> Document<'a> {
    /// Parses the value at the start of `text`, which must be shorter than 4 GiB.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let tokens = Vec::with_capacity((text.len() / 6).min(4096));
        let mut parser = Parser { bytes: text.as_bytes(), tokens };
        parser.value(0, 0)?;
        Ok(Self { text, tokens: parser.tokens })
    }

    /// The text as standard JSON, with null for each number that only Python can write.
    pub fn standard(&self) -> String {
        let (mut standard, mut copied) = (String::with_capacity(self.text.len()), 0);
        for token in self.tokens.iter().filter(|token| token.kind == Kind::Bare) {
            let (start, end) = (token.start as usize, token.end as usize);
            if matches!(&self.text[start..end], "NaN" | "Infinity" | "-Infinity") {
                standard.extend([&self.text[copied..start], "null"]);
                copied = end;
            }
        }
        standard + &self.text[copied..]
    }

    /// The outermost value.
    pub fn root(&self) -> Json<'_> {
        Json { document: self, index: 0 }
    }
}

impl<'a> Json<'a> {
    /// The value as it is spelt. For a string, that is what stands between its quotes.
    #[inline]
    pub fn raw(self) -> &'a str {
        let token = self.token();
        &self.document.text[token.start as usize..token.end as usize]
    }

    /// Whether it is a string.
    #[inline]
    pub fn is_string(self) -> bool {
        matches!(self.token().kind, Kind::String | Kind::EscapedString)
    }

    /// Whether it is `null`.
    pub fn is_null(self) -> bool {
        self.token().kind == Kind::Bare && self.raw() == "null"
    }

    /// The text of a string.
    pub fn string(self) -> Option<Cow<'a, str>> {
        let Token { kind, start, end, .. } = self.token();
        match kind {
            Kind::String => Some(self.raw().into()),
            Kind::EscapedString => {
                let quoted = &self.document.text[start as usize - 1..=end as usize];
                // Python writes half of a cut emoji as an escape that only bytes can hold.
                let as_bytes =
                    |_| serde_json::from_str::<CString>(quoted).map(|text| text.to_string_lossy().into_owned());
                serde_json::from_str(quoted).or_else(as_bytes).ok().map(Cow::Owned)
            }
            _ => None,
        }
    }

    /// The text of a string, or the spelling of a number or boolean.
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        match self.token().kind {
            Kind::Bare if !self.is_null() => Some(self.raw().into()),
            _ => self.string(),
        }
    }

    /// The elements of an array; none for any other value.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(Kind::Array)
    }

    /// The members of an object, their keys as spelt; none for any other value.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    /// The member of an object whose key is spelt this way.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(name, _)| name.raw() == key).map(|(_, value)| value)
    }

    #[inline]
    fn children(self, kind: Kind) -> impl Iterator<Item = Self> {
        let token = self.token();
        let end = if token.kind == kind { token.next } else { 0 };
        let mut index = self.index + 1;
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = child.token().next;
            Some(child)
        })
    }

    #[inline]
    fn token(self) -> Token {
        self.document.tokens[self.index as usize]
    }
}

/// Each method takes the offset to start at and returns the offset after what it read.
struct Parser<'a> {
    bytes: &'a [u8],
    tokens: Vec<Token>,
}

impl Parser<'_> {
    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Result<usize, Error> {
        match self.next_byte(at) {
            (at, b'"') => self.string(at),
            (at, b'{') => self.collection(at, depth, Kind::Object, b'}'),
            (at, b'[') => self.collection(at, depth, Kind::Array, b']'),
            (at, _) => self.bare(at),
        }
    }

    fn collection(&mut self, start: usize, depth: usize, kind: Kind, closer: u8) -> Result<usize, Error> {
        if depth == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let index = self.tokens.len();
        self.push(kind, start, start);
        let (mut at, mut byte) = self.next_byte(start + 1);
        while byte != closer {
            if self.tokens.len() > MAX_VALUES {
                return Err(Error::TooLarge);
            }
            if kind == Kind::Object {
                at = self.string(self.expect(at, b'"')?)?;
                at = self.expect(at, b':')? + 1;
            }
            at = self.value(at, depth + 1)?;
            (at, byte) = self.next_byte(at);
            match byte {
                b',' => at += 1,
                _ if byte == closer => {}
                _ => return Err(Error::Syntax(at)),
            }
        }
        self.tokens[index].end = at as u32 + 1;
        self.tokens[index].next = self.tokens.len() as u32;
        Ok(at + 1)
    }

    #[inline(always)]
    fn string(&mut self, quote: usize) -> Result<usize, Error> {
        let (mut at, mut kind) = (quote + 1, Kind::String);
        loop {
            at = skip_plain_text(self.bytes, at);
            match self.bytes.get(at) {
                Some(b'"') => break,
                Some(b'\\') => (at, kind) = (at + 2, Kind::EscapedString),
                Some(_) => at += 1,
                None => return Err(Error::Syntax(self.bytes.len())),
            }
        }
        self.push(kind, quote + 1, at);
        Ok(at + 1)
    }

    fn bare(&mut self, start: usize) -> Result<usize, Error> {
        let rest = &self.bytes[start..];
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        let word = &rest[..rest.iter().take_while(is_part).count()];
        match word {
            [b'0'..=b'9' | b'-', ..] | b"true" | b"false" | b"null" | b"NaN" | b"Infinity" => {
                self.push(Kind::Bare, start, start + word.len());
                Ok(start + word.len())
            }
            _ => Err(Error::Syntax(start)),
        }
    }

    #[inline(always)]
    fn expect(&self, at: usize, wanted: u8) -> Result<usize, Error> {
        let (at, byte) = self.next_byte(at);
        if byte == wanted { Ok(at) } else { Err(Error::Syntax(at)) }
    }

    /// The next byte that is not white space, with its offset; 0 at the end.
    #[inline(always)]
    fn next_byte(&self, mut at: usize) -> (usize, u8) {
        loop {
            match self.bytes.get(at) {
                Some(&byte) if byte > b' ' || !byte.is_ascii_whitespace() => return (at, byte),
                Some(_) => at += 1,
                None => return (at, 0),
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize) {
        let next = self.tokens.len() as u32 + 1;
        self.tokens.push(Token { kind, start: start as u32, end: end as u32, next });
    }
}

/// Advances to the next quote or backslash, or to the last few bytes.
///
/// It tests eight bytes at a time in a register: most strings end before `memchr` would pay off.
#[inline(always)]
fn skip_plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*word);
        let equal_to = |byte: u8| {
            let difference = word ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let hits = equal_to(b'"') | equal_to(b'\\');
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at
}
