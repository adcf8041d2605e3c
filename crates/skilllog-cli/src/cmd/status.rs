//! `skilllog status`, which is also the bare command: every skill at a glance.

use anyhow::Result;
use skilllog_core::fact::Run;
use skilllog_host::{Host, count};

/// Show every skill's runs, corrections and waiting proposals
#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let runs = host.store()?.read::<Run>()?;
    if arguments.json {
        return host.printer.json(&runs);
    }
    host.printer.line(count(runs.len(), "run"))
}
