//! Walks JSON text without building values, so that a caller can stop as soon as it has what it needs.
//!
//! It finds where values begin and end and checks nothing else. On malformed text it returns `None` or less, and never
//! panics. It does not recurse, so nesting has no limit.

use std::borrow::Cow;

use super::escapes;
use super::search::string_length;

/// Most keys, and most other strings, are shorter than this. A longer one only takes more time.
const KEY_BYTES: usize = 16;
const VALUE_BYTES: usize = 48;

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
        self.head(usize::MAX)
    }

    /// At most `bytes` from the start of [`Self::text`], cut between characters. The rest is not read.
    pub fn head(self, bytes: usize) -> Cow<'a, str> {
        escapes::decode(self.name(), bytes)
    }

    /// A string's text, unless it is empty.
    pub fn some_text(self) -> Option<String> {
        Some(self.text().into_owned()).filter(|text| !text.is_empty())
    }

    pub fn get(self, key: &str) -> Self {
        self.fields()
            .find(|(name, _)| *name == key.as_bytes())
            .map(|(_, value)| value)
            .unwrap_or_default()
    }

    /// An object's keys and values. Any other value has none.
    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], Self)> {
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

/// A position in JSON text that only moves forward.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Steps over `bracket` if it comes next.
    #[inline(always)]
    pub fn enter(&mut self, bracket: u8) -> bool {
        let found = self.peek() == Some(bracket);
        if found {
            self.0 = &self.0[1..];
        }
        found
    }

    /// Moves to the value of the object's next field and returns the key's [name](Json::name), or
    /// leaves the object at its end.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a [u8]> {
        self.enter(b',');
        if self.peek()? != b'"' {
            self.enter(b'}');
            return None;
        }
        let length = string_length::<KEY_BYTES>(self.0)?;
        let key = &self.take(length).0[1..length - 1];
        self.enter(b':').then_some(key)
    }

    /// Steps over the object's next field and returns its key and value.
    #[inline(always)]
    pub fn field(&mut self) -> Option<(&'a [u8], Json<'a>)> {
        Some((self.key()?, self.value()?))
    }

    /// Steps over `text` if exactly that comes next. It is far cheaper than reading it.
    #[inline(always)]
    pub fn skip(&mut self, text: &[u8]) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    /// Moves to the array's next item, or leaves the array at its end.
    #[inline(always)]
    pub fn has_item(&mut self) -> bool {
        self.enter(b',');
        !self.enter(b']')
    }

    /// Steps over the next value and returns it.
    #[inline(always)]
    pub fn value(&mut self) -> Option<Json<'a>> {
        let length = match self.peek()? {
            b'"' => string_length::<VALUE_BYTES>(self.0)?,
            b'{' | b'[' => container_length(self.0)?,
            _ => (self.0.iter())
                .position(|&byte| matches!(byte, b',' | b'}' | b']' | ..=b' '))
                .filter(|&end| end > 0)?,
        };
        Some(self.take(length))
    }

    /// The text from the cursor to the end.
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> Json<'a> {
        let (value, rest) = self.0.split_at(length);
        self.0 = rest;
        Json(value)
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        while let [..=b' ', rest @ ..] = self.0 {
            std::hint::cold_path();
            self.0 = rest;
        }
        self.0.first().copied()
    }
}

fn container_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match bytes.get(at)? {
            b'"' => at += string_length::<VALUE_BYTES>(&bytes[at..])? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
