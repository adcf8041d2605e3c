//! `skilllog doctor`: checks the set-up, and gives the fix for each problem.

use anyhow::{Result, ensure};
use skilllog_host::{Host, count, style, wrap};

use crate::setup::checks::{self, Check};

const EXAMPLES: &str = "\
Examples:
  skilllog doctor          Safe to paste: secrets and your home folder are left out
  skilllog doctor --json";

/// Check the hooks, jobs, login and skills; exits 1 if something needs fixing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let checks = checks::run(host)?;
    let problems = checks.iter().map(|check| check.problems.len()).sum();
    if arguments.json {
        host.printer.json(&checks)?;
    } else {
        checks.iter().try_for_each(|check| show(check, host))?;
        if problems == 0 {
            host.printer.line("\nNo problems found.")?;
        }
    }
    ensure!(problems == 0, "found {}", count(problems, "problem"));
    Ok(())
}

fn show(check: &Check, host: &Host) -> Result<()> {
    let mark = if check.problems.is_empty() { style::good("ok  ") } else { style::bad("FAIL") };
    host.printer.line(format!("{mark}  {:<13}{}", check.name, check.summary).trim_end())?;
    for problems in check.problems.chunk_by(|a, b| a.fix == b.fix) {
        for problem in problems {
            host.printer.line(wrap(&problem.message, "      ", "      "))?;
        }
        // Not wrapped, so that a command in it can be copied.
        host.printer.line(format_args!("      {} {}", style::accent("fix:"), problems[0].fix))?;
    }
    Ok(())
}
