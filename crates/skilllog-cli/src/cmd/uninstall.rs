//! `skilllog uninstall`: takes back what `init` added.

use anyhow::Result;
use skilllog_core::change::Editor;
use skilllog_core::{shared_log, text};
use skilllog_host::{Host, style};

use crate::consent::Consent;
use crate::setup::Setup;
use crate::setup::plan::Plan;

const EXAMPLES: &str = "\
Examples:
  skilllog uninstall --dry-run   Show what would be removed
  skilllog uninstall --yes       Remove it without asking";

/// Remove the hooks and the scheduled jobs; your skills and data stay
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    consent: Consent,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let (layout, printer) = (&host.layout, host.printer);
    let mut plan = Plan::new(layout);
    Setup::load_or_infer(host)?.plan(&mut plan, false)?;
    plan.record(None)?;
    plan.notes.iter().for_each(|note| printer.warn(note));
    if plan.is_empty() {
        return printer.line("Nothing to remove.");
    }

    printer.line(format_args!("{}\n{}\n", style::heading("Plan"), plan.describe().join("\n")))?;
    if !arguments.consent.confirm("Remove these?", host)? {
        return Ok(());
    }
    let store = host.store()?;
    plan.apply(&Editor::open(&store, "skilllog uninstall", host.now)?)?;
    for sharing in shared_log::sharing(&store)? {
        let project = text::one_line(&layout.abbreviate(&sharing.project));
        printer
            .warn(format_args!("{project} keeps its shared log, and any workflow there goes on"));
    }
    printer.line(format_args!(
        "Removed. Your skills stay, and so does the data in {}.",
        layout.abbreviate(&layout.private())
    ))
}
