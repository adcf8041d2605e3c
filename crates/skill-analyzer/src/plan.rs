//! Decides which proposals go into a working tree's skills, and how its files then look.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashSet;
use skilllog_core::change::{self, Edit};
use skilllog_core::fact::{Scope, Verdict};
use skilllog_core::facts::Facts;
use skilllog_core::ledger;
use skilllog_core::lesson::Lesson;
use skilllog_core::proposal::{self, Drafts, Proposal, Route};
use skilllog_core::repo::Repo;
use skilllog_core::settings::Settings;
use skilllog_core::timestamp::Timestamp;

use crate::changelog::{Addition, FileChange};

#[derive(Default)]
pub struct Plan<'a> {
    /// The proposals for skills that the working tree tracks.
    pub added: Vec<Proposal<'a>>,
    /// For each of those, what the changelog says of it.
    pub additions: Vec<Addition<'a>>,
    /// For each of those, the change that makes it.
    pub changes: Vec<change::Plan>,
    /// The edited files, by their path in the repository.
    pub files: BTreeMap<String, FileChange>,
    /// The proposals that are for `skilllog review`, or that cannot be accepted.
    pub others: Vec<Proposal<'a>>,
    pub pending: Vec<Lesson<'a>>,
}

/// Plans every proposal whose ledger entry `admits` takes. The rest stay pending.
pub fn plan<'a>(
    facts: &'a Facts,
    settings: &Settings,
    now: Timestamp,
    mut admits: impl FnMut(&mut ledger::Entry) -> bool,
) -> Result<Plan<'a>> {
    let analysis = facts.analyze(settings);
    let proposals = proposal::proposals(analysis.ready, facts);
    let mut plan = Plan { pending: analysis.pending, ..Plan::default() };
    let Some(repo) = facts.here() else { return Ok(Plan { others: proposals, ..plan }) };
    let tracked = repo.tracked_markdown()?;
    let mut drafts = Drafts::default();
    for mut proposal in proposals {
        let Some(file) = tracked_file(&proposal, repo, &tracked) else {
            plan.others.push(proposal);
            continue;
        };
        let mut entry = ledger::Entry::of(&proposal.lesson.decide(Verdict::Accepted, "", now));
        if !admits(&mut entry) {
            plan.pending.push(proposal.lesson);
            continue;
        }
        match drafts.accept(&proposal, false, now) {
            Ok(change) => plan.add(proposal, entry, file, change),
            Err(refusal) => {
                proposal.route = Route::Blocked { reason: refusal.to_string() };
                plan.others.push(proposal);
            }
        }
    }
    Ok(plan)
}

impl<'a> Plan<'a> {
    fn add(
        &mut self,
        proposal: Proposal<'a>,
        entry: ledger::Entry,
        file: String,
        change: change::Plan,
    ) {
        if let [Edit::Write { before: Some(before), after: Some(after), .. }] = &change.edits[..] {
            let unchanged = || FileChange { before: before.clone(), after: Vec::new() };
            self.files.entry(file.clone()).or_insert_with(unchanged).after.clone_from(after);
        }
        self.additions.push(Addition {
            entry,
            file,
            kind: proposal.kind(),
            text: proposal.text.clone(),
            evidence: proposal.lesson.evidence.clone(),
        });
        self.changes.push(change);
        self.added.push(proposal);
    }
}

fn tracked_file(proposal: &Proposal, repo: &Repo, tracked: &FxHashSet<PathBuf>) -> Option<String> {
    match (&proposal.route, proposal.lesson.scope) {
        (Route::File { path }, Scope::Project(main)) if *main == repo.main => {
            path_in(repo, path).filter(|file| tracked.contains(&repo.root.join(file)))
        }
        _ => None,
    }
}

/// How git names the file that `path` leads to, if that is in the working tree.
pub fn path_in(repo: &Repo, path: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    let relative = path.strip_prefix(&repo.root).ok()?.to_str()?;
    Some(relative.replace(std::path::MAIN_SEPARATOR, "/"))
}
