//! Reads a skill's frontmatter however it is written, and changes one key at a time.
//!
//! Much real frontmatter is not valid YAML, so each top-level key is read by itself, and one that
//! does not parse is taken as plain text. Nothing is ever serialized back.

mod faults;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use serde_yaml::Value;

use super::lines::{Line, lines, splice};
pub use faults::{Fault, faults};

/// A block that has not closed after this many bytes counts as never closed.
pub const MAX_FRONTMATTER_BYTES: usize = 32 << 10;

/// YAML with more opening brackets counts as invalid: nesting them takes the parser quadratic time.
pub const MAX_BRACKETS: usize = 500;

/// The top-level keys of a skill file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frontmatter {
    values: Vec<(String, Option<String>)>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the file has no frontmatter")]
pub struct NoFrontmatter;

/// Reads what can be read. A file without frontmatter has no keys.
pub fn read(bytes: &[u8]) -> Frontmatter {
    let entries = Block::find(bytes).map(|block| block.entries).unwrap_or_default();
    let values = entries.iter().map(|entry| (entry.key.to_owned(), entry.scalar(bytes)));
    Frontmatter { values: values.collect() }
}

impl Frontmatter {
    /// The value as trimmed text, unless it is empty, a list or a map. The last of a key counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.iter().rfind(|(name, _)| name == key)?.1.as_deref()
    }

    /// Whether the key is switched on.
    pub fn is_true(&self, key: &str) -> bool {
        let is_on = |value: &str| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase());
        self.get(key).is_some_and(is_on)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(key, _)| key.as_str())
    }
}

/// Everything after the frontmatter.
pub fn body(bytes: &[u8]) -> &[u8] {
    let first_line = || lines(bytes).next().map_or(bytes.len(), |line| line.start);
    &bytes[Block::find(bytes).map_or_else(first_line, |block| block.closing.next())..]
}

/// Sets a top-level key to `word`, such as `stale` or `true`, and changes no other byte.
///
/// Quotes and a comment around the old value stay. A new key goes last.
pub fn set(bytes: &[u8], key: &str, word: &str) -> Result<Vec<u8>, NoFrontmatter> {
    let block = Block::find(bytes).ok_or(NoFrontmatter)?;
    let Some(entry) = block.entries.iter().rfind(|entry| entry.key == key) else {
        let at = block.closing.start;
        return Ok(splice(bytes, at..at, &format!("{key}: {word}{}", block.opening.ending)));
    };
    // What looks like the old word may be YAML's own syntax, so the result is read back.
    let in_place = entry.word(bytes).map(|old| splice(bytes, old, word));
    let is_right =
        |keys: Frontmatter| keys.get(key) == Some(word) && keys.values.len() == block.entries.len();
    Ok(in_place
        .filter(|changed| is_right(read(changed)))
        .unwrap_or_else(|| splice(bytes, entry.value.clone(), &format!(" {word}"))))
}

/// Removes a top-level key with its value, and changes no other byte.
pub fn remove(bytes: &[u8], key: &str) -> Vec<u8> {
    let entries = Block::find(bytes).map(|block| block.entries).unwrap_or_default();
    let mut bytes = bytes.to_vec();
    for entry in entries.iter().rev().filter(|entry| entry.key == key) {
        bytes.drain(entry.lines.clone());
    }
    bytes
}

/// `text` as a quoted YAML value that Claude Code reads back whole.
pub fn quote(text: &str) -> String {
    // JSON's strings are YAML's too. The client ends the frontmatter at any three dashes, and
    // YAML takes the two non-characters only as escapes.
    serde_json::Value::from(text)
        .to_string()
        .replace("---", r"-\x2d-")
        .replace("---", r"-\x2d-")
        .replace('\u{fffe}', r"\ufffe")
        .replace('\u{ffff}', r"\uffff")
}

/// Whether the file opens a frontmatter block and never closes it.
pub(super) fn is_unclosed(bytes: &[u8]) -> bool {
    lines(bytes).next().is_some_and(|line| is_delimiter(&line)) && Block::find(bytes).is_none()
}

