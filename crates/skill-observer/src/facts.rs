//! What transcripts add to the store, and the saving of it.

use std::collections::BTreeSet;
use std::fmt;

use skilllog_core::fact::{Activity, Evidence, Run, Scope, SkillRead, Tombstone};
use skilllog_core::store::{self, Fact, Store};
use skilllog_core::{Result, file, shared_log};
use skilllog_host::count;

/// The ids of entries that may have reached the store but not yet their repository's log.
const UNSHARED_FILE: &str = "unshared";

/// The same fact may be here more than once. The store keeps one.
#[derive(Debug, Default)]
pub struct Facts {
    pub runs: Vec<Run>,
    /// Includes `dismissed` entries, which only take back what a shorter transcript suggested.
    pub evidence: Vec<Evidence>,
    pub activity: Vec<Activity>,
    pub reads: Vec<SkillRead>,
}

/// The numbers of facts that were new to the store.
#[derive(Default)]
pub struct Saved {
    pub runs: usize,
    pub corrections: usize,
}

impl Facts {
    pub fn extend(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.evidence.extend(other.evidence);
        self.activity.extend(other.activity);
        self.reads.extend(other.reads);
    }

    /// Stores what is new, and shares it where the user chose to. It does not wait for the disk:
    /// what a power cut takes, the next sweep finds again.
    pub fn save(&self, store: &Store) -> Result<Saved> {
        let runs = store.append_unsynced(&self.runs)?.len();
        store.append_unsynced(&self.activity)?;
        store.append_unsynced(&self.reads)?;
        let corrections = self.save_evidence(store)?.iter().filter(|it| !it.dismissed).count();
        Ok(Saved { runs, corrections })
    }

    /// The facts that [`Self::save`] would add, once each.
    pub fn unsaved(self, store: &Store) -> Result<Self> {
        let forgotten: Vec<Tombstone> = store.read()?;
        Ok(Self {
            runs: unsaved(self.runs, store, &forgotten)?,
            evidence: unsaved(self.evidence, store, &forgotten)?,
            activity: unsaved(self.activity, store, &forgotten)?,
            reads: unsaved(self.reads, store, &forgotten)?,
        })
    }

    /// Waits until every type of fact that [`Self::save`] writes is on the disk.
    pub fn sync(store: &Store) -> Result<()> {
        store.sync::<Run>()?;
        store.sync::<Evidence>()?;
        store.sync::<Activity>()?;
        store.sync::<SkillRead>()
    }

    /// An entry is shared once, when it is first stored, so that a line which the user takes out of
    /// the log stays out. A note of intent lets the next run finish after a failure in between.
    fn save_evidence(&self, store: &Store) -> Result<Vec<&Evidence>> {
        let path = store.layout().private().join(UNSHARED_FILE);
        let in_projects =
            || self.evidence.iter().filter(|it| matches!(it.scope, Scope::Project(_)));
        if !path.exists()
            && (in_projects().next().is_none() || shared_log::sharing(store)?.is_empty())
        {
            return store.append_unsynced(&self.evidence);
        }
        let _lock = store.lock(UNSHARED_FILE)?;
        let earlier = file::read_text(&path)?.unwrap_or_default();
        let earlier: BTreeSet<&str> = earlier.lines().collect();
        let mut intended = earlier.clone();
        intended.extend(in_projects().map(|it| &*it.id));
        file::replace_unsynced(&path, Vec::from_iter(intended).join("\n").as_bytes())?;

        let added = store.append_unsynced(&self.evidence)?;
        let stored: Vec<Evidence> = if earlier.is_empty() { Vec::new() } else { store.read()? };
        let is_left_over = |entry: &&Evidence| {
            earlier.contains(&*entry.id) && added.iter().all(|it| it.id != entry.id)
        };
        let entries: Vec<_> =
            stored.iter().filter(is_left_over).chain(added.iter().copied()).collect();
        shared_log::share(store, &entries)?;
        file::remove(&path)?;
        Ok(added)
    }
}

fn unsaved<F: Fact>(facts: Vec<F>, store: &Store, forgotten: &[Tombstone]) -> Result<Vec<F>> {
    fn find<'a, F: Fact>(sorted: &'a [F], id: &str) -> Option<&'a F> {
        sorted.binary_search_by(|fact| fact.id().cmp(id)).ok().map(|at| &sorted[at])
    }
    let stored: Vec<F> = if facts.is_empty() { Vec::new() } else { store.read()? };
    let mut facts = store::distinct(facts);
    facts.retain(|fact| {
        fact.admits(find(&stored, fact.id()))
            && fact.erased_with().iter().all(|id| find(forgotten, id).is_none())
    });
    Ok(facts)
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} and {}",
            count(self.runs, "new run"),
            count(self.corrections, "new correction")
        )
    }
}
