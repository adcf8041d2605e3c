//! What a night did, as lines or as JSON.

use serde::Serialize;
use skilllog_core::fact::{Evidence, Scope};
use skilllog_core::layout::Layout;
use skilllog_core::skill::catalog::{self, Skill};
use skilllog_core::text::excerpt;
use skilllog_host::{count, style};

use crate::call::kilobytes;
use crate::refusal::Refusal;

/// A longer rule or quote is cut.
const SHOWN_CHARS: usize = 200;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub calls: usize,
    pub failed_calls: usize,
    pub bytes: usize,
    /// Canonical names.
    pub created: Vec<String>,
    pub revived: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub refusals: Vec<Refusal>,
    /// The skills that passed but were over the night's cap.
    pub deferred: usize,
    /// The sessions that no call had room for.
    pub waiting: usize,
    pub set_aside: usize,
}

impl Report {
    /// The skills that count against the night's cap.
    pub fn saved(&self) -> usize {
        self.created.len() + self.revived.len()
    }

    /// The last line of a night without failure.
    pub fn summary(&self) -> String {
        format!("harvest done (created={})", self.created.len())
    }

    pub fn lines(&self, layout: &Layout) -> Vec<String> {
        let mut lines = Vec::new();
        if self.calls > 0 {
            lines.push(format!("sent {} in {}", kilobytes(self.bytes), count(self.calls, "call")));
        }
        lines.extend(self.evidence.iter().map(show_entry));
        let refused =
            |it: &Refusal| format!("{} {}: {}", style::dim("refused"), it.topic, it.reason);
        lines.extend(self.refusals.iter().map(refused));
        lines.extend(self.created.iter().map(|it| format!("{} {it}", style::good("created"))));
        lines.extend(self.revived.iter().map(|it| format!("{} {it}", style::good("revived"))));
        if self.saved() > 0 {
            lines.push(show_listing(layout));
        }
        let counts = [
            (self.failed_calls, "call", "failed"),
            (self.deferred, "skill", "over the cap, left for another night"),
            (self.waiting, "session", "left for another night"),
            (self.set_aside, "session", "set aside after repeated failures; see --retry"),
        ];
        let counts = counts.into_iter().filter(|(number, ..)| *number > 0);
        lines.extend(counts.map(|(number, noun, what)| format!("{} {what}", count(number, noun))));
        lines
    }
}

fn show_entry(entry: &Evidence) -> String {
    let [skill, text] = [&entry.skill, entry.rule.as_ref().unwrap_or(&entry.issue)]
        .map(|it| excerpt(it, SHOWN_CHARS));
    match (entry.dismissed, &entry.rule) {
        (true, _) => format!("{} an entry about {skill}", style::dim("dismissed")),
        (false, Some(_)) => format!("{} for {skill}: {text}", style::good("rule")),
        (false, None) => format!("{} of {skill}: {text}", style::good("correction")),
    }
}

/// What the auto skills now add to every request.
fn show_listing(layout: &Layout) -> String {
    let mut skills = catalog::all(layout, None);
    skills.retain(|it| it.scope == Scope::Auto && it.is_listed());
    let chars = |it: &Skill| it.name.chars().count() + it.description.chars().count();
    let total: usize = skills.iter().map(chars).sum();
    format!(
        "the skill listing now holds {} in {total} characters",
        count(skills.len(), "auto skill")
    )
}
