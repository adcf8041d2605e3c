//! The one editor of skills: every change is journaled first, recorded, and can be undone.

mod chain;
mod folders;
mod images;
mod revert;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::chain::Chain;
use self::images::Images;
pub use self::step::{Edit, Step};
use crate::fact::{Decision, Verdict};
use crate::file::{self, Lock};
use crate::store::{Fact, Store};
use crate::timestamp::Timestamp;
use crate::{At, Result, id};

/// How many threads write at once. They mostly wait for the disk, which then serves them together.
const WRITERS: usize = 16;

/// A change that is yet to be made. It is made, and undone, as a whole.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The canonical name of the skill that it is about.
    pub skill: String,
    /// What it does, such as "archive". It is never erased, so it quotes nobody.
    pub summary: String,
    pub edits: Vec<Edit>,
    /// Decisions that are recorded exactly when the edits are made.
    pub decisions: Vec<Decision>,
}

/// A change that was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    pub timestamp: Timestamp,
    /// Counts the changes in this store, since clocks can tie or go back.
    pub sequence: usize,
    /// The same for all the changes of one command: the sequence number of its first.
    pub batch: usize,
    pub command: String,
    pub skill: String,
    pub summary: String,
    pub steps: Vec<Step>,
    /// The folders around its new files that changes created. An undo removes the empty ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folders: Option<BTreeSet<PathBuf>>,
    /// The lessons that it accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<String>,
    /// The change that it took back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
}

impl Fact for Change {
    const FILE: &'static str = "changes.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

/// Every change, undos too, oldest first.
pub fn history(store: &Store) -> Result<Vec<Change>> {
    let mut changes = store.read::<Change>()?;
    changes.sort_by_key(|change| change.sequence);
    Ok(changes)
}

/// The changes of `history` that can still be undone.
pub fn standing(history: &[Change]) -> Vec<&Change> {
    let undone: FxHashSet<&str> = history.iter().filter_map(|it| it.undoes.as_deref()).collect();
    history.iter().filter(|it| it.undoes.is_none() && !undone.contains(it.id())).collect()
}

/// Fails where [`Editor::undo`] would overwrite someone's later edit, and changes nothing.
pub fn check_undo(store: &Store, change: &Change) -> Result<()> {
    plan_undo(store, &Images::new(store.layout()), change, change.timestamp).map(drop)
}

fn plan_undo(store: &Store, images: &Images, change: &Change, now: Timestamp) -> Result<Plan> {
    // One command may have made thousands of changes, so each parses only its own decisions.
    let decisions = change.lessons.iter().map(|lesson| store.read_containing::<Decision>(lesson));
    let decisions = decisions.collect::<Result<Vec<_>>>()?.concat();
    let mut accepted = Decision::current(&decisions);
    accepted.retain(|it| change.lessons.contains(&it.lesson));
    let refuse = |it: &Decision| it.clone().decided(Verdict::Refused, now.max(it.timestamp));
    Ok(Plan {
        skill: change.skill.clone(),
        summary: format!("undo: {}", change.summary),
        edits: revert::edits(change, &accepted, images)?,
        decisions: accepted.into_iter().map(refuse).collect(),
    })
}

/// The right to edit skills, which one process has at a time. Read a file after opening this.
#[derive(Debug)]
pub struct Editor<'a> {
    store: &'a Store,
    images: Images,
    command: String,
    now: Timestamp,
    batch: usize,
    sequence: usize,
    recovered: Vec<Change>,
    /// The folders that standing changes created.
    folders: FxHashSet<PathBuf>,
    _lock: Lock,
}

/// What is on disk while changes are being made, so that the next editor can finish them.
#[derive(Serialize, Deserialize)]
struct Pending {
    change: Change,
    decisions: Vec<Decision>,
}

