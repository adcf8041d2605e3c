//! Checks the shared logs and changelogs. It quotes no entry.

use anyhow::Result;
use skilllog_core::repo::Repo;
use skilllog_core::shared_log::{self, Delay};
use skilllog_core::{facts, ledger};
use skilllog_host::{Host, count};

use super::Check;

/// Entries that wait for a commit are no problem, but they are mentioned: CI cannot see them.
pub fn shared_logs(check: &mut Check, host: &Host) -> Result<String> {
    let store = host.store()?;
    let mut found = Vec::new();
    for sharing in shared_log::sharing(&store)? {
        let project = host.layout.abbreviate(&sharing.project);
        match sharing.repo().map(|repo| shared_log::delay(&sharing, &repo)) {
            None => check.problem(
                format!("{project} is no longer a repository"),
                "run `skilllog init --project --stop` outside any repository",
            ),
            Some(Some(Delay::Ignored)) => {
                check.problem(format!("the log of {project} is ignored by git"), Delay::UNIGNORE);
            }
            Some(Some(Delay::Uncommitted)) => found.push(format!("{project} (not committed)")),
            Some(Some(Delay::Unpushed)) => found.push(format!("{project} (not pushed)")),
            Some(None) => found.push(project),
        }
    }
    for repo in facts::repositories(&store, Repo::find(&host.cwd).as_ref())? {
        let bad_lines = [shared_log::read(&repo).bad_lines, ledger::read(&repo).1].concat();
        for lines in bad_lines.chunk_by(|a, b| a.path == b.path) {
            let file = host.layout.abbreviate(&lines[0].path);
            check.problem(
                format!("{file}:{}: {} cannot be read", lines[0].line, count(lines.len(), "line")),
                "`skill-analyzer --dry-run` in that repository names the cause",
            );
        }
    }
    let is_unused = found.is_empty() && check.problems.is_empty();
    Ok(if is_unused { "off".to_owned() } else { found.join(", ") })
}
