//! Chooses where a new section goes.

use pulldown_cmark::HeadingLevel;

use super::BEGIN;
use super::outline::{Block, Outline};
use crate::skill::lines::{Line, lines, splice};

/// Inserts the lines of `section` at the first place that proves safe.
///
/// They go before the line ending of an existing line. The same bytes are then added whether or
/// not the file ends in a newline, so the same can always be removed.
pub(super) fn insert(bytes: &[u8], outline: &Outline, section: &[&str]) -> Option<Vec<u8>> {
    let places = [
        request_start(bytes, outline).or_else(|| closing_element_start(outline)),
        Some(bytes.len()),
        heading_before_any_fence(bytes, outline),
    ];
    places.into_iter().flatten().find_map(|place| {
        let earlier: Vec<Line> = lines(bytes).take_while(|line| line.end() <= place).collect();
        let previous = earlier.iter().rfind(|line| !line.is_blank())?;
        let at = previous.end();
        let ending = earlier.iter().rfind(|line| line.start <= at && !line.ending.is_empty());
        let newline = ending.map_or("\n", |line| line.ending);
        let edited = splice(bytes, at..at, &section.join(newline));

        let begin = at + 2 * newline.len();
        let is_safe = !is_in_command(&bytes[..at])
            && !is_in_nested_fence(&bytes[outline.body_start.min(at)..at])
            && Outline::of(&edited).blocks.iter().any(|block| {
                block.range.start == begin && block.range.len() <= BEGIN.len() + newline.len()
            });
        is_safe.then_some(edited)
    })
}

/// Whether a command that runs on load is still open after `before`, so that a lesson would
/// become part of it.
pub(super) fn is_in_command(before: &[u8]) -> bool {
    let inline = memchr::memrchr(b'`', before).and_then(|at| before[..at].strip_suffix(b"!"));
    let fence = memchr::memmem::rfind(before, b"```");
    inline.is_some_and(|before| !before.last().is_some_and(u8::is_ascii_graphic))
        || fence.is_some_and(|at| before[at..].starts_with(b"```!"))
}

/// Where an ending such as "Target: $ARGUMENTS" starts. Text after it would read as the user's.
fn request_start(bytes: &[u8], outline: &Outline) -> Option<usize> {
    let text = |block: &Block| String::from_utf8_lossy(&bytes[block.range.clone()]);
    let (last, earlier) = outline.blocks.split_last()?;
    let last_text = text(last);
    let ending = last_text.trim_end_matches(|c: char| c.is_whitespace() || "`\"*.]".contains(c));
    let stem = ending.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_request =
        ["$ARGUMENTS", "$ARGUMENTS[", "$", ":", "\u{ff1a}"].iter().any(|end| stem.ends_with(end));
    let leads_in = |block: &&Block| {
        block.heading.is_some_and(|level| level > HeadingLevel::H1)
            || text(block).trim_end().trim_end_matches('*').ends_with([':', '\u{ff1a}'])
    };
    let first = earlier.iter().rev().take_while(leads_in).last().unwrap_or(last);
    is_request.then_some(first.range.start)
}

/// For a body that ends in a closing tag: the start of that element, which may be a template
/// for output, or else the tag itself when the element wraps the whole body.
fn closing_element_start(outline: &Outline) -> Option<usize> {
    let mut lines = outline.lines.iter().filter(|line| !line.is_blank());
    let closing = lines.next_back()?;
    let name = closing.text.trim_ascii().strip_prefix(b"</")?.strip_suffix(b">")?;
    let opens =
        |line: &&Line| line.text.strip_prefix(b"<").is_some_and(|tag| tag.starts_with(name));
    Some(lines.skip(1).filter(opens).last().unwrap_or(closing).start)
}

/// A place that no doubt about fences can reach.
fn heading_before_any_fence(bytes: &[u8], outline: &Outline) -> Option<usize> {
    let first_fence = lines(bytes).find(|line| fence(line).is_some())?.start;
    let mut headings =
        outline.blocks.iter().filter(|block| block.heading == Some(HeadingLevel::H2));
    headings.next().map(|block| block.range.start).filter(|&start| start < first_fence)
}

/// Whether a fence is open as its author, and a model, would read it: unlike in Markdown, one
/// that names a language opens inside another of the same length.
fn is_in_nested_fence(before: &[u8]) -> bool {
    let mut open: Vec<&[u8]> = Vec::new();
    for (marks, has_info) in lines(before).filter_map(|line| fence(&line)) {
        match open.last() {
            Some(innermost) if !marks.starts_with(innermost) => {}
            Some(_) if !has_info => drop(open.pop()),
            _ => open.push(marks),
        }
    }
    !open.is_empty()
}

/// The backticks or tildes of a fence line, and whether anything follows them.
fn fence<'a>(line: &Line<'a>) -> Option<(&'a [u8], bool)> {
    let text = line.text.trim_ascii();
    let mark = text.first().filter(|mark| matches!(mark, b'`' | b'~'))?;
    let (marks, info) = text.split_at(text.iter().take_while(|&byte| byte == mark).count());
    (marks.len() >= 3 && !info.contains(mark)).then_some((marks, !info.is_empty()))
}