impl<'a> Editor<'a> {
    /// Waits for other editors, and finishes what a killed one began.
    pub fn open(store: &'a Store, command: &str, now: Timestamp) -> Result<Self> {
        let _lock = store.lock("skills")?;
        let images = Images::open(store.layout());
        let command = command.to_owned();
        let (recovered, folders) = Default::default();
        let mut editor =
            Self { store, images, command, now, batch: 0, sequence: 0, recovered, folders, _lock };
        editor.recovered = editor.recover()?;
        let history = history(store)?;
        let folders = standing(&history).into_iter().flat_map(|it| it.folders.iter().flatten());
        editor.folders = folders.cloned().collect();
        editor.sequence = history.last().map_or(0, |change| change.sequence + 1);
        editor.batch = editor.sequence;
        Ok(editor)
    }

    /// Finishes what a killed editor began, for a command that reads skills before it opens one.
    pub fn finish_interrupted(store: &Store, now: Timestamp) -> Result<()> {
        if journal(store).exists() {
            Editor::open(store, "", now)?;
        }
        Ok(())
    }

    /// The changes of a killed editor that opening this one finished.
    pub fn recovered(&self) -> &[Change] {
        &self.recovered
    }

    pub fn apply(&mut self, plan: Plan) -> Result<Change> {
        Ok(self.apply_all(vec![plan])?.pop().expect("each plan makes a change"))
    }

    /// Makes the changes in order, under one journal entry. If one fails, all are rolled back.
    pub fn apply_all(&mut self, plans: Vec<Plan>) -> Result<Vec<Change>> {
        let pending = self.prepare_all(plans)?;
        match chain::of(pending.iter().map(|it| &it.change.steps[..])) {
            Some(chains) if pending.len() > 1 => self.commit_chains(pending, &chains),
            _ => self.commit(pending),
        }
    }

    /// Makes changes that have no file in common, each of which succeeds or fails by itself.
    pub fn apply_each(&mut self, plans: Vec<Plan>) -> Result<Vec<Result<Change>>> {
        if plans.is_empty() {
            return Ok(Vec::new());
        }
        let pending = self.prepare_all(plans)?;
        let results =
            self.perform_each(&pending, pending.iter().map(|it| &it.change.steps[..]).collect())?;
        pending.iter().for_each(|it| folders::prune(&it.change));
        let made = pending.into_iter().zip(&results).filter(|(_, result)| result.is_ok());
        let mut changes = self.record(made.map(|(it, _)| it).collect())?.into_iter();
        let mut next = || changes.next().expect("each plan that was made is recorded");
        Ok(results.into_iter().map(|result| result.map(|()| next())).collect())
    }

    /// Takes a change back and refuses its lessons. Later edits by anyone else stay.
    pub fn undo(&mut self, change: &Change) -> Result<Change> {
        let plan = plan_undo(self.store, &self.images, change, self.now)?;
        let mut pending = self.prepare(plan, Some(change.id.clone()))?;
        pending.change.folders = Some(folders::of(change)).filter(|it| !it.is_empty());
        Ok(self.commit(vec![pending])?.pop().expect("each plan makes a change"))
    }

    /// Deletes the undo images for which `is_erased` holds.
    pub(crate) fn erase_images(&self, is_erased: impl Fn(&[u8]) -> bool) -> Result<()> {
        self.images.erase(is_erased)
    }

    fn prepare_all(&mut self, plans: Vec<Plan>) -> Result<Vec<Pending>> {
        if plans.len() > 1 {
            self.images.pack(plans.iter().flat_map(|plan| &plan.edits).flat_map(Edit::images))?;
        }
        plans.into_iter().map(|plan| self.prepare(plan, None)).collect()
    }

    fn prepare(&mut self, plan: Plan, undoes: Option<String>) -> Result<Pending> {
        let steps = plan.edits.into_iter().map(|edit| Step::prepare(edit, &self.images));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let sequence = self.sequence;
        self.sequence += 1;
        let accepted = plan.decisions.iter().filter(|it| it.verdict == Verdict::Accepted);
        let change = Change {
            id: id::of(&["change", &sequence.to_string(), &self.now.to_string()]),
            timestamp: self.now,
            sequence,
            batch: self.batch,
            command: self.command.clone(),
            skill: plan.skill,
            summary: plan.summary,
            folders: folders::needed(&steps, &self.folders),
            steps,
            lessons: accepted.map(|it| it.lesson.clone()).collect(),
            undoes,
        };
        Ok(Pending { change, decisions: plan.decisions })
    }

