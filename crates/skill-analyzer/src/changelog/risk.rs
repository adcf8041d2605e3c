//! Works out from the bytes before and after what a reviewer should look at.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use skilllog_core::skill::frontmatter;
use skilllog_core::skill::section::{self, MAX_LESSONS};
use skilllog_core::text::markdown::quote;
use skilllog_host::count;

use super::Addition;

/// A remark names this many lessons or files and counts the rest, so that its length is bounded.
const MAX_NAMED: usize = 8;
/// A skill with room for no more lessons than this is pointed out.
const NEARLY_FULL: usize = 3;

pub struct FileChange {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl FileChange {
    /// How many lines were added, and how many removed or rewritten.
    fn lines(&self) -> (usize, usize) {
        let [before, after]: [Vec<&[u8]>; 2] = [&self.before, &self.after].map(|bytes| {
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line)).map(without_return).collect()
        });
        let operations = capture_diff_slices(Algorithm::Myers, &before, &after);
        let changed = operations.iter().filter(|it| it.tag() != DiffTag::Equal);
        changed.fold((0, 0), |(added, removed), it| {
            (added + it.new_range().len(), removed + it.old_range().len())
        })
    }

    fn changes_frontmatter(&self) -> bool {
        let [before, after] = [&self.before, &self.after]
            .map(|bytes| bytes[..bytes.len() - frontmatter::body(bytes).len()].trim_ascii());
        before != after
    }
}

fn without_return(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// A Markdown list.
pub(super) fn assess(additions: &[Addition], files: &BTreeMap<String, FileChange>) -> String {
    let lines = files.values().map(FileChange::lines);
    let (added, removed) = lines.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let files_where = |holds: &dyn Fn(&FileChange) -> bool| {
        list(files.iter().filter(|(_, it)| holds(it)).map(|(file, _)| quote(file)).collect())
    };
    let lessons_where = |holds: &dyn Fn(&Addition) -> bool| {
        list(
            additions
                .iter()
                .filter(|it| holds(it))
                .map(|it| format!("`{}`", it.entry.lesson))
                .collect(),
        )
    };
    let remarks = [
        Some(format!(
            "{} added and {removed} removed, in {}.",
            count(added, "line"),
            count(files.len(), "file")
        )),
        Some(match files_where(&|it| it.lines().1 > 0) {
            None => "No existing behavior removed.".to_owned(),
            Some(files) => format!("**Existing lines were removed or rewritten** in {files}."),
        }),
        files_where(&FileChange::changes_frontmatter)
            .map(|files| format!("**The frontmatter changed** in {files}.")),
        lessons_where(&|it| it.text.contains('`') || it.text.contains("://")).map(|lessons| {
            format!("Names code, a command or an address that the agent may act on: {lessons}.")
        }),
        lessons_where(&|it| it.entry.evidence.len() == 1)
            .map(|lessons| format!("Rests on a single correction of high severity: {lessons}.")),
        files_where(&|it| section::lessons(&it.after).len() + NEARLY_FULL >= MAX_LESSONS)
            .map(|files| format!("Close to the limit of {MAX_LESSONS} lessons: {files}.")),
    ];
    remarks.into_iter().flatten().map(|remark| format!("- {remark}\n")).collect()
}

fn list(mut names: Vec<String>) -> Option<String> {
    if names.len() > MAX_NAMED {
        let more = names.split_off(MAX_NAMED).len();
        names.push(format!("and {more} more"));
    }
    (!names.is_empty()).then(|| names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assess_edit(before: &str, after: &str) -> String {
        let change = FileChange { before: before.into(), after: after.into() };
        assess(&[], &BTreeMap::from([("SKILL.md".to_owned(), change)]))
    }

    #[test]
    fn ending_the_last_line_removes_nothing() {
        assert_eq!(
            assess_edit("a\r\nb", "a\r\nb\r\nc"),
            "- 1 line added and 0 removed, in 1 file.\n- No existing behavior removed.\n"
        );
    }

    #[test]
    fn a_rewritten_line_is_never_called_safe() {
        let risk = assess_edit("---\nname: a\n---\nBuild.\n", "---\nname: b\n---\nBuild.\nTest.\n");
        assert!(!risk.contains("No existing behavior removed."), "{risk}");
        assert!(risk.contains("removed or rewritten") && risk.contains("frontmatter"), "{risk}");
    }
}
