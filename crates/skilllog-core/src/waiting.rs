//! What waits for the user, counted ahead of time: a session's start cannot afford to analyze.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::fact::{Decision, Evidence, Run};
use crate::facts::{Facts, Unstored};
use crate::proposal::{Proposal, Route, proposals};
use crate::settings::Settings;
use crate::store::{Fact, Store};
use crate::{At, Result, file};

/// A store up to this size is counted on the spot. A larger one waits for the daily job.
const MAX_QUICK_BYTES: u64 = 128 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Waiting {
    /// How many proposals [wait](crate::proposal::Proposal::is_waiting).
    pub proposals: usize,
    /// The projects whose shared entries had not been pushed.
    pub unpushed: Vec<PathBuf>,
    /// The sizes of the evidence and the decisions that were counted.
    counted: [u64; 2],
    /// How many of the proposals are for each skill file.
    #[serde(default)]
    files: BTreeMap<String, usize>,
}

/// Counts the proposals again, and saves the result.
pub fn refresh(store: &Store, settings: &Settings) -> Result<Waiting> {
    let counted = sizes(store);
    let facts = Facts::load(store, None, Unstored::default())?;
    let mut proposals = proposals(facts.analyze(settings).ready, &facts);
    proposals.retain(Proposal::is_waiting);
    let mut files = BTreeMap::new();
    for proposal in &proposals {
        if let Route::File { path } = &proposal.route
            && let Some(path) = path.to_str()
        {
            *files.entry(path.to_owned()).or_default() += 1;
        }
    }
    save(store, Waiting { proposals: proposals.len(), counted, files, ..saved(store) })
}

/// Whether something was decided after the saved count was made.
pub fn predates_a_decision(store: &Store) -> bool {
    let [_, decisions] = saved(store).counted;
    decisions != size::<Decision>(store)
}

/// Notes that every proposal for these `files` was just decided, which is quicker than counting.
pub fn settle(store: &Store, files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let mut saved = saved(store);
    let settled = files.into_iter().filter_map(|file| saved.files.remove(file.to_str()?));
    saved.proposals = saved.proposals.saturating_sub(settled.sum());
    saved.counted[1] = size::<Decision>(store);
    save(store, saved).map(drop)
}

pub fn set_unpushed(store: &Store, unpushed: Vec<PathBuf>) -> Result<()> {
    save(store, Waiting { unpushed, ..saved(store) }).map(drop)
}

/// The saved count, brought up to date where that is quick.
pub fn quickly(store: &Store) -> Result<Waiting> {
    let mut saved = saved(store);
    let sizes = sizes(store);
    if sizes.iter().sum::<u64>() + size::<Run>(store) > MAX_QUICK_BYTES {
        let gone = saved.files.extract_if(.., |file, _| !Path::new(file).exists());
        saved.proposals = saved.proposals.saturating_sub(gone.map(|(_, count)| count).sum());
        return Ok(saved);
    }
    // Skills change while the store does not, so a count is checked before it is shown.
    if saved.counted == sizes && saved.proposals == 0 {
        return Ok(saved);
    }
    refresh(store, &Settings::load(store.layout())?)
}

fn save(store: &Store, waiting: Waiting) -> Result<Waiting> {
    store.create()?;
    let bytes = serde_json::to_vec(&waiting).map_err(Into::into).at("write", &path(store))?;
    file::replace_unsynced(&path(store), &bytes)?;
    Ok(waiting)
}

pub fn saved(store: &Store) -> Waiting {
    fs::read(path(store))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

fn sizes(store: &Store) -> [u64; 2] {
    [size::<Evidence>(store), size::<Decision>(store)]
}

fn size<F: Fact>(store: &Store) -> u64 {
    fs::metadata(store.path::<F>()).map_or(0, |it| it.len())
}

fn path(store: &Store) -> PathBuf {
    store.layout().private().join("waiting.json")
}
