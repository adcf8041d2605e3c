//! Checks that what `init` put in place is still there, and that Claude Code uses it.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};
use skilllog_core::job::Job;
use skilllog_core::transcript::history;
use skilllog_host::{Hint, Host, count};

use super::{Check, RUN_INIT, jobs};
use crate::setup::settings_json::{self, HOOKS, SettingsJson};
use crate::setup::{SKILLS, Setup, call, claude_md, programs};

/// With this many sessions gone quiet for a day and no run of the hook since, it is not firing.
/// Fewer may just be terminals that were left open.
const UNOBSERVED_SESSIONS: usize = 3;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn binaries(check: &mut Check, setup: &Setup, host: &Host) -> Result<String> {
    let folder = host.layout.abbreviate(&setup.programs);
    let is_other = |name: &&str| {
        let version = call::output(&[&setup.programs.join(name).to_string_lossy(), "--version"]);
        !version.is_ok_and(|version| version.trim() == format!("{name} {VERSION}"))
    };
    let others: Vec<_> = programs::OURS.into_iter().filter(is_other).collect();
    if !others.is_empty() {
        check.problem(
            format!("missing from {folder}, or of another version: {}", others.join(", ")),
            format!("install all five binaries in one folder, then {RUN_INIT}"),
        );
    }
    if which::which("skilllog").is_err() {
        check.problem(
            "`skilllog` is not on PATH, so Claude cannot run it",
            format!("add {folder} to PATH in your shell's profile"),
        );
    }
    Ok(format!("{VERSION} for {ARCH} {OS}, in {folder}"))
}

pub fn hooks(check: &mut Check, setup: &Setup, host: &Host) -> Result<String> {
    let place = settings_json::place(&host.layout);
    let name = place.name(&host.layout);
    let settings = SettingsJson::parse(&place.read()?.unwrap_or_default())
        .with_context(|| format!("Claude Code ignores {name}"))
        .hint("mend the file")?;
    let mut missing: Vec<String> = Vec::new();
    for hook in &HOOKS {
        match settings.program(hook, &host.layout.home) {
            None => missing.push(hook.event.to_owned()),
            Some(program) if which::which(&program).is_err() => check.problem(
                format!("the {} hook runs {}, which is gone", hook.event, program.display()),
                RUN_INIT,
            ),
            Some(_) => {}
        }
    }
    missing.extend(settings.missing_rules().iter().map(|rule| format!("`{rule}`")));
    if !missing.is_empty() {
        check.problem(format!("{name} lacks {}", missing.join(", ")), RUN_INIT);
    }
    if settings.disables_all_hooks() {
        check
            .problem("every hook is switched off", format!("remove `disableAllHooks` from {name}"));
    }

    jobs::last_run(check, Job::Hook, host)?;
    let last = jobs::last_run(check, Job::Observer, host)?;
    let silent = last.as_ref().map_or(setup.since, |last| last.timestamp)..host.now.plus_days(-1);
    let (transcripts, _) = history::list(&host.layout.projects());
    let unobserved =
        transcripts.iter().filter(|it| !it.is_subagent() && silent.contains(&it.modified));
    let unobserved = unobserved.count();
    if unobserved >= UNOBSERVED_SESSIONS && check.problems.is_empty() {
        check.problem(
            format!("the SessionEnd hook did not run for {}", count(unobserved, "session")),
            "look at /hooks in Claude Code; one invalid setting makes it ignore the whole file",
        );
    }
    Ok(jobs::describe(last.as_ref(), host))
}

pub fn files(check: &mut Check, setup: &Setup, host: &Host) -> Result<String> {
    let place = claude_md(&host.layout);
    let name = place.name(&host.layout);
    let block = setup.language.block().markers.find(&place.read()?.unwrap_or_default());
    if block.with_context(|| format!("the block in {name} is damaged"))?.is_none() {
        check.problem(format!("{name} does not tell Claude when to save a skill"), RUN_INIT);
    }
    for (skill, _) in SKILLS {
        if !host.layout.skills().join(skill).join("SKILL.md").exists() {
            check.problem(format!("/{skill} is not installed"), RUN_INIT);
        }
    }
    Ok(format!("the CLAUDE.md block, /{}", SKILLS.map(|(name, _)| name).join(", /")))
}

pub fn settings(host: &Host) -> Result<String> {
    host.settings()?;
    let path = host.layout.settings();
    Ok(if path.exists() { host.layout.abbreviate(&path) } else { "the defaults".to_owned() })
}
