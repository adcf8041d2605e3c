//! Walks JSON text without building values, so that a caller can stop as soon as it has what it needs.
//!
//! It finds where values begin and end and checks nothing else. On malformed text it returns `None` or less, and never
//! panics. It does not recurse, so nesting has no limit.

use std::borrow::Cow;

use memchr::memchr;
use serde::Deserializer;

use super::search::string_length;

/// The text of one JSON value. The default stands for a value that is absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a [u8]);

impl<'a> Json<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    pub fn is_string(self) -> bool {
        self.0.first() == Some(&b'"')
    }

    /// A string as it is spelled between its quotes, for comparing with names that need no escapes.
    pub fn name(self) -> &'a [u8] {
        match self.0 {
            [b'"', inner @ .., b'"'] => inner,
            _ => b"",
        }
    }

    /// A string's text, with U+FFFD for broken characters. Any other value gives the empty string.
    pub fn text(self) -> Cow<'a, str> {
        let inner = self.name();
        if memchr(b'\\', inner).is_none() {
            return lossy(inner);
        }
        // Read as bytes, a string may hold half of a surrogate pair, which the client writes when it cuts an emoji.
        serde_json::Deserializer::from_slice(self.0)
            .deserialize_bytes(LossyText)
            .unwrap_or_default()
            .into()
    }

    /// A string's text, unless it is empty.
    pub fn some_text(self) -> Option<String> {
        Some(self.text().into_owned()).filter(|text| !text.is_empty())
    }

    pub fn get(self, key: &str) -> Self {
        self.fields()
            .find(|(name, _)| name.name() == key.as_bytes())
            .map(|(_, value)| value)
            .unwrap_or_default()
    }

    /// An object's keys and values. Any other value has none.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        let mut cursor = Cursor::new(self.0);
        let is_object = cursor.enter(b'{');
        std::iter::from_fn(move || if is_object { cursor.field() } else { None })
    }

    /// An array's items. Any other value has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut cursor = Cursor::new(self.0);
        let is_array = cursor.enter(b'[');
        std::iter::from_fn(
            move || if is_array && cursor.has_item() { cursor.value() } else { None },
        )
    }
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times as fast as the lossy one.
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

struct LossyText;

impl serde::de::Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(lossy(bytes).into_owned())
    }
}

/// A position in JSON text that only moves forward.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// Steps over `bracket` if it comes next.
    pub fn enter(&mut self, bracket: u8) -> bool {
        let found = self.peek() == Some(bracket);
        self.at += usize::from(found);
        found
    }

    /// Moves to the value of the object's next field and returns the key, or leaves the object at its end.
    #[inline(always)]
    pub fn key(&mut self) -> Option<Json<'a>> {
        if let [b',', b'"', ..] = self.rest() {
            self.at += 1;
        } else {
            self.enter(b',');
            if self.peek()? != b'"' {
                self.enter(b'}');
                return None;
            }
        }
        let key = self.take(string_length(self.rest())?);
        self.enter(b':').then_some(key)
    }

    /// Steps over the object's next field and returns its key and value.
    #[inline(always)]
    pub fn field(&mut self) -> Option<(Json<'a>, Json<'a>)> {
        Some((self.key()?, self.value()?))
    }

    /// Steps over the text of some whole `fields`, if exactly they and then another come next.
    pub fn skip_fields(&mut self, fields: &[u8]) {
        if let Some([b',', ..]) = self.rest().strip_prefix(fields) {
            self.at += fields.len();
        }
    }

    /// Moves to the array's next item, or leaves the array at its end.
    pub fn has_item(&mut self) -> bool {
        self.enter(b',');
        !self.enter(b']')
    }

    /// Steps over the next value and returns it.
    #[inline(always)]
    pub fn value(&mut self) -> Option<Json<'a>> {
        let first = self.peek()?;
        let rest = self.rest();
        let length = match first {
            b'"' => string_length(rest)?,
            b'{' | b'[' => container_length(rest)?,
            _ => rest
                .iter()
                .position(|&byte| matches!(byte, b',' | b'}' | b']' | ..=b' '))
                .filter(|&end| end > 0)?,
        };
        Some(self.take(length))
    }

    /// The text from the cursor to the end.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn take(&mut self, length: usize) -> Json<'a> {
        let value = Json(&self.rest()[..length]);
        self.at += length;
        value
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.bytes.get(self.at)?;
            if byte > b' ' {
                return Some(byte);
            }
            self.at += 1;
        }
    }
}

fn container_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match bytes.get(at)? {
            b'"' => at += string_length(&bytes[at..])? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
