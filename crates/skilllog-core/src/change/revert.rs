//! Working out the edits that take a change back without touching anyone's later edits.

use std::path::{Path, PathBuf};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::images::{Images, image_name};
use super::{Change, Edit, Step};
use crate::fact::Decision;
use crate::skill::section;
use crate::{Error, Result, file, ledger};

pub(super) fn edits(change: &Change, lessons: &[&Decision], images: &Images) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (at, step) in change.steps.iter().enumerate().rev() {
        let (path, before, after) = match step {
            Step::Write { path, before, after } => (path, before, after),
            Step::Move { from, to } => {
                edits.push(Edit::Move { from: to.clone(), to: from.clone() });
                continue;
            }
        };
        let current = file::read(&after_moves(path, &change.steps[at + 1..]))?;
        let load = |name: &Option<String>| {
            name.as_ref().map(|it| image(it, current.as_deref(), images)).transpose()
        };
        let edited_since = || Error::EditedSince { path: path.clone() };
        let now = current.as_deref().map(image_name);
        let reverted = match (&current, lessons) {
            _ if now == *before => continue,
            (Some(current), [lesson]) => {
                Some(without_lesson(current, lesson).ok_or_else(edited_since)?)
            }
            _ if now == *after => load(before)?,
            (Some(current), _) => {
                let (before, after) = load(before)?.zip(load(after)?).ok_or_else(edited_since)?;
                Some(revert_lines(&before, &after, current).ok_or_else(edited_since)?)
            }
            (None, _) => return Err(edited_since()),
        };
        edits.push(Edit::Write { path: path.clone(), before: current, after: reverted });
    }
    Ok(edits)
}

/// `forget` erases the images of a changelog, but the file still begins with its earlier versions.
fn image(name: &str, current: Option<&[u8]>, images: &Images) -> Result<Vec<u8>> {
    images.load(name).or_else(|error| {
        let mut versions = current.into_iter().flat_map(ledger::versions);
        versions.find(|it| image_name(it) == name).map(<[u8]>::to_vec).ok_or(error)
    })
}

/// Lessons share a section, so one goes by its id. A line that its owner reworded is theirs.
fn without_lesson(current: &[u8], decision: &Decision) -> Option<Vec<u8>> {
    match section::lessons(current).iter().find(|it| it.id == decision.lesson) {
        Some(line) if line.text == decision.text => section::remove(current, &line.id),
        Some(_) => None,
        None => Some(current.to_vec()),
    }
}

/// Where the file at `path` is once `steps` are made.
fn after_moves(path: &Path, steps: &[Step]) -> PathBuf {
    steps.iter().fold(path.to_owned(), |path, step| match step {
        Step::Move { from, to } => match path.strip_prefix(from) {
            Ok(rest) => to.iter().chain(rest).collect(),
            Err(_) => path,
        },
        Step::Write { .. } => path,
    })
}

/// Takes the edit from `before` to `after` out of `current`, unless its lines were edited again.
fn revert_lines(before: &[u8], after: &[u8], current: &[u8]) -> Option<Vec<u8>> {
    let [before, after, mut current]: [Vec<&[u8]>; 3] =
        [before, after, current].map(|it| it.split_inclusive(|&byte| byte == b'\n').collect());
    let mut kept = capture_diff_slices(Algorithm::Myers, &after, &current);
    kept.retain(|op| op.tag() == DiffTag::Equal);
    for ours in capture_diff_slices(Algorithm::Myers, &before, &after).iter().rev() {
        if ours.tag() == DiffTag::Equal {
            continue;
        }
        let lines = ours.new_range();
        let block = kept
            .iter()
            .find(|it| it.old_range().start <= lines.start && lines.end <= it.old_range().end)?;
        let start = block.new_range().start + lines.start - block.old_range().start;
        current.splice(start..start + lines.len(), before[ours.old_range()].iter().copied());
    }
    Some(current.concat())
}
