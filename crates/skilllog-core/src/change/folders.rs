//! The folders that changes bring about, which go again once they are empty.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Change, Step};

/// The folders that `steps` will create, or fill while they are among `ours`.
pub(super) fn needed(steps: &[Step], ours: &FxHashSet<PathBuf>) -> Option<BTreeSet<PathBuf>> {
    let mut new = steps.iter().filter_map(new_path).peekable();
    new.peek()?;
    let is_ours = |folder: &&Path| ours.contains(*folder) || !super::step::exists(folder);
    let folders = new.flat_map(|path| path.ancestors().skip(1).take_while(is_ours));
    Some(folders.map(Path::to_owned).collect())
}

/// The folders that go with `change`. Where it has no record of them, the folder of each file
/// that it created is taken to be one.
pub(super) fn of(change: &Change) -> BTreeSet<PathBuf> {
    change.folders.clone().unwrap_or_else(|| {
        let writes = change.steps.iter().filter(|it| matches!(it, Step::Write { .. }));
        writes.filter_map(|it| Some(new_path(it)?.parent()?.to_owned())).collect()
    })
}

/// Removes those of the folders of `change` that are empty, innermost first.
pub(super) fn prune(change: &Change) {
    for folder in change.folders.iter().flatten().rev() {
        // One that holds anything stays.
        let _ = fs::remove_dir(folder);
    }
}

/// Where a step puts something that was not there.
fn new_path(step: &Step) -> Option<&Path> {
    matches!(step, Step::Write { before: None, .. } | Step::Move { .. }).then(|| step.path())
}
