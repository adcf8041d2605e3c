//! The single file operations that make up a change, each safe to repeat.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::images::{Images, image_name};
use crate::{At, Error, Result, file};

/// An operation that is yet to be made.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Replaces a file that must still hold `before`. `None` stands for no file.
    Write { path: PathBuf, before: Option<Vec<u8>>, after: Option<Vec<u8>> },
    /// Renames a file, link or folder. Nothing may be at `to`.
    Move { from: PathBuf, to: PathBuf },
}

/// An [`Edit`] as it is recorded, with the names of images in place of bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    Write { path: PathBuf, before: Option<String>, after: Option<String> },
    Move { from: PathBuf, to: PathBuf },
}

impl Edit {
    pub(super) fn images(&self) -> impl Iterator<Item = &[u8]> {
        let images = match self {
            Self::Write { before, after, .. } => [before.as_deref(), after.as_deref()],
            Self::Move { .. } => [None, None],
        };
        images.into_iter().flatten()
    }
}

impl Step {
    pub(super) fn prepare(edit: Edit, images: &Images) -> Result<Self> {
        let save = |bytes: Option<Vec<u8>>| bytes.map(|it| images.save(&it)).transpose();
        Ok(match edit {
            Edit::Write { path, before, after } => {
                Self::Write { path, before: save(before)?, after: save(after)? }
            }
            Edit::Move { from, to } => Self::Move { from, to },
        })
    }

    /// Where its result is.
    pub fn path(&self) -> &Path {
        match self {
            Self::Write { path, .. } | Self::Move { to: path, .. } => path,
        }
    }

    fn inverse(&self) -> Self {
        match self.clone() {
            Self::Write { path, before, after } => {
                Self::Write { path, before: after, after: before }
            }
            Self::Move { from, to } => Self::Move { from: to, to: from },
        }
    }

    fn is_done(&self) -> bool {
        match self {
            Self::Write { path, after, .. } => image_name_of(path).is_ok_and(|it| it == *after),
            Self::Move { from, to } => !exists(from) && exists(to),
        }
    }

    fn perform(&self, images: &Images) -> Result<()> {
        match self {
            Self::Write { path, before, .. } if image_name_of(path)? != *before => {
                Err(Error::EditedSince { path: path.clone() })
            }
            Self::Write { path, after: Some(after), .. } => {
                file::replace(path, &images.load(after)?)
            }
            Self::Write { path, after: None, .. } => file::remove(path),
            Self::Move { to, .. } if exists(to) => Err(Error::Occupied { path: to.clone() }),
            Self::Move { from, to } => {
                to.parent().map_or(Ok(()), fs::create_dir_all).at("create", to)?;
                fs::rename(from, to).at("move", from)
            }
        }
    }
}

/// Performs every step, or rolls back those that it did.
pub(super) fn perform(steps: &[Step], images: &Images) -> Result<()> {
    perform_from(0, steps, images)
}

/// Takes back steps that were all performed.
pub(super) fn reverse(steps: &[Step], images: &Images) -> Result<()> {
    perform(&steps.iter().rev().map(Step::inverse).collect::<Vec<_>>(), images)
}

/// For each of a killed process's changes, whether it was made. One whose file a later change has
/// written again no longer shows it, so the later one has to tell.
pub(super) fn made<'a>(changes: impl DoubleEndedIterator<Item = &'a [Step]>) -> Vec<bool> {
    let mut replaced = FxHashSet::default();
    let backwards = changes.rev().map(|steps| {
        let is_made = steps.last().is_some_and(|last| match last {
            Step::Write { path, after, .. } if replaced.contains(&(path, after)) => true,
            _ => last.is_done(),
        });
        if let (true, [Step::Write { path, before, .. }, ..]) = (is_made, steps) {
            replaced.insert((path, before));
        }
        is_made
    });
    let mut made: Vec<bool> = backwards.collect();
    made.reverse();
    made
}

/// Performs the steps that a killed process did not reach.
pub(super) fn resume(steps: &[Step], images: &Images) -> Result<()> {
    steps.iter().for_each(|step| file::remove_temporary(step.path()));
    // A later step can hide an earlier one, as when a file is written and then moved.
    perform_from(steps.iter().rposition(Step::is_done).map_or(0, |at| at + 1), steps, images)
}

fn perform_from(first: usize, steps: &[Step], images: &Images) -> Result<()> {
    for (at, step) in steps.iter().enumerate().skip(first) {
        if let Err(error) = step.perform(images) {
            // The first failure is the one to report. The images keep every version regardless.
            let _ = steps[..at].iter().rev().try_for_each(|it| it.inverse().perform(images));
            return Err(error);
        }
    }
    Ok(())
}

pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn image_name_of(path: &Path) -> Result<Option<String>> {
    Ok(file::read(path)?.as_deref().map(image_name))
}
