//! Everything that is known about skills, gathered from the store, shared logs and skill files.

mod repository;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::fact::{Category, Decision, Delivery, Evidence, Run, Scope, Tombstone, Verdict};
use crate::jsonl::BadLine;
use crate::layout::Layout;
use crate::ledger::{Arrival, PullRequests};
use crate::lesson::{self, Analysis, Lesson};
use crate::repo::Repo;
use crate::settings::Settings;
use crate::skill::{self, catalog, section};
use crate::store::{Store, distinct};
use crate::timestamp::Timestamp;
use crate::{Result, shared_log};

#[derive(Debug)]
pub struct Facts {
    pub runs: Vec<Run>,
    /// The entries that stand: none is dismissed, superseded or forgotten.
    pub evidence: Vec<Evidence>,
    /// The decision that holds for each lesson.
    pub decisions: Vec<Decision>,
    pub bad_lines: Vec<BadLine>,
    /// When lessons reached a checkout, where that was asked of git and is not yet stored.
    pub arrivals: Vec<Arrival>,
    /// The entries that a merged pull request cites, before the merge is pulled.
    unpulled: FxHashSet<String>,
    /// The entries that any pull request cites.
    in_pull_requests: FxHashSet<String>,
    finder: catalog::Finder,
    layout: Layout,
    here: Option<Repo>,
}

/// Facts that were read from transcripts but not stored, as in a dry run.
#[derive(Debug, Default)]
pub struct Unstored {
    pub runs: Vec<Run>,
    pub evidence: Vec<Evidence>,
}

impl Facts {
    /// Reads the store, the repository `here`, and those that the user shares with.
    pub fn load(store: &Store, here: Option<&Repo>, unstored: Unstored) -> Result<Self> {
        Self::load_with(store, here, unstored, None)
    }

    /// As [`Facts::load`], with fresh news of the pull requests of `here`.
    pub fn load_with(
        store: &Store,
        here: Option<&Repo>,
        unstored: Unstored,
        mut heard: Option<PullRequests>,
    ) -> Result<Self> {
        let (mut runs, mut bad_lines) = store.read_checked::<Run>()?;
        let (mut evidence, bad_evidence) = store.read_checked::<Evidence>()?;
        let (decisions, bad_decisions) = store.read_checked::<Decision>()?;
        bad_lines.extend(bad_evidence.into_iter().chain(bad_decisions));
        let erased: FxHashSet<String> =
            store.read::<Tombstone>()?.into_iter().map(|it| it.id).collect();
        if !unstored.runs.is_empty() {
            runs.extend(unstored.runs.into_iter().filter(|it| !erased.contains(&it.session_id)));
            runs = distinct(runs);
        }
        evidence.extend(unstored.evidence);

        let mut facts = Self {
            runs,
            evidence,
            decisions: Decision::current(&decisions).into_iter().cloned().collect(),
            bad_lines,
            arrivals: Vec::new(),
            unpulled: FxHashSet::default(),
            in_pull_requests: PullRequests::cited(store)?,
            finder: catalog::Finder::default(),
            layout: store.layout().clone(),
            here: here.cloned(),
        };
        let accepted = facts.decisions.iter().filter(|it| it.verdict == Verdict::Accepted);
        let accepted_here: FxHashSet<String> = accepted.map(|it| it.lesson.clone()).collect();
        for repo in repositories(store, here)? {
            let heard = heard.take().map_or_else(|| PullRequests::load(store, &repo.main), Ok)?;
            facts.add_repository(&repo, heard);
        }
        facts.evidence.retain(|it| !erased.contains(&it.id) && !erased.contains(&it.session_id));
        facts.evidence = current(facts.evidence);
        facts.follow_skill_files();
        facts.date_arrivals(store, &accepted_here)?;
        Ok(facts)
    }

