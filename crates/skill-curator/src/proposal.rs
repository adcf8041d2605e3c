//! What only a person should decide: merging, retiring and promoting.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use skilllog_core::fact::{Evidence, Run};
use skilllog_core::file;
use skilllog_core::layout::Layout;
use skilllog_core::skill::duplicates::{self, Similarity, Text};
use skilllog_core::skill::{self, frontmatter};
use skilllog_core::store::Store;
use skilllog_core::text::{excerpt, markdown, one_line};
use skilllog_host::count;

use crate::library::Library;
use crate::skill::{Skill, State};

/// With fewer runs, a rate of corrections says nothing.
const MIN_RUNS: usize = 3;
/// From this many uses a skill is worth a person's care.
const MANY_USES: usize = 10;
/// How many corrections are quoted, the latest first.
const MAX_QUOTES: usize = 3;
/// A longer description or correction is cut.
const MAX_QUOTE_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub kind: Kind,
    /// The auto skill that the command is about.
    pub skill: String,
    pub title: String,
    pub evidence: Vec<String>,
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Duplicate,
    Competing,
    OftenCorrected,
    Promote,
}

impl Kind {
    fn section(self) -> (&'static str, &'static str) {
        match self {
            Self::Duplicate => ("Near-duplicates", "The two say much the same, so one is enough."),
            Self::Competing => (
                "Competing descriptions",
                "Claude cannot tell which to use. Reword a description, or keep only one skill.",
            ),
            Self::OftenCorrected => (
                "Corrected more often than not",
                "Mend the skill with `skilllog review`, or retire it.",
            ),
            Self::Promote => (
                "Worth promoting",
                "A promoted skill is yours: it loses its prefix, and the curator leaves it alone.",
            ),
        }
    }
}

/// At most one proposal for each skill, and in an order in which the commands can all be run.
pub(crate) fn find(library: &Library, store: &Store) -> Result<Vec<Proposal>> {
    let skills: Vec<&Skill> = library.skills.iter().filter(|it| !it.is_archived()).collect();
    let mut proposals = overlaps(&skills, library);
    let evidence = skilllog_core::facts::current(store.read::<Evidence>()?);
    let mut records = FxHashMap::<&str, (Vec<&Run>, Vec<&Evidence>)>::default();
    for run in &library.record.runs {
        records.entry(&run.skill).or_default().0.push(run);
    }
    for entry in &evidence {
        records.entry(&entry.skill).or_default().1.push(entry);
    }
    let proposed: FxHashSet<String> = proposals.iter().map(|it| it.skill.clone()).collect();
    proposals.extend(skills.iter().filter(|it| !proposed.contains(&it.name)).filter_map(|skill| {
        let (runs, evidence) = records.remove(skill.name.as_str()).unwrap_or_default();
        often_corrected(skill, &runs, evidence, library).or_else(|| much_used(skill, library))
    }));
    proposals.sort_by_key(|proposal| proposal.kind);
    Ok(proposals)
}

pub fn path(layout: &Layout) -> PathBuf {
    layout.auto_skills().join(".curator-proposals.md")
}

pub(crate) fn write(layout: &Layout, proposals: &[Proposal]) -> Result<()> {
    if !layout.auto_skills().is_dir() {
        return Ok(());
    }
    let mut page = String::from("# Curator proposals\n\n");
    page += match proposals {
        [] => "There is nothing to decide.\n",
        _ => "Nothing here happens until you run its command. `skilllog undo` takes one back.\n",
    };
    for section in proposals.chunk_by(|a, b| a.kind == b.kind) {
        let (heading, advice) = section[0].kind.section();
        page += &format!("\n## {heading}\n\n{advice}\n");
        for proposal in section {
            page += &format!("\n### {}\n\n", markdown::quote(&proposal.title));
            page.extend(proposal.evidence.iter().map(|it| format!("- {}\n", markdown::quote(it))));
            page += &format!("\n```sh\n{}\n```\n", proposal.command);
        }
    }
    Ok(file::update(&path(layout), page.as_bytes())?)
}