    fn commit(&self, mut pending: Vec<Pending>) -> Result<Vec<Change>> {
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        self.write_journal(&pending)?;
        let mut result = Ok(());
        let failed = pending.iter().position(|it| {
            result = step::perform(&it.change.steps, &self.images);
            result.is_err()
        });
        let made = failed.map_or(pending.len(), |failed| {
            // One that cannot be rolled back stays, with those before it, and is recorded.
            let stays = |it: &Pending| step::reverse(&it.change.steps, &self.images).is_err();
            pending[..failed].iter().rposition(stays).map_or(0, |at| at + 1)
        });
        pending.iter().for_each(|it| folders::prune(&it.change));
        pending.truncate(made);
        let changes = self.record(pending)?;
        result.map(|()| changes)
    }

    /// As [`Self::commit`], with one write for each file, however many changes it has.
    fn commit_chains(&self, pending: Vec<Pending>, chains: &[Chain]) -> Result<Vec<Change>> {
        let results =
            self.perform_each(&pending, chains.iter().map(|it| &it.steps[..]).collect())?;
        let mut is_made = vec![results.iter().all(Result::is_ok); pending.len()];
        if results.iter().any(Result::is_err) {
            let made = chains.iter().zip(&results).filter(|(_, result)| result.is_ok());
            // What cannot be rolled back stays, and is recorded.
            for (chain, _) in made.filter(|(it, _)| step::reverse(&it.steps, &self.images).is_err())
            {
                chain.changes.iter().for_each(|&at| is_made[at] = true);
            }
        }
        pending.iter().rev().for_each(|it| folders::prune(&it.change));
        let made =
            pending.into_iter().zip(is_made).filter_map(|(it, is_made)| is_made.then_some(it));
        let changes = self.record(made.collect())?;
        results.into_iter().collect::<Result<()>>().map(|()| changes)
    }

    /// Journals `pending`, and performs its `parts` side by side.
    fn perform_each(&self, pending: &[Pending], parts: Vec<&[Step]>) -> Result<Vec<Result<()>>> {
        let pool = ThreadPoolBuilder::new().num_threads(parts.len().clamp(1, WRITERS)).build();
        let pool = pool.map_err(io::Error::other).at("write", &journal(self.store))?;
        self.write_journal(pending)?;
        Ok(pool.install(|| parts.par_iter().map(|it| step::perform(it, &self.images)).collect()))
    }

    fn write_journal(&self, pending: &[Pending]) -> Result<()> {
        let path = journal(self.store);
        file::replace(&path, &serde_json::to_vec(pending).map_err(Into::into).at("write", &path)?)
    }

    fn recover(&self) -> Result<Vec<Change>> {
        let path = journal(self.store);
        file::remove_temporary(&path);
        let Some(bytes) = file::read(&path)? else { return Ok(Vec::new()) };
        let mut pending: Vec<Pending> =
            serde_json::from_slice(&bytes).map_err(Into::into).at("read", &path)?;
        let mut made = step::made(pending.iter().map(|it| &it.change.steps[..])).into_iter();
        // A change whose files someone has edited since is given up, not forced.
        pending.retain(|it| {
            let is_made =
                made.next() == Some(true) || step::resume(&it.change.steps, &self.images).is_ok();
            folders::prune(&it.change);
            is_made
        });
        self.record(pending)
    }

    fn record(&self, pending: Vec<Pending>) -> Result<Vec<Change>> {
        let (changes, decisions): (Vec<_>, Vec<_>) =
            pending.into_iter().map(|it| (it.change, it.decisions)).unzip();
        self.store.append(&changes)?;
        self.store.append(&decisions.concat())?;
        file::remove(&journal(self.store))?;
        Ok(changes)
    }
}

fn journal(store: &Store) -> PathBuf {
    store.layout().private().join("journal.json")
}
