//! Finding the git repository around a folder, and asking git what it tracks.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxHashSet;

use crate::jsonl::BadLine;
use crate::text::redact;
use crate::{At, Error, Result, file};

/// A larger log or changelog is reported and not read. A log of 100,000 entries is half of this.
const MAX_OWN_FILE_BYTES: u64 = 128 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Repo {
    /// The top of this working tree.
    pub root: PathBuf,
    /// The top of the main checkout, which names the project. It differs in a linked worktree.
    pub main: PathBuf,
}

impl Repo {
    /// The repository that holds `folder`. This starts no process, so hooks can afford it.
    pub fn find(folder: &Path) -> Option<Self> {
        let folder = fs::canonicalize(folder).ok()?;
        let root = folder.ancestors().find(|it| it.join(".git").exists())?.to_owned();
        let main = main_checkout(&root).unwrap_or_else(|| root.clone());
        Some(Self { root, main })
    }

    /// Whether `path`, with links resolved, is a file in this working tree that git tracks.
    pub fn tracks(&self, path: &Path) -> bool {
        let Ok(path) = fs::canonicalize(path) else { return false };
        let Ok(relative) = path.strip_prefix(&self.root) else { return false };
        let mut git = git(&self.root);
        git.args(["--literal-pathspecs", "ls-files", "--error-unmatch", "--"]).arg(relative);
        git.output().is_ok_and(|output| output.status.success())
    }

    /// Every Markdown file that git tracks in this working tree.
    pub fn tracked_markdown(&self) -> Result<FxHashSet<PathBuf>> {
        let listing = output(git(&self.root).args(["ls-files", "-z", "--", ":(icase)*.md"]));
        let listing = listing.at("list the files of", &self.root)?;
        Ok(listing.split_terminator('\0').map(|file| self.root.join(file)).collect())
    }

    /// The path of a file that we write in this working tree. A committed link must not steer
    /// that write elsewhere, so no part of `relative` may be one that leaves the tree.
    pub fn own_path(&self, relative: &Path) -> Result<PathBuf> {
        let path = self.root.join(relative);
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok());
        let resolved = fs::canonicalize(existing.unwrap_or(&self.root)).at("resolve", &path)?;
        let is_inside =
            resolved.starts_with(&self.root) && !resolved.starts_with(self.root.join(".git"));
        if !is_inside || path.is_symlink() {
            return Err(Error::OutsideRepository { path });
        }
        Ok(path)
    }

    /// The files in a folder of ours that have this extension, sorted.
    pub(crate) fn own_files(
        &self,
        folder: &Path,
        extension: &str,
        faults: &mut Vec<BadLine>,
    ) -> Vec<PathBuf> {
        let list = || {
            let folder = self.own_path(folder)?;
            let entries = file::optional(folder.read_dir()).at("read", &folder)?;
            entries.into_iter().flatten().map(|it| Ok(it.at("read", &folder)?.path())).collect()
        };
        let mut paths: Vec<PathBuf> = or_fault(list(), &self.root.join(folder), faults);
        paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)));
        paths.sort();
        paths
    }

    /// The bytes of a file of ours. Anyone may have committed it, so one that cannot be read is
    /// added to `faults` and stops nothing.
    pub(crate) fn read_own(&self, path: &Path, faults: &mut Vec<BadLine>) -> Vec<u8> {
        let read = || {
            let path = self.own_path(path)?;
            match file::optional(path.metadata()).at("read", &path)? {
                Some(it) if !it.is_file() || it.len() > MAX_OWN_FILE_BYTES => {
                    let cause = format!("it is no file of at most {} MB", MAX_OWN_FILE_BYTES >> 20);
                    Err(io::Error::other(cause)).at("read", &path)
                }
                _ => Ok(file::read(&path)?.unwrap_or_default()),
            }
        };
        or_fault(read(), &self.root.join(path), faults)
    }
}

fn or_fault<T: Default>(result: Result<T>, path: &Path, faults: &mut Vec<BadLine>) -> T {
    result.unwrap_or_else(|error| {
        let cause = match error {
            Error::Io { source, .. } => format!("not read: {source}"),
            _ => "not read: it is a link, or lies behind one".to_owned(),
        };
        faults.push(BadLine { path: path.to_owned(), line: 1, cause });
        T::default()
    })
}

/// What a [`git`] command prints. If it fails, the error is what it said.
pub fn output(command: &mut Command) -> io::Result<String> {
    let output = file::optional(command.output())?;
    let output = output.ok_or_else(|| io::Error::other("`git` is not on PATH"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(redact(String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

/// The project that `folder` belongs to: its main checkout, or itself outside a repository.
pub fn project_of(folder: &Path) -> PathBuf {
    if let Some(repo) = Repo::find(folder) {
        return repo.main;
    }
    // A worktree that was removed is still known by its place inside the main checkout.
    let text = folder.to_string_lossy();
    let slashed = text.replace('\\', "/");
    let worktrees =
        ["/.claude/worktrees/", "/.worktrees/", "/.git/"].iter().find_map(|it| slashed.find(it));
    worktrees.map_or_else(|| folder.to_owned(), |at| project_of(Path::new(&text[..at])))
}

/// A git command for the repository at `folder`, even when we were started by a git hook.
pub fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    command
}

/// A linked worktree's `.git` is a file that leads to the main checkout's `.git` folder.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(root.join(".git")).ok()?;
    let git_folder = root.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = fs::read_to_string(git_folder.join("commondir")).ok()?;
    let common = fs::canonicalize(git_folder.join(common.trim())).ok()?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}
