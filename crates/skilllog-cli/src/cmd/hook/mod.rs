//! `skilllog hook`: runs in the user's way, so it is quick, and silent when it has nothing.

mod fork;
mod notice;
mod wire;

use anyhow::Result;
use skilllog_core::handover;
use skilllog_core::job::{self, Job};
use skilllog_host::{Host, hook};

use self::wire::{Event, Payload};

const EXAMPLES: &str = r#"Examples:
  echo '{"hook_event_name":"SessionStart"}' | skilllog hook
  echo '{"hook_event_name":"UserPromptExpansion","command_name":"kit:plan"}' | skilllog hook"#;

/// The SessionStart and skill-run hooks, which Claude Code calls
///
/// It reads the hook's payload on stdin and always exits 0.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A usage error would exit 2, which the client takes as an order to block.
    #[arg(hide = true, allow_hyphen_values = true)]
    ignored: Vec<std::ffi::OsString>,
}

pub fn run(host: &Host) -> Result<()> {
    if hook::is_inside_harvester() {
        return Ok(());
    }
    let result = hook::quietly(|| answer(host));
    // Success is written down only to clear a failure.
    let was_failing =
        || host.store().is_ok_and(|store| job::last(&store, Job::Hook).is_some_and(|it| !it.ok));
    if result.is_err() || was_failing() {
        let _ = host.job(Job::Hook, || result.map(|()| "answered".to_owned()));
    }
    Ok(())
}

fn answer(host: &Host) -> Result<()> {
    let payload: Payload = hook::payload()?;
    let store = host.store()?;
    let cwd = payload.cwd.as_ref().unwrap_or(&host.cwd);
    let skill = match payload.event() {
        Event::SessionStart => {
            let line = notice::line(&store, host)?;
            return line.map_or(Ok(()), |line| host.printer.json(&wire::for_person(&line)));
        }
        Event::SkillCall(name) => return fork::expect(&store, &payload.turn(), &name, cwd),
        Event::SkillRun(name) => Some(name),
        Event::SubagentStart => fork::take(&store, &payload.turn())?,
        Event::Other => None,
    };
    let text = skill.map(|name| handover::text(&store, &name, cwd)).transpose()?.flatten();
    text.map_or(Ok(()), |text| host.printer.json(&payload.for_model(&text)))
}
