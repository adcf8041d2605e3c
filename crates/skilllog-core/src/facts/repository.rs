//! Adds to the facts what a repository knows: its shared log, its ledger and its reflog.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use crate::fact::{Delivery, Evidence, Scope, Verdict};
use crate::ledger::{self, Arrival, PullRequests};
use crate::repo::Repo;
use crate::store::Store;
use crate::{Result, shared_log};

impl Facts {
    pub(super) fn add_repository(&mut self, repo: &Repo, heard: PullRequests) {
        let scope = Scope::Project(repo.main.clone());
        let private = LazyLock::new(|| {
            let private = self.evidence.iter().filter(|it| it.scope == scope);
            private.map(|it| it.id.as_bytes()).collect::<FxHashSet<_>>()
        });
        let log = shared_log::read_except(repo, |id| private.contains(id));
        drop(private);
        let (changelogs, bad_lines) = ledger::read(repo);
        self.bad_lines.extend(log.bad_lines.into_iter().chain(bad_lines));
        self.add_evidence(repo, log.evidence);
        self.add_ledger(repo, [changelogs, log.decided, heard.settled].concat());
        self.unpulled.extend(heard.unpulled.into_iter().flat_map(|it| it.evidence));
    }

    /// The private copy of an entry is the fuller one.
    fn add_evidence(&mut self, repo: &Repo, shared: Vec<Evidence>) {
        let mut shared: FxHashMap<String, Evidence> =
            shared.into_iter().map(|it| (it.id.clone(), it)).collect();
        let is_here = self.here.as_ref() == Some(repo);
        for private in &mut self.evidence {
            if shared.remove(&private.id).is_some_and(|it| is_here && !it.dismissed) {
                adopt(&mut private.scope, repo);
            }
        }
        self.evidence.extend(shared.into_values());
    }

    /// Each entry is a refusal until its lesson is found in the skill.
    fn add_ledger(&mut self, repo: &Repo, entries: Vec<ledger::Entry>) {
        let mut places: FxHashMap<String, usize> =
            self.decisions.iter().map(|it| it.lesson.clone()).zip(0..).collect();
        for entry in entries {
            let Some(&at) = places.get(&entry.lesson) else {
                places.insert(entry.lesson.clone(), self.decisions.len());
                self.decisions.push(entry.refusal(&repo.main));
                continue;
            };
            let decision = &mut self.decisions[at];
            if self.here.as_ref() == Some(repo) {
                adopt(&mut decision.scope, repo);
            }
            let cited: FxHashSet<String> = decision.evidence.iter().cloned().collect();
            decision.evidence.extend(entry.evidence.into_iter().filter(|id| !cited.contains(id)));
        }
    }

    /// Dates each lesson that was accepted elsewhere from when this checkout first had it.
    pub(super) fn date_arrivals(
        &mut self,
        store: &Store,
        accepted_here: &FxHashSet<String>,
    ) -> Result<()> {
        let stored: FxHashMap<_, _> =
            store.read::<Arrival>()?.into_iter().map(|it| (it.id, it.timestamp)).collect();
        let mut undated = BTreeMap::<PathBuf, Vec<usize>>::new();
        for (at, decision) in self.decisions.iter_mut().enumerate() {
            if let Scope::Project(project) = &decision.scope
                && (decision.verdict, &decision.delivery) == (Verdict::Accepted, &Delivery::File)
                && !accepted_here.contains(&decision.lesson)
            {
                match stored.get(&Arrival::id_of(project, &decision.lesson)) {
                    Some(&timestamp) => decision.timestamp = timestamp,
                    None => undated.entry(project.clone()).or_default().push(at),
                }
            }
        }
        for (project, places) in undated {
            let Some(repo) = self.working_tree(&project) else { continue };
            let files =
                places.iter().map(|&at| self.file_within(&project, &self.decisions[at].skill));
            let mut files: Vec<PathBuf> = files.flatten().collect();
            files.dedup();
            // Without a reflog, as before the first commit, a lesson keeps the time of its proposal.
            let first_seen = ledger::first_seen(&repo, &files).unwrap_or_default();
            for at in places {
                let decision = &mut self.decisions[at];
                if let Some(&timestamp) = first_seen.get(&decision.lesson) {
                    decision.timestamp = timestamp;
                    let id = Arrival::id_of(&project, &decision.lesson);
                    self.arrivals.push(Arrival { id, timestamp });
                }
            }
        }
        Ok(())
    }

    /// The real path of a project's skill, unless a link leads out of the working tree.
    pub(super) fn file_within(&self, project: &Path, name: &str) -> Option<PathBuf> {
        let file = self.file_of(&Scope::Project(project.to_owned()), name)?.canonicalize().ok()?;
        let root = self.working_tree(project).map(|repo| repo.root);
        file.starts_with(root.or_else(|| project.canonicalize().ok())?).then_some(file)
    }

    fn working_tree(&self, project: &Path) -> Option<Repo> {
        self.here.clone().filter(|here| here.main == project).or_else(|| Repo::find(project))
    }
}

/// What this repository records too was made in another clone of it, or before it was moved.
fn adopt(scope: &mut Scope, repo: &Repo) {
    if let Scope::Project(project) = scope {
        project.clone_from(&repo.main);
    }
}
