//! The seam between our jobs and the system's scheduler.

mod cron;
mod launchd;
mod systemd;
mod task;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use skilllog_core::id;
use skilllog_core::layout::Layout;
use skilllog_host::Hint;

use super::Setup;
use super::plan::Plan;
pub use task::{TASKS, Task, When};

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Cron,
    Systemd,
    Launchd,
    None,
}

impl Scheduler {
    /// The one that suits this system. On macOS, cron cannot reach Claude Code's login.
    pub fn suitable() -> Self {
        let candidates: &[Self] =
            if cfg!(target_os = "macos") { &[Self::Launchd] } else { &[Self::Systemd, Self::Cron] };
        candidates.iter().copied().find(|it| it.require().is_ok()).unwrap_or(Self::None)
    }

    /// The one that has jobs of ours, for when there is no record of a set-up.
    pub fn in_use(layout: &Layout) -> Option<Self> {
        [Self::Launchd, Self::Systemd, Self::Cron]
            .into_iter()
            .find(|it| TASKS.iter().any(|task| it.has(task, layout)))
    }

    /// Fails unless the scheduler can be used here.
    pub fn require(self) -> Result<()> {
        let found = match self {
            Self::Cron => which::which("crontab").map(drop).context("`crontab` is not on PATH"),
            Self::Systemd => systemd::require(),
            Self::Launchd => {
                which::which("launchctl").map(drop).context("`launchctl` is not on PATH")
            }
            Self::None => Ok(()),
        };
        found.with_context(|| format!("cannot use {self}")).hint("choose another --scheduler")
    }

    /// Whether the scheduler will start `task`.
    pub fn has(self, task: &Task, layout: &Layout) -> bool {
        match self {
            Self::Cron => cron::has(task, layout),
            Self::Systemd => systemd::has(task, layout),
            Self::Launchd => launchd::has(task, layout),
            Self::None => false,
        }
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// Plans for the jobs of `setup` to be in its scheduler, or not to be.
pub fn plan(plan: &mut Plan, setup: &Setup, wanted: bool) -> Result<()> {
    match setup.scheduler {
        Scheduler::Cron => cron::plan(plan, setup, wanted),
        Scheduler::Systemd => systemd::plan(plan, setup, wanted),
        Scheduler::Launchd => launchd::plan(plan, setup, wanted),
        Scheduler::None => Ok(()),
    }
}

/// What our entries' names start with. A second config folder gets names of its own, because
/// all of a user's config folders share one scheduler.
fn prefix(layout: &Layout) -> String {
    if layout.config == layout.home.join(".claude") {
        return "skilllog".to_owned();
    }
    let parts: Vec<_> = layout.config.iter().map(|part| part.as_encoded_bytes()).collect();
    format!("skilllog-{}", &id::of(&parts)[..8])
}

/// A program and its arguments, and the variables that it needs, as a scheduler is told them.
struct Invocation {
    words: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

impl Invocation {
    fn new(words: &[&str], setup: &Setup) -> Result<Self> {
        let program = schedulable(&setup.programs.join(words[0]))?;
        let arguments = words[1..].iter().map(|&word| word.to_owned());
        let variables = setup.variables().map(|(name, value)| Ok((name, schedulable(value)?)));
        Ok(Self {
            words: [program].into_iter().chain(arguments).collect(),
            variables: variables.collect::<Result<_>>()?,
        })
    }

    /// The command that runs the jobs that were missed. The hourly one needs no making up.
    fn catch_up(setup: &Setup) -> Result<Self> {
        let tasks = setup.tasks().filter(|task| !matches!(task.when, When::Hourly { .. }));
        let jobs = tasks.map(|task| task.job.name());
        Self::new(&["skilllog", "catch-up"].into_iter().chain(jobs).collect::<Vec<_>>(), setup)
    }
}

/// A crontab has no way to write a line break, and crons disagree about backslashes.
fn schedulable(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(|c: char| c == '\\' || c.is_control()));
    text.map(str::to_owned)
        .with_context(|| format!("cannot write the path {path:?} into a scheduled job"))
        .hint("use a UTF-8 path without backslashes or control characters, or --scheduler none")
}
