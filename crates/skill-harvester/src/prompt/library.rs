//! Shows the model the skills that exist, within a fixed size however many there are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashSet;
use skilllog_core::auto;
use skilllog_core::fact::{Evidence, Scope, Source, Verdict};
use skilllog_core::facts::Facts;
use skilllog_core::layout::Layout;
use skilllog_core::lesson::{self, Lesson};
use skilllog_core::settings::Settings;
use skilllog_core::skill::catalog::{self, Skill};
use skilllog_core::text::terms::terms;
use skilllog_core::text::{excerpt, redact};

use crate::digest::{Digest, escape_mentions};
use crate::session::SkillRun;

/// A longer description is cut.
const DESCRIPTION_CHARS: usize = 160;

/// Of more skills, those least related to the digests are listed by name alone.
const DESCRIBED_SKILLS: usize = 40;

/// Of a skill's lessons, those with the least evidence are left out beyond this many.
const LESSONS: usize = 8;

/// Only a skill's latest entries are sorted into lessons for the prompt.
const RECENT_ENTRIES: usize = 200;

pub struct Library<'a> {
    layout: &'a Layout,
    settings: &'a Settings,
    facts: Option<&'a Facts>,
    /// The skills of every session, and the archived ones.
    common: Vec<Skill>,
    projects: BTreeMap<PathBuf, Vec<Skill>>,
}

impl<'a> Library<'a> {
    pub fn load(
        layout: &'a Layout,
        settings: &'a Settings,
        facts: Option<&'a Facts>,
    ) -> Result<Self> {
        let common = auto::known_skills(layout, None, &auto::list(layout)?);
        Ok(Self { layout, settings, facts, common, projects: BTreeMap::new() })
    }

    pub fn layout(&self) -> &Layout {
        self.layout
    }

    /// The skill that `name` means in a project whose digest was shown.
    pub fn find(&self, name: &str, project: &Path) -> Option<&Skill> {
        let skills = || self.common.iter().chain(self.projects.get(project).into_iter().flatten());
        skills().find(|it| it.name == name).or_else(|| skills().find(|it| it.short_name() == name))
    }

    /// The skills that ran in `digests` with their lessons, then the others, in `room` bytes.
    pub fn show(&mut self, digests: &[Digest], room: usize) -> String {
        let mut ran = BTreeMap::new();
        for run in digests.iter().flat_map(Digest::runs) {
            ran.entry((&run.fact.skill, &run.fact.scope)).or_insert(run);
        }
        let shown = digests.iter().flat_map(Digest::exchanges).map(|it| &*it.entry.id).collect();
        let mut text = String::new();
        let lines = ran.values().map(|run| self.show_ran(run, &shown, room / 2 / ran.len()));
        append(&mut text, "\n# Skills that ran\n", lines, room / 2);

        let mut others = self.by_relevance(digests);
        others.retain(|it| !ran.contains_key(&(&it.name, &it.scope)));
        let archive = auto::archive_folder(self.layout);
        let described = others.iter().take(DESCRIBED_SKILLS).map(|it| {
            let state = if it.file.starts_with(&archive) { " (archived)" } else { "" };
            let description = excerpt(&redact(&it.description), DESCRIPTION_CHARS);
            format!("- {}{state}: {description}\n", name(&it.name))
        });
        let limit = text.len() + (room - text.len()) / 2;
        let count = append(&mut text, "\n# Other skills\n", described, limit);
        let names = others[count..].iter().map(|it| format!("{}\n", name(&it.name)));
        append(&mut text, "\n# Further skills, by name\n", names, room);
        text
    }

    fn show_ran(&self, run: &SkillRun, shown: &FxHashSet<&str>, room: usize) -> String {
        let language = if run.is_japanese { " (in Japanese)" } else { "" };
        let mut text = format!("- {}{language}: {}\n", name(&run.fact.skill), run.opening);
        let lessons =
            self.lessons(&run.fact.skill, &run.fact.scope, shown).into_iter().take(LESSONS);
        append(&mut text, "", lessons.map(|it| format!("  lesson: {}\n", redact(&it))), room);
        text
    }

    /// The wording of the lessons that wait, best supported first, then of those in force.
    /// The entries `shown` for review are left out, or each would be offered its own words.
    fn lessons(&self, skill: &str, scope: &Scope, shown: &FxHashSet<&str>) -> Vec<String> {
        let Some(facts) = self.facts else { return Vec::new() };
        let is_about = |it: &&Evidence| it.skill == skill && it.scope == *scope;
        let mut evidence: Vec<&Evidence> = facts.evidence.iter().filter(is_about).collect();
        evidence.retain(|it| it.rule.is_some() || it.reusable || it.source == Source::Manual);
        evidence.retain(|it| !shown.contains(&*it.id));
        evidence.sort_by_key(|it| Reverse(it.timestamp));
        let evidence: Vec<Evidence> = evidence.into_iter().take(RECENT_ENTRIES).cloned().collect();
        let decisions = facts.decisions.iter().filter(|it| it.skill == skill && it.scope == *scope);
        let decisions: Vec<_> = decisions.cloned().collect();

        let analysis = lesson::analyze(&evidence, &decisions, &self.settings.analyzer);
        let mut waiting: Vec<_> = analysis.ready.iter().chain(&analysis.pending).collect();
        waiting.sort_by_key(|it| Reverse(it.votes));
        let accepted = decisions.iter().filter(|it| it.verdict == Verdict::Accepted);
        let waiting = waiting.into_iter().filter_map(wording).take(LESSONS);
        waiting.chain(accepted.map(|it| it.text.clone())).collect()
    }

    /// The skills of the digests' projects, by the share of their words that the digests use.
    fn by_relevance(&mut self, digests: &[Digest]) -> Vec<Skill> {
        let projects: BTreeSet<_> = digests.iter().map(|it| &it.session.project).collect();
        let mut skills = self.common.clone();
        for project in projects.into_iter().filter(|it| it.is_absolute()) {
            let load = || catalog::of_project(self.layout, project);
            skills.extend_from_slice(self.projects.entry(project.clone()).or_insert_with(load));
        }
        let used: FxHashSet<String> = digests.iter().flat_map(|it| terms(&it.text)).collect();
        skills.sort_by_cached_key(|it| {
            let terms = terms(&format!("{} {}", it.name, it.description));
            let shared = terms.iter().filter(|term| used.contains(*term)).count();
            (Reverse(1000 * shared / (terms.len() + 1)), it.name.clone())
        });
        skills
    }
}

/// The analyzer quotes a correction that it cannot turn into an instruction. That is no wording to copy.
fn wording(lesson: &Lesson) -> Option<String> {
    let is_written = lesson.evidence.iter().any(|it| it.source != Source::AutoObserver);
    Some(lesson.text()).filter(|text| is_written || !text.contains(['"', '「']))
}

fn name(name: &str) -> String {
    excerpt(&redact(name), DESCRIPTION_CHARS)
}

/// Adds a heading and as many of `lines` as keep `text` within `limit`. Returns their number.
fn append(
    text: &mut String,
    heading: &str,
    lines: impl Iterator<Item = String>,
    limit: usize,
) -> usize {
    let mut count = 0;
    for line in lines {
        let line = escape_mentions(&line);
        let heading = if count == 0 { heading } else { "" };
        if text.len() + heading.len() + line.len() > limit {
            break;
        }
        text.extend([heading, &line]);
        count += 1;
    }
    count
}