    /// A lesson whose pull request was merged is not proposed while the merge is yet to be pulled.
    pub fn analyze(&self, settings: &Settings) -> Analysis<'_> {
        let mut analysis = lesson::analyze(&self.evidence, &self.decisions, &settings.analyzer);
        analysis.ready.retain(|lesson| !lesson.cites_any(&self.unpulled));
        analysis
    }

    /// Whether a pull request carries the lesson, as far as this machine has heard.
    pub(crate) fn is_in_pull_request(&self, lesson: &Lesson) -> bool {
        lesson.cites_any(&self.in_pull_requests)
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The working tree that the command runs in.
    pub fn here(&self) -> Option<&Repo> {
        self.here.as_ref()
    }

    /// A skill's file. For this project's skills it is the one in this working tree.
    pub fn file_of(&self, scope: &Scope, name: &str) -> Option<PathBuf> {
        match (&self.here, scope) {
            (Some(here), Scope::Project(main)) if here.main == *main => {
                self.finder.find_in(&here.root, name)
            }
            _ => self.finder.find(&self.layout, scope, name),
        }
    }

    /// A project's skill in the main checkout.
    pub(crate) fn file_in_main(&self, main: &Path, name: &str) -> Option<PathBuf> {
        self.finder.find_in(main, name)
    }

    /// A skill's file has the last word: its owner may have reworded a lesson, deleted one, or
    /// pulled one that a teammate accepted.
    fn follow_skill_files(&mut self) {
        let mut skills = BTreeMap::<_, Vec<Decision>>::new();
        for decision in std::mem::take(&mut self.decisions) {
            skills
                .entry((decision.skill.clone(), decision.scope.clone()))
                .or_default()
                .push(decision);
        }
        let corrected: FxHashSet<_> =
            self.evidence.iter().map(|it| (&it.skill, &it.scope)).collect();
        for (name, scope) in corrected {
            skills.entry((name.clone(), scope.clone())).or_default();
        }
        let follow = |((name, scope), mut decisions): ((String, Scope), Vec<Decision>)| {
            let file = match &scope {
                Scope::Plugin => None,
                Scope::Project(project) => self.file_within(project, &name),
                _ => self.file_of(&scope, &name),
            };
            if let Some(bytes) = file.and_then(|file| skill::read(&file)) {
                reconcile(&mut decisions, section::lessons(&bytes), &name, &scope);
            }
            decisions
        };
        self.decisions = skills.into_par_iter().flat_map_iter(follow).collect();
    }
}

/// The repositories whose shared logs count: `here`, and those that the user shares with.
pub fn repositories(store: &Store, here: Option<&Repo>) -> Result<Vec<Repo>> {
    let others = shared_log::sharing(store)?.into_iter().filter_map(|it| it.repo());
    let others = others.filter(|other| here.is_none_or(|here| here.main != other.main));
    Ok(here.cloned().into_iter().chain(others).collect())
}

/// The entries that stand, once each.
pub fn current(evidence: Vec<Evidence>) -> Vec<Evidence> {
    let mut evidence = distinct(evidence);
    let superseded: FxHashSet<String> =
        evidence.iter().filter_map(|it| it.supersedes.clone()).collect();
    evidence.retain(|it| !it.dismissed && !superseded.contains(&it.id));
    evidence
}

fn reconcile(decisions: &mut Vec<Decision>, lines: Vec<section::Entry>, name: &str, scope: &Scope) {
    for decision in decisions.iter_mut().filter(|it| it.delivery == Delivery::File) {
        decision.verdict = Verdict::Refused;
    }
    for line in lines {
        match decisions.iter_mut().find(|it| it.lesson == line.id) {
            Some(decision) => (decision.verdict, decision.text) = (Verdict::Accepted, line.text),
            None => decisions.push(Decision {
                id: line.id.clone(),
                timestamp: Timestamp::default(),
                lesson: line.id,
                skill: name.to_owned(),
                scope: scope.clone(),
                verdict: Verdict::Accepted,
                category: Category::default(),
                text: line.text,
                evidence: Vec::new(),
                delivery: Delivery::File,
            }),
        }
    }
}
