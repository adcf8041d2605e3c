//! Joins the changes that write one file after each other, so that the disk is waited for once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Step;

/// The changes to one file.
pub(super) struct Chain {
    /// One write, from what the first change found to what the last one leaves.
    pub steps: [Step; 1],
    /// Their positions.
    pub changes: Vec<usize>,
}

/// `None` unless each change is at most one write, and goes on from the last to that file.
pub(super) fn of<'a>(changes: impl Iterator<Item = &'a [Step]>) -> Option<Vec<Chain>> {
    let mut chains = BTreeMap::new();
    for (at, steps) in changes.enumerate().filter(|(_, steps)| !steps.is_empty()) {
        let [step @ Step::Write { path, before, after }] = steps else { return None };
        // Two skills may be links to one file.
        match chains.entry(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            Entry::Vacant(entry) => {
                entry.insert(Chain { steps: [step.clone()], changes: vec![at] });
            }
            Entry::Occupied(entry) => {
                let Chain { steps: [Step::Write { after: last, .. }], changes } = entry.into_mut()
                else {
                    return None;
                };
                if last != before {
                    return None;
                }
                last.clone_from(after);
                changes.push(at);
            }
        }
    }
    Some(chains.into_values().collect())
}