fn parse_yaml(yaml: &[u8]) -> Option<Value> {
    let brackets = memchr::memchr2_iter(b'[', b'{', yaml).count();
    (brackets <= MAX_BRACKETS).then(|| serde_yaml::from_slice(yaml).ok())?
}

fn is_delimiter(line: &Line) -> bool {
    line.text.trim_ascii_end() == b"---"
}

struct Block<'a> {
    opening: Line<'a>,
    entries: Vec<Entry<'a>>,
    closing: Line<'a>,
}

impl<'a> Block<'a> {
    fn find(bytes: &'a [u8]) -> Option<Self> {
        let mut lines = lines(bytes).take_while(|line| line.end() <= MAX_FRONTMATTER_BYTES);
        let opening = lines.next().filter(is_delimiter)?;
        let mut entries: Vec<Entry> = Vec::new();
        for line in lines {
            if is_delimiter(&line) {
                return Some(Self { opening, entries, closing: line });
            }
            if let Some(entry) = Entry::starting(&line) {
                entries.push(entry);
            } else if let Some(entry) = entries.last_mut()
                && !line.is_blank()
                && !line.text.starts_with(b"#")
            {
                if !line.text[0].is_ascii_whitespace() && entry.is_one_word(bytes) {
                    entries.push(Entry::stray(&line));
                    continue;
                }
                entry.value.end = line.end();
                entry.lines.end = line.next();
            }
        }
        None
    }
}

/// A top-level key and the lines that belong to it.
struct Entry<'a> {
    /// Empty for a stray line.
    key: &'a str,
    /// From just after the colon.
    value: Range<usize>,
    lines: Range<usize>,
}

impl<'a> Entry<'a> {
    fn starting(line: &Line<'a>) -> Option<Self> {
        let colon = memchr::memchr(b':', line.text)?;
        let key = str::from_utf8(&line.text[..colon]).ok()?.trim_end().trim_matches(['"', '\'']);
        let is_key = key.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
            && line.text.get(colon + 1).is_none_or(u8::is_ascii_whitespace);
        let value = line.start + colon + 1..line.end();
        is_key.then(|| Self { key, value, lines: line.start..line.next() })
    }

    /// An unindented line with no key that we know how to read, such as `last checked: May`. After
    /// a value that is complete, it must not be replaced or removed along with that value.
    fn stray(line: &Line) -> Self {
        Self { key: "", value: line.start..line.end(), lines: line.start..line.next() }
    }

    /// Whether the value so far is one plain word, perhaps in quotes or with a comment.
    fn is_one_word(&self, bytes: &[u8]) -> bool {
        let raw = self.raw(bytes);
        let value = raw.split(" #").next().unwrap_or_default().trim();
        let unquote = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        let word = unquote('"').or(unquote('\'')).unwrap_or(value);
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    }

    fn raw<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        String::from_utf8_lossy(&bytes[self.value.clone()])
    }

    fn parse(&self, bytes: &[u8]) -> Option<Value> {
        let yaml = format!("key:{}", self.raw(bytes).replace("\n\t", "\n  "));
        parse_yaml(yaml.as_bytes()).map(|mapping| mapping["key"].clone())
    }

    fn scalar(&self, bytes: &[u8]) -> Option<String> {
        let raw = self.raw(bytes);
        // Most values are one line that means what it says, and a parser is slow to start.
        let line = raw.trim();
        if line.starts_with(char::is_alphanumeric) && !raw.contains(['\n', '#']) && line != "null" {
            return Some(line.to_owned());
        }
        let text = match self.parse(bytes) {
            Some(Value::String(text)) => text,
            // As written, or version 1.10 would read 1.1.
            Some(Value::Number(_) | Value::Bool(_)) => raw.split(" #").next()?.to_owned(),
            Some(_) => return None,
            None => raw.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The place of a value that is one word, apart from its quotes and comment.
    fn word(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let word = self.scalar(bytes).filter(|word| !word.contains(char::is_whitespace))?;
        let raw = str::from_utf8(&bytes[self.value.clone()]).ok()?;
        let unquoted = raw.trim_start().trim_start_matches(['"', '\'']);
        let start = self.value.end - unquoted.len();
        unquoted.starts_with(&word).then(|| start..start + word.len())
    }
}
