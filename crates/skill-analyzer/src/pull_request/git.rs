//! Runs git so that no hook, prompt or setting of the user's gets in the way.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use skilllog_core::repo::{self, Repo};

/// Marks a commit as ours. Any other commit on the branch is a reviewer's.
pub const EMAIL: &str = "skilllog@noreply.invalid";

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

pub fn git(folder: &Path) -> Command {
    let mut git = repo::git(folder);
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_LFS_SKIP_SMUDGE", "1");
    git
}

pub fn run(git: &mut Command) -> Result<String> {
    Ok(repo::output(git)?.trim_end().to_owned())
}

/// Whether the checkout's HEAD includes `commit`.
pub fn has_pulled(repo: &Repo, commit: &str) -> bool {
    run(git(&repo.root).args(["merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD"]))
        .is_ok()
}
