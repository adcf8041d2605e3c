//! Turns evidence into additions to skills: in a working tree, or as a pull request.

mod changelog;
mod local;
mod plan;
mod report;

use std::process::ExitCode;

use anyhow::Result;
use skilllog_host::Host;

pub use crate::local::improve;
pub use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  skill-analyzer --dry-run   Show what would be added, and why
  skill-analyzer             Add it to this repository's skills, with a changelog";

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
}

/// Runs the command.
pub fn main() -> ExitCode {
    skilllog_host::run(|arguments: Arguments, host| run(&arguments, host))
}

fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let report = improve(host, arguments.dry_run)?;
    report.warn(host);
    if arguments.json { host.printer.json(&report) } else { host.printer.line(&report) }
}
