//! Adds lessons to, and removes them from, the one section of a skill that is ours.
//!
//! ```text
//! <!-- skilllog:begin -->
//! ## Lessons learned
//!
//! - [ ] Run the migrations first. <!-- skilllog:5d41402a -->
//! <!-- skilllog:end -->
//! ```
//!
//! Every other byte stays as it is, and removing what was added restores the file.

mod outline;
mod placement;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::lines::{Line, has_cr_endings, lines, splice, with_line_feeds};
use super::{MAX_SKILL_BYTES, frontmatter};
use crate::text::{inert, is_japanese, redact};
use outline::Outline;

/// A section with this many lessons takes no more: it is time to work them into the skill.
pub const MAX_LESSONS: usize = 20;
/// A longer lesson is refused, since cutting an instruction could change its meaning.
pub const MAX_LESSON_CHARS: usize = 500;

const BEGIN: &str = "<!-- skilllog:begin -->";
const END: &str = "<!-- skilllog:end -->";
const ID_OPEN: &str = "<!-- skilllog:";
const ID_CLOSE: &str = " -->";

/// The form that a lesson takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Warning,
    Checklist,
    Format,
}

impl Kind {
    fn label(self, japanese: bool) -> &'static str {
        match (self, japanese) {
            (Self::Checklist, _) => "[ ] ",
            (Self::Warning, false) => "**Warning:** ",
            (Self::Warning, true) => "**注意:** ",
            (Self::Format, false) => "**Format:** ",
            (Self::Format, true) => "**出力形式:** ",
        }
    }
}

fn heading(japanese: bool) -> &'static str {
    if japanese { "## これまでの教訓" } else { "## Lessons learned" }
}

/// A lesson as it stands in a skill, which its owner may have reworded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub id: String,
    pub kind: Kind,
    pub text: String,
}

/// Why a lesson was not added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the skill already has this lesson")]
    AlreadyPresent,
    #[error("the skill already has {MAX_LESSONS} lessons; work some into its text")]
    Full,
    #[error("a lesson needs a plain id and 1 to {MAX_LESSON_CHARS} characters of text")]
    InvalidLesson,
    #[error("the file is empty")]
    Empty,
    #[error("the file is larger than {} KB", MAX_SKILL_BYTES >> 10)]
    TooLarge,
    #[error("the file is not UTF-8 text")]
    NotText,
    #[error("the file's lines end in CR alone; save it with LF or CRLF line endings")]
    CrEndings,
    #[error("the frontmatter is never closed")]
    UnclosedFrontmatter,
    #[error("the file has unresolved merge conflicts")]
    MergeConflict,
    #[error("the markers `{BEGIN}` and `{END}` are not one pair")]
    DamagedMarkers,
    #[error("a code fence, comment or inline command is left open, so no place is safe")]
    NoSafePlace,
}

/// The file with one more lesson. `text` is redacted and made inert here.
pub fn add(bytes: &[u8], id: &str, kind: Kind, text: &str) -> Result<Vec<u8>, Refusal> {
    let text = inert::line(&redact(text));
    if !is_id(id) || !(1..=MAX_LESSON_CHARS).contains(&text.chars().count()) {
        return Err(Refusal::InvalidLesson);
    }
    check_file(bytes)?;
    let outline = Outline::of(bytes);
    let present: Vec<Entry> = outline.lines.iter().filter_map(parse_entry).collect();
    if present.iter().any(|entry| entry.id == id || entry.text == text) {
        return Err(Refusal::AlreadyPresent);
    }
    if present.len() >= MAX_LESSONS {
        return Err(Refusal::Full);
    }
    let item = |japanese| format!("- {}{text} {ID_OPEN}{id}{ID_CLOSE}", kind.label(japanese));

    if let Some(section) = find_section(&outline)? {
        let (begin, inside) = (section[0], &section[..section.len() - 1]);
        let last = inside.iter().rfind(|line| !line.is_blank()).unwrap_or(&begin);
        let title = inside.iter().find(|line| line.text.starts_with(b"#")).unwrap_or(&begin);
        let item = item(is_japanese(&String::from_utf8_lossy(title.text)));
        if placement::is_in_command(&bytes[..last.next()]) {
            return Err(Refusal::NoSafePlace);
        }
        return Ok(splice(bytes, last.next()..last.next(), &format!("{item}{}", last.ending)));
    }
    let japanese = outline.is_japanese();
    let section = ["", "", BEGIN, heading(japanese), "", &item(japanese), END];
    placement::insert(bytes, &outline, &section).ok_or(Refusal::NoSafePlace)
}

