//! Checks that each job is scheduled, has been running, and can do its work.

use std::env;

use anyhow::Result;
use skilllog_core::job::{self, Job, Outcome};
use skilllog_host::Host;
use time::Duration;

use super::{Check, RUN_INIT};
use crate::setup::Setup;
use crate::setup::schedule::{Scheduler, Task};

/// A run that is still missing this long after its time is not going to be made up.
const OVERDUE: Duration = Duration::days(3);

pub fn scheduled(check: &mut Check, task: &Task, setup: &Setup, host: &Host) -> Result<String> {
    let (scheduler, command) = (setup.scheduler, task.words.join(" "));
    let last = last_run(check, task.job, host)?;
    let result = describe(last.as_ref(), host);
    if scheduler == Scheduler::None {
        return Ok(format!("not scheduled; {result}"));
    }
    let missed = task.missed(last.as_ref(), setup.since, host.now.local(host.offset) - OVERDUE);
    if !scheduler.has(task, &host.layout) {
        check.problem(format!("{scheduler} has no job for `{command}`"), RUN_INIT);
    } else if let Some(due) = missed {
        check.problem(
            format!("it has not run since it was due on {}", due.date(host.offset)),
            format!(
                "unless the machine was off, check that {scheduler} is running; try `{command}`"
            ),
        );
    }
    Ok(format!("{} by {scheduler}; {result}", task.when))
}

/// How `job` last ended. A failure is added to the problems.
pub fn last_run(check: &mut Check, job: Job, host: &Host) -> Result<Option<Outcome>> {
    let last = job::last(&host.store()?, job);
    if let Some(failed) = last.as_ref().filter(|last| !last.ok) {
        let fix = failed.hint.as_deref().unwrap_or("mend that; the next good run clears this");
        check.problem(format!("the last run failed: {}", failed.message), fix);
    }
    Ok(last)
}

pub fn describe(last: Option<&Outcome>, host: &Host) -> String {
    let Some(last) = last else { return "no run yet".to_owned() };
    let time = last.timestamp.local(host.offset);
    format!("last run {} {:02}:{:02}", time.date(), time.hour(), time.minute())
}

/// The login is tried in the job's environment, since the shell's may hold a key or a `PATH`
/// that will not be there at night.
pub fn client(setup: &Setup, host: &Host) -> Result<String> {
    if !setup.harvester {
        return Ok("not needed without the harvester".to_owned());
    }
    let Ok(settings) = host.settings() else {
        return Ok("not checked until the settings are mended".to_owned());
    };
    let users = ["HOME", "USER", "LOGNAME"].map(|name| Some((name, env::var_os(name)?)));
    let users = users.iter().flatten().map(|(name, value)| (*name, value.as_os_str()));
    let ours = setup.variables().map(|(name, value)| (name, value.as_os_str()));
    let environment: Vec<_> = users.chain(ours).collect();
    let login = skill_harvester::login(&host.layout, &settings.harvester, &environment)?;
    Ok(format!("{}, logged in ({})", host.layout.abbreviate(&login.program), login.method))
}
