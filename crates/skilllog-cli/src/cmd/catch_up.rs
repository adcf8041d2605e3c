//! `skilllog catch-up`: makes up the scheduled runs that cron or launchd skipped.

use std::process::Command;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use skilllog_core::job;
use skilllog_host::{Host, failure};
use time::Duration;

use crate::setup::schedule::TASKS;
use crate::setup::{Setup, programs};

/// A job counts as missed only this long after its time. Until then it may still be running,
/// since it records its result when it ends.
const GRACE: Duration = Duration::HOUR;

const EXAMPLES: &str = "\
Examples:
  skilllog catch-up harvester curator analyzer   What `init` schedules
  skilllog catch-up --dry-run harvester          Was last night's run missed?";

/// Run the scheduled jobs that were missed while the machine was asleep or off
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The jobs to look at
    #[arg(required = true, value_parser = PossibleValuesParser::new(TASKS.map(|it| it.job.name())))]
    jobs: Vec<String>,
    /// Say what was missed and run nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let store = host.store()?;
    let since = Setup::load(&host.layout)?.map(|setup| setup.since).unwrap_or_default();
    let mut failed = Vec::new();
    for task in TASKS.iter().filter(|task| arguments.jobs.iter().any(|it| it == task.job.name())) {
        let name = task.job.name();
        let last = job::last(&store, task.job);
        let missed =
            task.missed(last.as_ref(), since, host.now.local(host.offset) - GRACE).is_some();
        host.printer.line(format_args!("{name}: {}", if missed { "missed" } else { "not due" }))?;
        if missed && !arguments.dry_run {
            let program = programs::folder()?.join(task.words[0]);
            let status = Command::new(&program).args(&task.words[1..]).status();
            if !status.with_context(|| format!("cannot run {}", program.display()))?.success() {
                failed.push(name);
            }
        }
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(failure(format!("failed: {}", failed.join(", ")), "`skilllog doctor` has the remedy"))
}
