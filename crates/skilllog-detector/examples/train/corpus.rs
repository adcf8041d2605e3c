//! Reads labelled transcripts, and splits their owners into folds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skilllog_core::fact::Category;
use skilllog_core::transcript::{self, Turn};

pub const FOLDS: usize = 5;

/// What is known about a turn. `None` means that the label is unsure.
#[derive(Clone, Default, Deserialize)]
pub struct Label {
    pub correction: Option<bool>,
    /// The run at fault, `"unsure"`, or `None` for no run.
    pub skill_uuid: Option<String>,
    pub category: Option<Category>,
    pub reusable: Option<bool>,
}

pub struct Case {
    pub turn: Turn,
    /// A turn without one is left out of training, and counts as no correction in the figures.
    pub label: Option<Label>,
    /// Who wrote it: a person, or a file of model-written examples.
    pub owner: String,
    /// Model-written cases are in no fold: they always train and are never scored.
    pub fold: Option<usize>,
}

impl Case {
    pub fn run_uuid(&self, index: usize) -> Option<&str> {
        self.turn.runs.iter().find(|run| run.index == index)?.stamp.uuid.as_deref()
    }
}

pub struct Corpus {
    pub cases: Vec<Case>,
    /// The owners in each fold.
    pub owners: [Vec<String>; FOLDS],
    /// The owner and the label of each turn, by uuid. It includes those that the reader does not find.
    pub turns: BTreeMap<String, (String, Label)>,
    /// The owner of each run and whether it was corrected, by uuid.
    pub runs: BTreeMap<String, (String, Option<bool>)>,
}

#[derive(Deserialize)]
struct Line {
    /// `OWNER+REPOSITORY/SESSION.jsonl`
    file: String,
    uuid: String,
    #[serde(flatten)]
    subject: Subject,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Subject {
    Turn(Label),
    Run { corrected: Option<bool> },
}

impl Corpus {
    pub fn read(folder: &Path, labels: &Path) -> Result<Self> {
        let (mut files, mut turns, mut runs) = (BTreeSet::new(), BTreeMap::new(), BTreeMap::new());
        for Line { file, uuid, subject } in json_lines(labels)? {
            match subject {
                Subject::Turn(label) => drop(turns.insert(uuid, (owner_of(&file), label))),
                Subject::Run { corrected } => drop(runs.insert(uuid, (owner_of(&file), corrected))),
            }
            files.insert(file);
        }
        let owners = split(
            turns.values().map(|(owner, _)| owner).chain(runs.values().map(|(owner, _)| owner)),
        );
        ensure!(
            owners.iter().all(|fold| !fold.is_empty()),
            "the labels need at least {FOLDS} owners"
        );

        let (mut cases, mut seen) = (Vec::new(), BTreeSet::new());
        for file in files {
            let owner = owner_of(&file);
            let fold = owners.iter().position(|fold| fold.contains(&owner));
            for turn in transcript::read(&folder.join(file))?.turns {
                // A forked session repeats the turns of its origin.
                if let Some(uuid) = turn.stamp.uuid.clone().filter(|uuid| seen.insert(uuid.clone()))
                {
                    let label = turns.get(&uuid).map(|(_, label)| label.clone());
                    cases.push(Case { turn, label, owner: owner.clone(), fold });
                }
            }
        }
        Ok(Self { cases, owners, turns, runs })
    }
}

pub fn json_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let context = || format!("cannot read {}", path.display());
    let text = fs::read_to_string(path).with_context(context)?;
    let values =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    values.collect::<Result<_, _>>().with_context(context)
}

fn owner_of(file: &str) -> String {
    file.split(['+', '/']).next().unwrap_or(file).to_owned()
}

/// Deals owners into folds of about equal size, largest first. `labels` names the owner of each label.
fn split<'a>(labels: impl Iterator<Item = &'a String>) -> [Vec<String>; FOLDS] {
    let mut sizes = BTreeMap::<_, usize>::new();
    labels.for_each(|owner| *sizes.entry(owner).or_default() += 1);
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let mut folds: [(usize, Vec<String>); FOLDS] = Default::default();
    for (owner, size) in sizes {
        let smallest = folds.iter_mut().min_by_key(|(total, _)| *total).expect("there are folds");
        smallest.0 += size;
        smallest.1.push(owner.clone());
    }
    folds.map(|(_, owners)| owners)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_is_in_one_fold_with_all_their_repositories() {
        let files = ["a+x/1", "a+y/1", "b+x/1", "c/1", "d+x/1", "e+x/1", "f+x/1"];
        let folds = split(files.map(owner_of).iter());
        assert_eq!(folds, [vec!["a"], vec!["b", "f"], vec!["c"], vec!["d"], vec!["e"]]);
    }
}
