//! A service and a timer for each job, in the user's own systemd.

use anyhow::Result;
use skilllog_core::layout::Layout;
use skilllog_host::failure;

use super::{Invocation, TASKS, Task, prefix};
use crate::setup::plan::Plan;
use crate::setup::{Setup, call};

/// Fails where the user has no service manager, as in most containers.
pub fn require() -> Result<()> {
    call::run(&["systemctl", "--user", "show-environment"])
}

pub fn plan(plan: &mut Plan, setup: &Setup, wanted: bool) -> Result<()> {
    let layout = plan.layout;
    let is_wanted = |task: &Task| wanted && setup.runs(task);
    let timers = |select: &dyn Fn(&Task) -> bool| -> Vec<String> {
        TASKS.iter().filter(|task| select(task)).map(|task| unit(task, layout, "timer")).collect()
    };
    switch(plan, "disable", &timers(&|task| !is_wanted(task) && has(task, layout)));

    let mut changed = false;
    for task in &TASKS {
        let service = service(task, &Invocation::new(task.words, setup)?)?;
        for (kind, text) in [("service", service), ("timer", timer(task))] {
            let path = setup.systemd_units.join(unit(task, layout, kind));
            changed |= plan.own(path, &text, is_wanted(task))?;
        }
    }
    if changed && require().is_ok() {
        plan.run(&["systemctl", "--user", "daemon-reload"]);
    }
    switch(plan, "enable", &timers(&|task| is_wanted(task) && !has(task, layout)));
    Ok(())
}

pub fn has(task: &Task, layout: &Layout) -> bool {
    let timer = unit(task, layout, "timer");
    call::run(&["systemctl", "--user", "is-enabled", &timer]).is_ok()
}

fn switch(plan: &mut Plan, verb: &str, timers: &[String]) {
    for timer in timers {
        plan.run(&["systemctl", "--user", verb, "--now", timer]);
    }
}

fn unit(task: &Task, layout: &Layout, kind: &str) -> String {
    format!("{}-{}.{kind}", prefix(layout), task.job.name())
}

/// The output is dropped, because the journal is out of the reach of `skilllog forget`.
fn service(task: &Task, invocation: &Invocation) -> Result<String> {
    if invocation.words[0].contains(['"', '\'']) {
        let message =
            format!("systemd cannot start {}, which has a quote in it", invocation.words[0]);
        return Err(failure(
            message,
            "install skilllog in another folder, or use --scheduler cron",
        ));
    }
    let variables = invocation.variables.iter().map(|(name, value)| format!("{name}={value}"));
    let variables: Vec<_> = variables.map(|variable| quote(&variable)).collect();
    let words: Vec<_> = invocation.words.iter().map(|word| quote(word)).collect();
    Ok(format!(
        "[Unit]\nDescription=skilllog {}\n\n\
         [Service]\nType=oneshot\nEnvironment={}\nExecStart={}\nStandardOutput=null\n",
        task.job.name(),
        variables.join(" "),
        words.join(" "),
    ))
}

/// `Persistent` makes up a run that fell due while the machine was off or the user logged out.
fn timer(task: &Task) -> String {
    let (day, hour, minute) = task.when.fields();
    let day = day.map_or(String::new(), |day| format!("{day} "));
    let hour = hour.map_or("*".to_owned(), |hour| format!("{hour:02}"));
    format!(
        "[Unit]\nDescription=skilllog {}, {}\n\n\
         [Timer]\nOnCalendar={day}*-*-* {hour}:{minute:02}:00\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        task.job.name(),
        task.when,
    )
}

fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\\\"").replace('%', "%%"))
}
