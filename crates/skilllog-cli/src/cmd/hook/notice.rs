//! The one line that a session may start with, at most once a day.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use skilllog_core::auto::Origin;
use skilllog_core::store::Store;
use skilllog_core::text::excerpt;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{file, job, shared_log, waiting};
use skilllog_host::{Host, count};

/// Longer lists of names are cut.
const NAMES_CHARS: usize = 80;

pub fn line(store: &Store, host: &Host) -> Result<Option<String>> {
    let path = host.layout.private().join("notice-shown");
    let shown: Timestamp =
        fs::read_to_string(&path).ok().and_then(|it| it.parse().ok()).unwrap_or_default();
    if shown.date(host.offset) == host.today() {
        return Ok(None);
    }
    let waiting = waiting::quickly(store)?;
    let mut parts = Vec::new();
    if waiting.proposals > 0 {
        parts.push(format!("{} to review (/skill-improve)", count(waiting.proposals, "proposal")));
    }
    let skills = new_skills(store, shown)?;
    if !skills.is_empty() {
        parts.push(format!(
            "{} ({})",
            count(skills.len(), "new auto skill"),
            excerpt(&skills.join(", "), NAMES_CHARS)
        ));
    }
    let projects = still_unpushed(store, &waiting.unpushed)?;
    if !projects.is_empty() {
        parts.push(format!(
            "shared entries not pushed in {}",
            excerpt(&projects.join(", "), NAMES_CHARS)
        ));
    }
    let jobs: Vec<&str> = job::failures(store).iter().map(|it| it.job.name()).collect();
    if !jobs.is_empty() {
        parts.push(format!("failing: {} (skilllog doctor)", jobs.join(", ")));
    }
    if parts.is_empty() {
        return Ok(None);
    }
    file::replace_unsynced(&path, host.now.to_string().as_bytes())?;
    Ok(Some(format!("skilllog: {}", parts.join("; "))))
}

/// Asks git only about the projects that the daily job found behind: the user may have pushed since.
fn still_unpushed(store: &Store, projects: &[PathBuf]) -> Result<Vec<String>> {
    if projects.is_empty() {
        return Ok(Vec::new());
    }
    let mut sharing = shared_log::sharing(store)?;
    sharing.retain(|it| {
        projects.contains(&it.project)
            && it.repo().is_some_and(|repo| shared_log::delay(it, &repo).is_some())
    });
    if sharing.len() < projects.len() {
        waiting::set_unpushed(store, sharing.iter().map(|it| it.project.clone()).collect())?;
    }
    Ok(sharing.iter().map(|it| store.layout().abbreviate(&it.project)).collect())
}

fn new_skills(store: &Store, since: Timestamp) -> Result<Vec<String>> {
    let modified = fs::metadata(store.path::<Origin>()).and_then(|it| it.modified());
    if !modified.is_ok_and(|it| Timestamp::from(it) > since) {
        return Ok(Vec::new());
    }
    let origins =
        store.read::<Origin>()?.into_iter().filter(|it| !it.revived && it.timestamp > since);
    let mut skills: Vec<String> = origins.map(|it| it.skill).collect();
    skills.sort();
    Ok(skills)
}
