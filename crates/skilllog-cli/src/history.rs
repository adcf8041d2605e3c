//! The facts as commands see them: the store, and whatever is not swept into it yet.

use anyhow::Result;
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::job::Job;
use skilllog_core::repo::Repo;
use skilllog_core::text::one_line;
use skilllog_host::Host;

/// More bad lines than this are only counted.
const MAX_WARNINGS: usize = 5;

/// Reads everything and stores nothing, so it works before any set-up.
pub fn load(host: &Host) -> Result<Facts> {
    let facts = Facts::load(&host.store()?, Repo::find(&host.cwd).as_ref(), unswept(host)?)?;
    for bad_line in facts.bad_lines.iter().take(MAX_WARNINGS) {
        host.printer.warn(format_args!("skipped {}", one_line(&bad_line.to_string())));
    }
    if facts.bad_lines.len() > MAX_WARNINGS {
        host.printer
            .warn(format_args!("skipped {} more lines", facts.bad_lines.len() - MAX_WARNINGS));
    }
    Ok(facts)
}

/// Stores what is not swept yet, and records that as a run of the sweep.
pub fn sweep(host: &Host) -> Result<()> {
    host.job(Job::Sweep, || Ok(skill_observer::sweep(host)?.to_string()))
}

pub fn unswept(host: &Host) -> Result<Unstored> {
    let (unswept, _) = skill_observer::preview(host)?;
    Ok(Unstored { runs: unswept.runs, evidence: unswept.evidence })
}