/// Pairs each auto skill with the closest skill that has a better claim to stay.
fn overlaps(ours: &[&Skill], library: &Library) -> Vec<Proposal> {
    if ours.is_empty() {
        return Vec::new();
    }
    let others = &library.others;
    let bytes: Vec<Vec<u8>> =
        others.iter().map(|(other, _)| skill::read(&other.file).unwrap_or_default()).collect();
    let own = ours.iter().map(|it| (&it.name, &it.description, &it.source.bytes));
    let other =
        others.iter().zip(&bytes).map(|((it, _), bytes)| (&it.name, &it.description, bytes));
    let texts: Vec<Text> = own
        .chain(other)
        .map(|(name, description, bytes)| Text {
            name,
            description,
            body: frontmatter::body(bytes),
        })
        .collect();
    let claim = |at: usize| match ours.get(at) {
        Some(it) => (false, it.is_pinned, it.uses, it.last_used, Reverse(it.created)),
        None => (true, true, 0, None, Reverse(None)),
    };
    let is_listed = |at: usize| match ours.get(at) {
        Some(skill) => skill.is_listed(),
        None => others[at - ours.len()].1.is_some(),
    };

    let (mut going, mut staying) = (vec![false; texts.len()], vec![false; texts.len()]);
    let mut proposals = Vec::new();
    for duplicates::Pair { first, second, similarity } in duplicates::pairs(&texts) {
        let (stays, goes) =
            if claim(second) > claim(first) { (second, first) } else { (first, second) };
        let Some(skill) = ours.get(goes).filter(|it| !it.is_pinned) else { continue };
        let matters = similarity.is_duplicate() || (is_listed(stays) && is_listed(goes));
        if matters && !going[goes] && !going[stays] && !staying[goes] {
            (going[goes], staying[stays]) = (true, true);
            proposals.push(overlap(skill, texts[stays], ours.get(stays).copied(), similarity));
        }
    }
    proposals
}

/// `kept` is the auto skill behind `other`, if it is one.
fn overlap(skill: &Skill, other: Text, kept: Option<&Skill>, similarity: Similarity) -> Proposal {
    let kind = if similarity.is_duplicate() { Kind::Duplicate } else { Kind::Competing };
    let about = |name: &str, note: &str, description: &str| {
        format!("{name} ({note}): {}", excerpt(description, MAX_QUOTE_CHARS))
    };
    let note = kept.map_or_else(|| "not the curator's".to_owned(), |it| count(it.uses, "use"));
    let evidence = vec![
        format!(
            "The descriptions are {:.0}% alike, and the bodies {:.0}%.",
            similarity.description * 100.0,
            similarity.body * 100.0
        ),
        about(&skill.name, &count(skill.uses, "use"), &skill.description),
        about(other.name, &note, other.description),
    ];
    let (name, other) = (skill.name.as_str(), other.name);
    let (title, command) = match kept {
        Some(_) => {
            (format!("Merge {name} into {other}"), command(&["merge", name, "--into", other]))
        }
        None => (format!("Archive {name} in favor of {other}"), command(&["archive", name])),
    };
    Proposal { kind, skill: skill.name.clone(), title, evidence, command }
}

fn often_corrected(
    skill: &Skill,
    runs: &[&Run],
    mut evidence: Vec<&Evidence>,
    library: &Library,
) -> Option<Proposal> {
    let blamed: FxHashSet<&str> = evidence.iter().map(|entry| entry.run_id.as_str()).collect();
    let corrected = runs.iter().filter(|run| blamed.contains(run.id.as_str())).count();
    if runs.len() < MIN_RUNS || corrected * 2 <= runs.len() {
        return None;
    }
    evidence.sort_by_key(|entry| Reverse(entry.timestamp));
    let quotes = evidence.iter().take(MAX_QUOTES).map(|entry| {
        let date = entry.timestamp.date(library.moment.offset);
        format!("{date}: {}", excerpt(&entry.issue, MAX_QUOTE_CHARS))
    });
    let rate = format!("Corrected in {corrected} of {} runs.", runs.len());
    Some(Proposal {
        kind: Kind::OftenCorrected,
        skill: skill.name.clone(),
        title: format!("Mend or archive {}", skill.name),
        evidence: [rate].into_iter().chain(quotes).collect(),
        command: command(&["archive", &skill.name]),
    })
}

fn much_used(skill: &Skill, library: &Library) -> Option<Proposal> {
    let last = skill.last_used?.date(library.moment.offset);
    (skill.uses >= MANY_USES && skill.state == State::Active).then(|| Proposal {
        kind: Kind::Promote,
        skill: skill.name.clone(),
        title: format!("Promote {}", skill.name),
        evidence: vec![format!("Used {} times, last on {last}.", skill.uses)],
        command: command(&["promote", &skill.name]),
    })
}

/// A command line that is safe to paste, whatever a folder is called.
pub(crate) fn command(arguments: &[&str]) -> String {
    let arguments: Vec<String> = arguments.iter().map(|it| one_line(it)).collect();
    let quoted = shlex::try_join(arguments.iter().map(String::as_str));
    format!("skill-curator {}", quoted.expect("printable text has no NUL"))
}
