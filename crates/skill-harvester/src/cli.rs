//! The command line, and the locks that keep runs apart.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use skilllog_core::auto;
use skilllog_core::change::Editor;
use skilllog_core::job::Job;
use skilllog_core::settings::Settings;
use skilllog_core::store::Store;
use skilllog_host::Host;

use crate::{dry_run, night};

/// Has a model review recent corrections and propose new skills.
///
/// It sends redacted digests of the sessions that are new since the last harvest to `claude -p`.
/// It exits 1 if a call failed; what that call held is sent again on a later run.
#[derive(Parser)]
#[command(name = "skill-harvester", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// Show what the next run would send, and call nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON: with --dry-run, the session ids, the exact prompts and the schema
    #[arg(long)]
    json: bool,
    /// Also read the Markdown conversations in this folder
    #[arg(long, value_name = "FOLDER")]
    conversations: Option<PathBuf>,
    /// Do not wait after failures, and send the sessions that were set aside
    #[arg(long)]
    retry: bool,
}

const EXAMPLES: &str = "\
Examples:
  skill-harvester --dry-run
  skill-harvester
  skill-harvester --conversations ~/notes/raw/conversations";

/// Runs the command.
pub fn main() -> ExitCode {
    skilllog_host::run(run)
}

fn run(arguments: Arguments, host: &Host) -> Result<()> {
    if arguments.dry_run {
        return dry_run::show(host, &arguments.settings(host)?, arguments.retry, arguments.json);
    }
    let store = host.store()?;
    let Some(_only_harvester) = store.try_lock("harvester")? else {
        host.printer.note("another harvest is running");
        return Ok(());
    };
    host.job(Job::Harvester, || {
        // After sleep a scheduler starts the curator at the same moment. It is soon done.
        let _library = store.lock(auto::LOCK)?;
        finish_interrupted(host, &store)?;
        night::harvest(host, &store, &arguments.settings(host)?, arguments.retry, arguments.json)
    })
}

/// A killed harvest may have saved a skill that the manifest lacks. The model, which is then shown
/// that skill, will not propose it again.
fn finish_interrupted(host: &Host, store: &Store) -> Result<()> {
    Editor::finish_interrupted(store, host.now)?;
    // A manifest that cannot be read stops only the saving of a skill.
    if let Ok(false) = auto::manifest_is_current(&host.layout) {
        let _editor = Editor::open(store, "skill-harvester", host.now)?;
        auto::sync_manifest(&host.layout)?;
    }
    Ok(())
}

impl Arguments {
    fn settings(&self, host: &Host) -> Result<Settings> {
        let mut settings = host.settings()?;
        let configured = settings.harvester.conversations.take();
        // A scheduled job starts anywhere, so a relative path in the settings starts at home.
        let configured = configured.map(|it| host.layout.home.join(host.layout.expand(&it)));
        settings.harvester.conversations =
            self.conversations.as_ref().map(|it| host.cwd.join(it)).or(configured);
        Ok(settings)
    }
}
