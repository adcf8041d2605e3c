//! Finds what Claude Code would drop from a skill's frontmatter without saying so.

use super::{Block, Entry, is_delimiter, is_unclosed, lines, parse_yaml};
use crate::skill::lines::with_line_feeds;
use crate::text::{excerpt, redact};

/// A longer stray line is cut in its message.
const SHOWN_CHARS: usize = 30;

/// The client cuts a listed description after this many characters.
const MAX_DESCRIPTION_CHARS: usize = 1536;

/// Displays as what the client does; [`Fault::fix`] says what to do about it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("the frontmatter is ignored, because it does not start on the first line")]
    NotFirst,
    #[error("the frontmatter is ignored, because it is never closed")]
    Unclosed,
    #[error("the frontmatter is ignored, because its lines end in CR alone")]
    CrEndings,
    #[error("the frontmatter is ignored, because the file is not UTF-8 text")]
    NotText,
    #[error("every key is ignored, because `{key}` is not valid YAML")]
    InvalidYaml { key: String },
    #[error("every key is ignored, because `{line}` is not of the form `key: value`")]
    StrayLine { line: String },
    #[error("the frontmatter ends early, at the `---` inside `{key}`")]
    DashesInValue { key: String },
    #[error("the description is cut short at ` #`, which starts a comment")]
    CutByComment,
    #[error("the description is cut after {MAX_DESCRIPTION_CHARS} characters")]
    DescriptionTooLong,
}

impl Fault {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::NotFirst => "remove the blank lines before the opening `---`",
            Self::Unclosed => "add a line `---` after the last key",
            Self::CrEndings => "save the file with LF or CRLF line endings",
            Self::NotText => "save the file as UTF-8",
            Self::InvalidYaml { .. } => "put the value in double quotes, or under `>-`, indented",
            Self::StrayLine { .. } => "put a plain space after its colon, or indent the line",
            Self::DashesInValue { .. } => "write the value without three dashes in a row",
            Self::CutByComment => "put the description in double quotes",
            Self::DescriptionTooLong => "shorten the description",
        }
    }
}

/// The faults of a skill file. Having no frontmatter is not one.
pub fn faults(bytes: &[u8]) -> Vec<Fault> {
    let Some(block) = Block::find(bytes) else { return missing_block(bytes).into_iter().collect() };
    let yaml = &bytes[block.opening.next()..block.closing.start];
    let is_valid = parse_yaml(yaml).is_some();
    block.entries.iter().filter_map(|entry| entry_fault(entry, bytes, is_valid)).collect()
}

fn missing_block(bytes: &[u8]) -> Option<Fault> {
    if bytes.contains(&0) {
        return Some(Fault::NotText);
    }
    if Block::find(&with_line_feeds(bytes)).is_some() {
        return Some(Fault::CrEndings);
    }
    if is_unclosed(bytes) {
        return Some(Fault::Unclosed);
    }
    let first = lines(bytes).find(|line| !line.is_blank()).filter(is_delimiter)?;
    Block::find(&bytes[first.start..])
        .filter(|block| !block.entries.is_empty())
        .map(|_| Fault::NotFirst)
}

fn entry_fault(entry: &Entry, bytes: &[u8], block_is_valid: bool) -> Option<Fault> {
    let raw = entry.raw(bytes);
    let is_stray = entry.key.is_empty();
    let key = if is_stray { excerpt(&redact(&raw), SHOWN_CHARS) } else { entry.key.to_owned() };
    if raw.contains("---") {
        return Some(Fault::DashesInValue { key });
    }
    if is_stray {
        let is_valid =
            block_is_valid || parse_yaml(raw.as_bytes()).is_some_and(|it| it.is_mapping());
        return (!is_valid).then_some(Fault::StrayLine { line: key });
    }
    // The client tries again with one-line values quoted, so only a longer one is beyond repair.
    if !block_is_valid && raw.contains('\n') && entry.parse(bytes).is_none() {
        return Some(Fault::InvalidYaml { key });
    }
    let description = entry.scalar(bytes).filter(|_| key == "description")?;
    let is_plain = !raw.trim_start().starts_with(['"', '\'', '|', '>']);
    if block_is_valid && is_plain && raw.contains(" #") {
        return Some(Fault::CutByComment);
    }
    (description.chars().count() > MAX_DESCRIPTION_CHARS).then_some(Fault::DescriptionTooLong)
}
