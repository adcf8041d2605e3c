//! Finds what keeps a shared log from reaching the repository's other readers.

use super::{FILE, FOLDER, Sharing, read, sharing};
use crate::repo::{Repo, git, output};
use crate::store::Store;
use crate::text::one_line;
use crate::{Result, facts, ledger};

/// Why some entries are on this machine only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delay {
    Ignored,
    Uncommitted,
    Unpushed,
}

/// Something for `doctor` to report. It quotes no entry.
#[derive(Debug)]
pub struct Problem {
    pub problem: String,
    pub fix: String,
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

impl Delay {
    pub fn problem(self, sharing: &Sharing, project: &str) -> Problem {
        let log = sharing.destination().display();
        let (state, fix) = match self {
            Self::Ignored => (
                "is ignored by git",
                format!("change the rule that `git check-ignore -v {log}` names"),
            ),
            Self::Uncommitted => {
                ("has entries that are not committed", format!("commit {log} and push it"))
            }
            Self::Unpushed => {
                ("has entries that are not pushed", "run `git push` there".to_owned())
            }
        };
        Problem { problem: format!("the shared log of {project} {state}"), fix }
    }
}

/// The problems of the repository `here` and of those that the user shares with.
pub fn check(store: &Store, here: Option<&Repo>) -> Result<Vec<Problem>> {
    let name = |path| one_line(&store.layout().abbreviate(path));
    let mut problems = Vec::new();
    let sharing = sharing(store)?;
    for sharing in &sharing {
        let project = name(&sharing.project);
        problems.extend(match sharing.repo() {
            Some(repo) => delay(sharing, &repo).map(|delay| delay.problem(sharing, &project)),
            None => Some(Problem {
                problem: format!("{project} is shared with, but is no longer a repository"),
                fix: "run `skilllog init --project` in its new place, or with --stop to drop it"
                    .into(),
            }),
        });
    }
    for repo in facts::repositories(store, here)? {
        let bad_lines = [read(&repo).bad_lines, ledger::read(&repo).1].concat();
        problems.extend(bad_lines.chunk_by(|a, b| a.path == b.path).map(|lines| {
            let file = one_line(&store.layout().abbreviate(&lines[0].path));
            Problem {
                problem: format!(
                    "{file}:{} cannot be read ({} in all)",
                    lines[0].line,
                    lines.len()
                ),
                fix: "`skill-analyzer --dry-run` there names the cause".to_owned(),
            }
        }));
    }
    Ok(problems)
}
