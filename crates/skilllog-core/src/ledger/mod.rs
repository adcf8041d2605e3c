//! The ids that a changelog, a pull request and the shared log keep of each proposed lesson.
//!
//! An entry holds no verdict. Its evidence is spent either way, and the skill's file tells the
//! rest: a lesson that stands there is accepted, and one that does not is refused.

mod arrival;
mod pull_requests;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::arrival::Arrival;
pub(crate) use self::arrival::first_seen;
pub use self::pull_requests::PullRequests;
use crate::fact::{Category, Decision, Delivery, Scope, Verdict};
use crate::jsonl::{self, BadLine};
use crate::repo::Repo;
use crate::skill::catalog;
use crate::timestamp::Timestamp;

/// Holds one changelog a day.
pub const CHANGELOGS: &str = "docs/skill-improvements";

const OPEN: &str = "<!-- skilllog:ledger";
const CLOSE: &str = "-->";

/// A lesson that was put to a person, and the evidence that this spent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub lesson: String,
    pub timestamp: Timestamp,
    pub skill: String,
    pub category: Category,
    pub evidence: Vec<String>,
}

impl Entry {
    pub fn of(decision: &Decision) -> Self {
        let Decision { lesson, timestamp, skill, category, evidence, .. } = decision.clone();
        Self { lesson, timestamp, skill, category, evidence }
    }

    /// The decision for as long as the lesson is not in the skill's file.
    pub fn refusal(self, project: &Path) -> Decision {
        let Self { lesson, timestamp, skill, category, evidence } = self;
        let decision = Decision {
            id: String::new(),
            timestamp,
            lesson,
            skill,
            scope: Scope::Project(project.to_owned()),
            verdict: Verdict::Refused,
            category,
            text: String::new(),
            evidence,
            delivery: Delivery::File,
        };
        decision.decided(Verdict::Refused, timestamp)
    }

    /// The entry as a line of a block. A name cannot end the comment, nor mention or close
    /// anything where the block is read as plain text, as in the message of a squashed merge.
    pub fn line(&self) -> String {
        let json = serde_json::to_string(self).expect("an entry is plain data");
        let skill = serde_json::to_string(&self.skill).expect("a name is plain data");
        let escape = |c: char| match c {
            '<' | '>' | '@' | '#' | '[' | ' ' => format!("\\u{:04x}", u32::from(c)),
            _ => c.to_string(),
        };
        json.replacen(&skill, &skill.chars().map(escape).collect::<String>(), 1)
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        let has_plain_ids = self.evidence.iter().chain([&self.lesson]).all(|id| is_plain_id(id));
        match has_plain_ids && catalog::is_valid_name(&self.skill) {
            true => Ok(self),
            false => Err("a lesson's record needs plain ids and the name of a skill".to_owned()),
        }
    }
}

/// The entries as a Markdown comment.
pub fn block<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let lines: String = entries.into_iter().map(|entry| entry.line() + "\n").collect();
    format!("{OPEN}\n{lines}{CLOSE}\n")
}

/// The entries of every block in `markdown`, and the lines in a block that are none.
pub fn parse(path: &Path, markdown: &[u8]) -> (Vec<Entry>, Vec<BadLine>) {
    let (mut entries, mut bad_lines) = (Vec::new(), Vec::new());
    let mut is_inside = false;
    for ((_, text), line) in jsonl::lines(markdown).zip(1..) {
        if text == OPEN.as_bytes() || text == CLOSE.as_bytes() {
            is_inside = text == OPEN.as_bytes();
        } else if is_inside && !text.is_empty() {
            let entry = serde_json::from_slice::<Entry>(text);
            let entry = entry.map_err(|_| "not a lesson's record; restore it from git".to_owned());
            match entry.and_then(Entry::checked) {
                Ok(entry) => entries.push(entry),
                Err(cause) => bad_lines.push(BadLine { path: path.to_owned(), line, cause }),
            }
        }
    }
    (entries, bad_lines)
}

/// What a changelog held after each run that added to it, since each ends with its block.
pub(crate) fn versions(changelog: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut end = 0;
    changelog.split_inclusive(|&byte| byte == b'\n').filter_map(move |line| {
        end += line.len();
        (line.trim_ascii() == CLOSE.as_bytes()).then(|| &changelog[..end])
    })
}

/// The entries in a working tree's changelogs, oldest first.
pub fn read(repo: &Repo) -> (Vec<Entry>, Vec<BadLine>) {
    let mut bad_lines = Vec::new();
    let mut entries = Vec::new();
    for path in repo.own_files(Path::new(CHANGELOGS), "md", &mut bad_lines) {
        let (found, bad) = parse(&path, &repo.read_own(&path, &mut bad_lines));
        entries.extend(found);
        bad_lines.extend(bad);
    }
    (entries, bad_lines)
}

/// Whether `id` can stand anywhere without being escaped.
pub(crate) fn is_plain_id(id: &str) -> bool {
    (1..=64).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(skill: &str) -> Entry {
        Entry {
            lesson: "0123456789".to_owned(),
            timestamp: "2027-01-02".parse().unwrap(),
            skill: skill.to_owned(),
            category: Category::MissingStep,
            evidence: vec!["a1".to_owned(), "b2".to_owned()],
        }
    }

    #[test]
    fn a_block_survives_an_edit_in_a_browser() {
        let entries = [entry("deploy"), entry("議事録")];
        let body = format!("Words\n\n{}\nMore words\n", block(&entries)).replace('\n', " \r\n");
        assert_eq!(parse(Path::new(""), body.as_bytes()), (entries.to_vec(), Vec::new()));
    }

    #[test]
    fn a_name_stays_inside_the_comment() {
        let entries = [entry("--> @ann fixes #1 [skip ci] \"")];
        let block = block(&entries);
        assert_eq!(block.matches(CLOSE).count(), 1);
        assert!(!block.contains(['@', '#']) && !block.contains("[skip"), "{block}");
        assert_eq!(parse(Path::new(""), block.as_bytes()).0, entries);
    }

    #[test]
    fn a_damaged_line_costs_only_itself() {
        let block = block(&[entry("../x"), entry("deploy")]).replacen('\n', "\n{\"lesson\n", 1);
        let (entries, bad_lines) = parse(Path::new(""), block.as_bytes());
        assert_eq!(entries, [entry("deploy")]);
        assert_eq!(bad_lines.iter().map(|it| it.line).collect::<Vec<_>>(), [2, 3]);
    }
}
