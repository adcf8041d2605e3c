//! Fetches from `origin`, and pushes our branch to it.

use anyhow::{Context, Result};
use skilllog_core::repo::Repo;
use skilllog_host::{Hint, failure};

use super::BRANCH;
use super::git::{EMAIL, git, run};

/// How much history a shallow clone fetches at first. If that is too little, it fetches all.
const SHALLOW_DEPTH: &str = "--depth=100";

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
