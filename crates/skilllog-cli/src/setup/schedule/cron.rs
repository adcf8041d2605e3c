//! Our marked lines in the user's crontab.

use anyhow::Result;
use skilllog_core::layout::Layout;

use super::{Invocation, Task, When, prefix};
use crate::setup::Setup;
use crate::setup::block::{Block, Markers};
use crate::setup::place::Place;
use crate::setup::plan::Plan;

/// cron skips what falls due while the machine sleeps, so this entry looks for missed runs.
const CATCH_UP: When = When::Hourly { minute: 47 };

pub fn plan(plan: &mut Plan, setup: &Setup, wanted: bool) -> Result<()> {
    let mut body = String::new();
    for task in setup.tasks() {
        body += &entry(task.when, &Invocation::new(task.words, setup)?)?;
    }
    body += &entry(CATCH_UP, &Invocation::catch_up(setup)?)?;
    let block = Block { markers: markers(plan.layout), body, may_use_crlf: false };
    plan.share(Place::Crontab, "the scheduled jobs", &block, wanted)
}

pub fn has(task: &Task, layout: &Layout) -> bool {
    let Ok(Some(table)) = Place::Crontab.read() else { return false };
    let Ok(Some(block)) = markers(layout).find(&table) else { return false };
    let mut entries = table[block].lines().filter(|line| !line.trim_start().starts_with('#'));
    entries.any(|line| line.contains(task.words[0]))
}

fn markers(layout: &Layout) -> Markers {
    let prefix = prefix(layout);
    Markers { begin: format!("# BEGIN {prefix}"), end: format!("# END {prefix}") }
}

/// The variables are set on the line, since on lines of their own they would reach the user's
/// jobs below. The output is dropped, or cron would mail it; each job records its own result.
fn entry(when: When, invocation: &Invocation) -> Result<String> {
    let (day, hour, minute) = when.fields();
    let field = |value: Option<u8>| value.map_or("*".to_owned(), |value| value.to_string());
    let (hour, day) = (field(hour), field(day.map(|day| day.number_days_from_sunday())));
    let mut command = String::new();
    for (name, value) in &invocation.variables {
        command += &format!("{name}={} ", shlex::try_quote(value)?);
    }
    command += &shlex::try_join(invocation.words.iter().map(String::as_str))?;
    Ok(format!("{minute} {hour} * * {day} {} >/dev/null 2>&1\n", command.replace('%', "\\%")))
}