/// The lessons in the file, in order, also those that their owner moved out of the section.
pub fn lessons(bytes: &[u8]) -> Vec<Entry> {
    if memchr::memmem::find(bytes, ID_OPEN.as_bytes()).is_none() {
        return Vec::new();
    }
    Outline::of(&with_line_feeds(bytes)).lines.iter().filter_map(parse_entry).collect()
}

/// The file without that lesson, and without the section if nothing else is in it.
///
/// `None` if the lesson is not there.
pub fn remove(original: &[u8], id: &str) -> Option<Vec<u8>> {
    let bytes = &*with_line_feeds(original);
    let outline = Outline::of(bytes);
    let is_lesson = |line: &Line| parse_entry(line).is_some_and(|entry| entry.id == id);
    let found: Vec<&Line> = outline.lines.iter().filter(|line| is_lesson(line)).collect();
    if found.is_empty() {
        return None;
    }
    let mut ranges: Vec<_> = found.iter().map(|line| line.start..line.next()).collect();

    let is_ours = |line: &Line| {
        is_lesson(line)
            || ["", BEGIN, END, heading(false), heading(true)].iter().any(|ours| is(line, ours))
    };
    if let Ok(Some([begin, .., end])) = find_section(&outline)
        && lines(&bytes[begin.start..end.end()]).all(|line| is_ours(&line))
    {
        let mut before = &bytes[..begin.start];
        for _ in 0..2 {
            before = before.strip_suffix(begin.ending.as_bytes()).unwrap_or(before);
        }
        let section = before.len()..end.end();
        ranges.retain(|range| !section.contains(&range.start));
        ranges.push(section);
    }
    let is_kept = |at: &usize| !ranges.iter().any(|range| range.contains(at));
    Some((0..bytes.len()).filter(is_kept).map(|at| original[at]).collect())
}

fn check_file(bytes: &[u8]) -> Result<(), Refusal> {
    if bytes.len() > MAX_SKILL_BYTES {
        Err(Refusal::TooLarge)
    } else if bytes.contains(&0) {
        Err(Refusal::NotText)
    } else if lines(bytes).all(|line| line.is_blank()) {
        Err(Refusal::Empty)
    } else if has_cr_endings(bytes) {
        Err(Refusal::CrEndings)
    } else if frontmatter::is_unclosed(bytes) {
        Err(Refusal::UnclosedFrontmatter)
    } else {
        Ok(())
    }
}

/// The section's lines, both markers included.
fn find_section<'a>(outline: &'a Outline) -> Result<Option<&'a [Line<'a>]>, Refusal> {
    let lines = &outline.lines;
    if lines.iter().any(|line| line.text.starts_with(b"<<<<<<< ")) {
        return Err(Refusal::MergeConflict);
    }
    let positions =
        |marker| (0..lines.len()).filter(|&i| is(&lines[i], marker)).collect::<Vec<_>>();
    match (&positions(BEGIN)[..], &positions(END)[..]) {
        ([], []) => Ok(None),
        (&[begin], &[end]) if begin < end => Ok(Some(&lines[begin..=end])),
        _ => Err(Refusal::DamagedMarkers),
    }
}

fn parse_entry(line: &Line) -> Option<Entry> {
    let item = str::from_utf8(line.text).ok()?.trim().strip_prefix(['-', '*', '+'])?;
    let (item, id) = item.strip_suffix(ID_CLOSE)?.rsplit_once(ID_OPEN)?;
    let item = item.trim();
    let labelled = [Kind::Warning, Kind::Checklist, Kind::Format].into_iter().find_map(|kind| {
        let text = [false, true].into_iter().find_map(|ja| item.strip_prefix(kind.label(ja)))?;
        Some((kind, text))
    });
    let (kind, text) = labelled.unwrap_or((Kind::Warning, item));
    // What stands before a carriage return is another line, and must not go with the lesson.
    let is_entry = is_id(id) && line.inner_returns() == 0;
    is_entry.then(|| Entry { id: id.to_owned(), kind, text: text.to_owned() })
}

fn is(line: &Line, text: &str) -> bool {
    line.text.trim_ascii() == text.as_bytes()
}

fn is_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}
