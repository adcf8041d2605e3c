//! Finds what keeps a shared log from reaching the repository's other readers.

use super::{FILE, FOLDER, Sharing};
use crate::repo::{Repo, git, output};

/// Why some entries are on this machine only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delay {
    Ignored,
    Uncommitted,
    Unpushed,
}

impl Delay {
    /// The remedy for [`Delay::Ignored`].
    pub const UNIGNORE: &str = "change the ignore rule that matches .claude/skill-logs*";
}

/// Asks git, so it is for the daily job and not for a hook.
pub fn delay(sharing: &Sharing, repo: &Repo) -> Option<Delay> {
    let says =
        |arguments: &[&str]| output(git(&repo.root).args(arguments)).is_ok_and(|it| !it.is_empty());
    let new_file = if sharing.team { format!("{FOLDER}/new.jsonl") } else { FILE.to_owned() };
    if says(&["check-ignore", "--", &new_file]) {
        Some(Delay::Ignored)
    } else if says(&["--no-optional-locks", "status", "--porcelain", "-uall", "--", FILE, FOLDER]) {
        Some(Delay::Uncommitted)
    } else if says(&["remote"])
        && says(&["rev-list", "-1", "HEAD", "--not", "--remotes", "--", FILE, FOLDER])
    {
        Some(Delay::Unpushed)
    } else {
        None
    }
}
