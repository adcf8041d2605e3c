//! Joins two skills by adding to one the sections of the other that say something new.

use anyhow::{Context, Result};
use pulldown_cmark::{Event, Parser, Tag};
use rustc_hash::FxHashSet;
use skilllog_core::auto::AutoSkill;
use skilllog_core::skill::{frontmatter, section};
use skilllog_core::text::inert;
use skilllog_host::Hint;

/// `target`, every byte kept, with what `source` adds. `files` is where the source's other files
/// will be, if it has any.
pub(crate) fn merged(target: &[u8], source: &AutoSkill, files: Option<&str>) -> Result<Vec<u8>> {
    let lessons = section::lessons(&source.bytes);
    let without_lessons = lessons.iter().fold(source.bytes.clone(), |bytes, lesson| {
        section::remove(&bytes, &lesson.id).unwrap_or(bytes)
    });
    let body = str::from_utf8(frontmatter::body(&without_lessons))
        .with_context(|| format!("cannot merge {}", source.file.display()))
        .hint("save the file as UTF-8")?;

    let mut merged = target.to_vec();
    let added = new_sections(body, &String::from_utf8_lossy(target));
    if !added.is_empty() {
        let name = inert::line(&source.canonical_name());
        let note = files.map(|it| format!("Its other files are in {}.\n\n", inert::line(it)));
        let gap = if target.ends_with(b"\n") { "\n" } else { "\n\n" };
        let text = format!("{gap}## Merged from {name}\n\n{}{added}", note.unwrap_or_default());
        let is_crlf = target.starts_with(b"---\r\n") || target.ends_with(b"\r\n");
        let ending = if is_crlf { "\r\n" } else { "\n" };
        merged.extend(text.trim_end().lines().flat_map(|line| line.bytes().chain(ending.bytes())));
    }
    for lesson in lessons {
        match section::add(&merged, &lesson.id, lesson.kind, &lesson.text) {
            Err(section::Refusal::AlreadyPresent) => {}
            added => merged = added.context("cannot carry a lesson over")?,
        }
    }
    Ok(merged)
}

/// The sections of `body` with a line that `known` lacks, one heading level down. A section stays
/// whole, since half of a procedure misleads.
fn new_sections(body: &str, known: &str) -> String {
    let known: FxHashSet<&str> = known.lines().map(str::trim).chain([""]).collect();
    let headings = Parser::new(body).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Start(Tag::Heading { .. })).then_some(range.start)
    });
    let mut bounds = vec![0];
    bounds.extend(headings.filter(|&at| body[..at].ends_with('\n')).chain([body.len()]));
    let sections = bounds.windows(2).map(|bounds| &body[bounds[0]..bounds[1]]);
    let new = sections.filter_map(|section| {
        let has_heading = section.starts_with('#');
        let mut lines = section.lines().skip(has_heading.into());
        let deeper = if has_heading && !section.starts_with("######") { "#" } else { "" };
        let section = section.trim_start_matches(['\r', '\n']).trim_end();
        lines.any(|line| !known.contains(line.trim())).then(|| format!("{deeper}{section}\n\n"))
    });
    new.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sections_with_something_new_are_taken_and_those_whole() {
        let body =
            "\n# Title\n\n## Procedure\n\n1. Stop.\n\n## Pitfalls\n\n- Old.\n```sh\n# New\n```\n";
        let known = "## Procedure\n1. Stop.\n## Pitfalls\n  - Old.\n";
        assert_eq!(new_sections(body, known), "### Pitfalls\n\n- Old.\n```sh\n# New\n```\n\n");
        assert_eq!(new_sections(body, body), "");
    }
}
