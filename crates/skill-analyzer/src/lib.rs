//! Turns evidence into additions to skills: in a working tree, or as a pull request.

mod changelog;
mod local;
mod plan;
mod pull_request;
mod report;
mod scheduled;

use std::process::ExitCode;

use anyhow::Result;
use skilllog_core::job::Job;
use skilllog_core::repo::Repo;
use skilllog_core::waiting;
use skilllog_host::{Host, failure};

pub use crate::local::improve;
pub use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  skill-analyzer --dry-run   Show what would be added, and why
  skill-analyzer             Add it to this repository's skills
  skill-analyzer --pr        Propose it in a pull request instead";

/// Adds the lessons that are ready to this repository's skills, and lists those for other skills
#[derive(clap::Parser)]
#[command(name = "skill-analyzer", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// Show the proposals and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Leave the working tree alone, and open or update a pull request
    #[arg(long)]
    pr: bool,
    /// Run as the daily job: count what waits, and open the pull requests that were left to it
    #[arg(long, conflicts_with_all = ["dry_run", "json", "pr"])]
    scheduled: bool,
}

/// Runs the command.
pub fn main() -> ExitCode {
    skilllog_host::run(|arguments: Arguments, host| run(&arguments, host))
}

fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    if arguments.scheduled {
        return host.job(Job::Analyzer, || scheduled::run(host));
    }
    let report = if arguments.pr {
        let outside = || failure("this folder is in no git repository", "run it in a clone");
        pull_request::run(host, &Repo::find(&host.cwd).ok_or_else(outside)?, arguments.dry_run)?
    } else {
        improve(host, arguments.dry_run)?
    };
    report.warn(host);
    let printed =
        if arguments.json { host.printer.json(&report) } else { host.printer.line(&report) };
    let store = host.store()?;
    // Also with nothing added, since an earlier run may have been cut short before this.
    if !arguments.dry_run && (arguments.pr || waiting::predates_a_decision(&store)) {
        waiting::refresh(&store, &host.settings()?)?;
    }
    printed
}
