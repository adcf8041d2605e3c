//! The daily job: it hears of pull requests, opens those that are its to open, and counts
//! what waits. It edits no skill.

use anyhow::{Context, Result};
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::shared_log::{self, Sharing};
use skilllog_core::store::Store;
use skilllog_core::text::one_line;
use skilllog_core::waiting;
use skilllog_host::{Host, count};

use crate::pull_request;

/// Does all that it can, and then returns what it did, or else its first failure.
pub fn run(host: &Host) -> Result<String> {
    let (store, settings) = (host.store()?, host.settings()?);
    let caught_up = shared_log::catch_up(&store);
    let sharing = shared_log::sharing(&store)?;
    let projects: Vec<_> = sharing.iter().map(|it| visit(it, &store, host)).collect();

    store.append(&Facts::load(&store, None, Unstored::default())?.arrivals)?;
    // The job that opens the pull request reads the private store, and needs no pushed log.
    let is_delayed = |it: &Sharing| {
        (it.team || !it.scheduled)
            && it.repo().is_some_and(|repo| shared_log::delay(it, &repo).is_some())
    };
    let unpushed = sharing.into_iter().filter(is_delayed).map(|it| it.project).collect();
    waiting::set_unpushed(&store, unpushed)?;
    let waiting = waiting::refresh(&store, &settings)?;

    caught_up?;
    let mut summary = vec![format!("{} waiting", count(waiting.proposals, "proposal"))];
    summary.extend(projects.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten());
    Ok(summary.join("; "))
}

/// Returns what is worth telling about the project.
fn visit(sharing: &Sharing, store: &Store, host: &Host) -> Result<Option<String>> {
    let project = one_line(&host.layout.abbreviate(&sharing.project));
    let news = match sharing.repo() {
        None => Some("no longer a repository".to_owned()),
        Some(repo) if sharing.scheduled => {
            let report = pull_request::run(host, &repo, false).context(format!("in {project}"))?;
            report.pull_request_news()
        }
        // Sharing needs neither GitHub nor `gh`, so this is no failure.
        Some(repo) => pull_request::learn(store, &repo)
            .err()
            .map(|error| format!("no news of pull requests ({})", one_line(&error.to_string()))),
    };
    Ok(news.map(|news| format!("{project}: {news}")))
}
