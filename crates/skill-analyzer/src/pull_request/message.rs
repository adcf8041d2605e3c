//! The words of the pull request and of its commits.

use std::collections::BTreeSet;

use skilllog_core::ledger;
use skilllog_core::text::excerpt;
use skilllog_core::text::markdown::commit_text;
use skilllog_host::count;

use crate::changelog::{Addition, Page};

/// GitHub refuses a body of more characters. Bytes are counted, which errs on the safe side.
const MAX_BODY_BYTES: usize = 65_536;
/// The ledger is never trimmed, so lessons that would take it past this wait for the next pull
/// request.
const MAX_LEDGER_BYTES: usize = 40_000;
/// A lesson cites no more entries than fit in an empty ledger. Later ones count as repeats.
const MAX_CITED: usize = 500;
/// A subject names its skill if the name is no longer than this.
const MAX_NAME_CHARS: usize = 40;

const HOW_TO_REVIEW: &str = "\
**To accept**, merge. **To refuse everything**, close. **To refuse or reword one lesson**, edit \
its line in the skill on this branch, and your commit is kept. This description is rewritten when \
the branch changes.\n\n";

pub const WITHDRAWN: &str =
    "Withdrawn: every lesson here was decided elsewhere, or its evidence was taken back.\n";

/// Admits entries for as long as they fit in the body's ledger beside those `present`.
pub fn ledger_room(present: &[ledger::Entry]) -> impl FnMut(&mut ledger::Entry) -> bool + use<> {
    let mut room = MAX_LEDGER_BYTES.saturating_sub(ledger::block(present).len());
    move |entry| {
        entry.evidence.truncate(MAX_CITED);
        room.checked_sub(entry.line().len() + 1).inspect(|&left| room = left).is_some()
    }
}

pub fn title(additions: &[Addition]) -> String {
    let skills: BTreeSet<&str> = additions.iter().map(|it| it.entry.skill.as_str()).collect();
    let target = match skills.first() {
        Some(skill) if skills.len() == 1 && skill.chars().count() <= MAX_NAME_CHARS => {
            format!("the {} skill", commit_text(skill))
        }
        _ => count(skills.len(), "skill"),
    };
    format!("Add {} to {target}", count(additions.len(), "lesson"))
}

/// It quotes nobody: a message outlives the files, and cannot be edited.
pub fn commit(additions: &[Addition], withdrawn: usize, changelog: Option<&str>) -> String {
    let withdrawal = format!("Withdraw {}", count(withdrawn, "lesson"));
    let Some(changelog) = changelog else { return withdrawal };
    let mut lines = vec![title(additions), String::new()];
    lines.extend(additions.iter().map(|Addition { entry, .. }| {
        let skill = commit_text(&excerpt(&entry.skill, MAX_NAME_CHARS));
        format!("- {skill}: {} ({})", entry.lesson, entry.category)
    }));
    lines.push(format!("\nThe evidence is in {changelog}."));
    lines.extend((withdrawn > 0).then(|| format!("{withdrawal}.")));
    lines.join("\n")
}

/// The changelog of the whole branch, less the lessons that do not fit, and then the ledger.
pub fn body(page: &Page, entries: &[ledger::Entry], changelogs: &str) -> String {
    let (opening, lessons) = (page.summary(), page.lessons());
    let closing = [page.closing(), HOW_TO_REVIEW.to_owned(), ledger::block(entries)].concat();
    let notice = |left_out: usize| {
        format!("Not shown here: {}. All are in {changelogs}.\n\n", count(left_out, "lesson"))
    };
    let fixed = opening.len() + notice(lessons.len() + 1).len() + closing.len();
    let mut room = MAX_BODY_BYTES.saturating_sub(fixed);
    let fits =
        |lesson: &&String| room.checked_sub(lesson.len()).inspect(|&left| room = left).is_some();
    let shown: Vec<&str> = lessons.iter().filter(fits).map(String::as_str).collect();
    let notice = if shown.len() < lessons.len() {
        notice(lessons.len() - shown.len())
    } else {
        String::new()
    };
    [opening, shown.concat(), notice, closing].concat()
}
