//! Talks to `origin`, and builds the branch in a temporary worktree.
//!
//! No hook runs, and the user's working tree, index and branches stay as they are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use skilllog_core::file::{self, Lock};
use skilllog_core::ledger;
use skilllog_core::repo::{self, Repo};
use skilllog_host::{Hint, failure};
use tempfile::TempDir;

use super::BRANCH;
use crate::changelog::FileChange;

/// Marks a commit as ours. Any other commit on the branch is a reviewer's.
const EMAIL: &str = "skilllog@noreply.invalid";

/// How much history a shallow clone fetches at first. If that is too little, it fetches all.
const SHALLOW_DEPTH: &str = "--depth=100";

const SCRATCH_PREFIX: &str = "skilllog-pr-";

/// What is checked out: the files at the top, and whatever may be, build or lead to a skill.
const SPARSE_PATTERNS: &str =
    "/*\n!/*/\n.claude\nskills\ncommands\nskill-*\nskills-lock.json\n*.[mM][dD]\n*.md.*\n";

const SETTINGS: [&str; 12] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.safecrlf=false",
    "commit.gpgSign=false",
    "push.gpgSign=false",
    "merge.verifySignatures=false",
    "rerere.enabled=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
];

/// The remote, as it was when it was fetched.
pub struct Origin<'a> {
    repo: &'a Repo,
    pub default_branch: String,
    /// The commit of the default branch.
    pub base: String,
    /// The commit of our branch.
    pub tip: Option<String>,
}

impl<'a> Origin<'a> {
    /// The address as it is configured, before any rewriting.
    pub fn url(repo: &Repo) -> Option<String> {
        run(git(&repo.root).args(["config", "--get", "remote.origin.url"])).ok()
    }

    pub fn fetch(repo: &'a Repo) -> Result<Self> {
        let branch = format!("refs/heads/{BRANCH}");
        let listing =
            run(git(&repo.root).args(["ls-remote", "--symref", "origin", "HEAD", &branch]));
        let listing = listing
            .context("cannot reach origin")
            .hint("check that `git fetch origin` works without a prompt")?;
        let values = |name: &str| -> Vec<&str> {
            listing.lines().filter_map(|line| line.strip_suffix(name)?.strip_suffix('\t')).collect()
        };
        let [target, base] = values("HEAD")[..] else {
            return Err(failure("origin has no default branch", "push your main branch first"));
        };
        let origin = Self {
            repo,
            default_branch: target.trim_start_matches("ref: refs/heads/").to_owned(),
            base: base.to_owned(),
            tip: values(&branch).pop().map(str::to_owned),
        };
        let is_shallow = || {
            run(git(&repo.root).args(["rev-parse", "--is-shallow-repository"]))
                .is_ok_and(|it| it == "true")
        };
        origin.download((origin.tip.is_some() && is_shallow()).then_some(SHALLOW_DEPTH))?;
        if let Some(tip) = &origin.tip
            && run(git(&repo.root).args(["merge-base", base, tip])).is_err()
            && is_shallow()
        {
            origin.download(Some("--unshallow"))?;
        }
        Ok(origin)
    }

    fn download(&self, depth: Option<&str>) -> Result<()> {
        let mut fetch = git(&self.repo.root);
        fetch.args([
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
        ]);
        fetch.args(depth).args(["origin", &self.base]).args(&self.tip);
        run(&mut fetch).map(drop).context("cannot fetch from origin")
    }

    /// Whether anyone else has committed to the branch, or amended a commit of ours.
    pub fn has_reviewers_commits(&self, tip: &str) -> Result<bool> {
        let range = format!("{}..{tip}", self.base);
        let emails = run(git(&self.repo.root).args([
            "log",
            "--no-show-signature",
            "--format=%ae%n%ce",
            &range,
        ]))?;
        Ok(emails.lines().any(|email| email != EMAIL))
    }

    /// Sets the branch to `commit`, or deletes it, unless it has moved since it was fetched.
    pub fn push(&self, commit: Option<&str>) -> Result<()> {
        let branch = format!("refs/heads/{BRANCH}");
        let lease = format!("--force-with-lease={branch}:{}", self.tip.as_deref().unwrap_or(""));
        let mut push = git(&self.repo.root);
        push.args(["push", "--quiet", "--no-follow-tags", &lease, "origin"]);
        let pushed = run(push.arg(format!("{}:{branch}", commit.unwrap_or(""))));
        pushed
            .map(drop)
            .with_context(|| format!("cannot push {BRANCH}"))
            .hint("if someone has just pushed to it, run again; a workflow needs `contents: write`")
    }
}

/// Whether the checkout's HEAD includes `commit`.
pub fn has_pulled(repo: &Repo, commit: &str) -> bool {
    run(git(&repo.root).args(["merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD"]))
        .is_ok()
}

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

fn git(folder: &Path) -> Command {
    let mut git = repo::git(folder);
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_LFS_SKIP_SMUDGE", "1");
    git
}

fn run(git: &mut Command) -> Result<String> {
    Ok(repo::output(git)?.trim_end().to_owned())
}
