//! Builds the branch in a temporary worktree, so that the user's working tree, index and branches
//! stay as they are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use skilllog_core::file::{self, Lock};
use skilllog_core::ledger;
use skilllog_core::repo::Repo;
use tempfile::TempDir;

use super::BRANCH;
use super::git::{EMAIL, git, run};
use super::origin::Origin;
use crate::changelog::FileChange;

const SCRATCH_PREFIX: &str = "skilllog-pr-";

/// What is checked out: the files at the top, and whatever may be, build or lead to a skill.
const SPARSE_PATTERNS: &str =
    "/*\n!/*/\n.claude\nskills\ncommands\nskill-*\nskills-lock.json\n*.[mM][dD]\n*.md.*\n";

/// A detached worktree that is removed on drop.
pub struct Scratch {
    /// It belongs to the same project as the user's checkout.
    pub repo: Repo,
    owner: PathBuf,
    _in_use: Lock,
    _folder: TempDir,
}

impl Scratch {
    pub fn new(owner: &Repo, commit: &str) -> Result<Self> {
        remove_abandoned(&owner.root)?;
        let folder = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir()?;
        let root = folder.path().canonicalize()?.join("skilllog");
        let scratch = Self {
            _in_use: Lock::acquire(&root.with_extension("lock"))?,
            repo: Repo { root, main: owner.main.clone() },
            owner: owner.root.clone(),
            _folder: folder,
        };
        let mut add = git(&owner.root);
        run(add
            .args(["worktree", "add", "--detach", "--no-checkout"])
            .arg(&scratch.repo.root)
            .arg(commit))?;
        scratch.check_out(SPARSE_PATTERNS)?;
        // The folder that such a link leads to may hold nothing that the patterns match.
        let changelogs = Path::new(ledger::CHANGELOGS);
        if changelogs.ancestors().any(|it| scratch.repo.root.join(it).is_symlink()) {
            scratch.check_out("/*\n")?;
        }
        Ok(scratch)
    }

    fn check_out(&self, patterns: &str) -> Result<()> {
        let path = self.run(&["rev-parse", "--git-path", "info/sparse-checkout"])?;
        file::replace_unsynced(&self.repo.root.join(path), patterns.as_bytes())?;
        self.reset("HEAD")
    }

    pub fn reset(&self, commit: &str) -> Result<()> {
        self.run(&["reset", "--quiet", "--hard", commit]).map(drop)
    }

    /// Merges the default branch, and tells whether that went without a conflict.
    pub fn merge(&self, origin: &Origin) -> Result<bool> {
        let message = format!("Merge {} into {BRANCH}", origin.default_branch);
        match self.run(&["merge", "--quiet", "--ff", "--message", &message, &origin.base]) {
            Ok(_) => Ok(true),
            Err(_) if !self.run(&["ls-files", "--unmerged"])?.is_empty() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Commits these files alone, and returns the commit.
    pub fn commit(&self, files: &BTreeMap<PathBuf, Vec<u8>>, message: &str) -> Result<String> {
        for (path, bytes) in files {
            file::replace_unsynced(path, bytes)?;
            run(self.git().args(["update-index", "--add", "--"]).arg(path.canonicalize()?))?;
        }
        self.run(&["commit", "--quiet", "--cleanup=whitespace", "--message", message])?;
        self.run(&["rev-parse", "HEAD"])
    }

    /// What merging this would do to `base`, a reviewer's edits included and changelogs left out.
    pub fn changes_since(&self, base: &str) -> Result<BTreeMap<String, FileChange>> {
        let listing = self.run(&["diff-tree", "-r", "-z", "--name-only", base, "HEAD"])?;
        let files = listing
            .split_terminator('\0')
            .filter(|it| !Path::new(it).starts_with(ledger::CHANGELOGS));
        // Git prints nothing for a file that a commit lacks.
        let bytes = |commit: &str, file: &str| {
            anyhow::Ok(
                self.git().args(["cat-file", "blob", &format!("{commit}:{file}")]).output()?.stdout,
            )
        };
        files
            .map(|file| {
                Ok((
                    file.to_owned(),
                    FileChange { before: bytes(base, file)?, after: bytes("HEAD", file)? },
                ))
            })
            .collect()
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        run(self.git().args(arguments)).with_context(|| format!("`git {}` failed", arguments[0]))
    }

    fn git(&self) -> Command {
        let mut git = git(&self.repo.root);
        git.args(["-c", "core.sparseCheckout=true", "-c", "core.sparseCheckoutCone=false"]);
        git.args(["-c", "index.sparse=false"]);
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "skilllog").env(format!("GIT_{role}_EMAIL"), EMAIL);
        }
        git
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_worktree(&self.owner, &self.repo.root);
    }
}

/// Removes the worktrees of runs that were killed.
fn remove_abandoned(owner: &Path) -> Result<()> {
    let listing = run(git(owner).args(["worktree", "list", "--porcelain"]))?;
    for root in listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new) {
        let folder = root.parent().and_then(Path::file_name).unwrap_or_default();
        if root.ends_with("skilllog")
            && folder.to_string_lossy().starts_with(SCRATCH_PREFIX)
            && !matches!(Lock::try_acquire(&root.with_extension("lock")), Ok(None))
        {
            remove_worktree(owner, root);
        }
    }
    Ok(())
}

fn remove_worktree(owner: &Path, root: &Path) {
    // What cannot be removed now is tried again by the next run.
    let _ = run(git(owner).args(["worktree", "remove", "--force", "--force"]).arg(root));
}
