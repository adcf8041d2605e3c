//! Finds from when a lesson that was accepted elsewhere has been in a checkout.
//!
//! A merge teaches the model nothing until it is pulled, and only git's reflog knows when that was.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::id;
use crate::repo::{Repo, git, output};
use crate::skill::section;
use crate::store::Fact;
use crate::timestamp::Timestamp;

/// The daily job stores these, since git drops reflog entries after 90 days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub id: String,
    pub timestamp: Timestamp,
}

impl Arrival {
    pub(crate) fn id_of(project: &Path, lesson: &str) -> String {
        id::of(&[b"arrival", project.as_os_str().as_encoded_bytes(), lesson.as_bytes()])
    }
}

impl Fact for Arrival {
    const FILE: &'static str = "arrivals.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

/// For each lesson that `files` ever held, when HEAD first stood at a commit with it.
pub(crate) fn first_seen(
    repo: &Repo,
    files: &[PathBuf],
) -> io::Result<FxHashMap<String, Timestamp>> {
    let visits = visits(repo)?;
    let mut first_seen = FxHashMap::default();
    if visits.is_empty() {
        return Ok(first_seen);
    }
    let empty_tree = output(git(&repo.root).args(["hash-object", "-t", "tree", "--stdin"]))?;
    let trees = || visits.iter().map(|(tree, _)| tree.as_str());
    let steps = [empty_tree.trim()].into_iter().chain(trees()).zip(trees());
    let steps: Vec<String> = steps.map(|(from, to)| format!("{from} {to}")).collect();
    let mut input = tempfile::tempfile()?;
    writeln!(input, "{}", steps.join("\n"))?;
    input.rewind()?;

    let mut diff = git(&repo.root);
    diff.args(["--literal-pathspecs", "diff-tree", "--stdin", "-r", "--text", "--unified=0", "--"]);
    let diffs = output(diff.args(files).stdin(input))?;
    // Git repeats each line of its input above the diff for it.
    let times: FxHashMap<&str, Timestamp> =
        steps.iter().zip(&visits).map(|(step, (_, time))| (step.as_str(), *time)).collect();
    let mut time = Timestamp::default();
    for line in diffs.lines() {
        time = times.get(line).copied().unwrap_or(time);
        for lesson in section::lessons(line.strip_prefix('+').unwrap_or_default().as_bytes()) {
            first_seen.entry(lesson.id).or_insert(time);
        }
    }
    Ok(first_seen)
}

/// Each tree that HEAD has stood at, with the first time that it did, oldest first.
fn visits(repo: &Repo) -> io::Result<Vec<(String, Timestamp)>> {
    let arguments =
        ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%T %gd"];
    let reflog = output(git(&repo.root).args(arguments))?;
    let visits = reflog.lines().rev().filter_map(|line| {
        let (tree, seconds) = line.strip_suffix('}')?.split_once(" HEAD@{")?;
        Some((
            tree.to_owned(),
            Timestamp::from_millis(seconds.parse::<i64>().ok()?.checked_mul(1000)?),
        ))
    });
    let mut seen = FxHashSet::default();
    Ok(visits.filter(|(tree, _)| seen.insert(tree.clone())).collect())
}
