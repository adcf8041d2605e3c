//! A LaunchAgent for each job.

use anyhow::Result;
use plist::{Dictionary, Value};
use skilllog_core::layout::Layout;

use super::{Invocation, TASKS, Task, When, prefix};
use crate::setup::plan::Plan;
use crate::setup::{Setup, call};

pub fn plan(plan: &mut Plan, setup: &Setup, wanted: bool) -> Result<()> {
    let domain = domain()?;
    for task in &TASKS {
        let agent = Agent {
            label: label(task.job.name(), plan.layout),
            invocation: Invocation::new(task.words, setup)?,
            trigger: ("StartCalendarInterval", calendar(task.when)),
        };
        agent.plan(plan, &domain, wanted && setup.runs(task))?;
    }
    // launchd makes up a run that was missed in sleep, but not one missed with the power off.
    let at_login = Agent {
        label: label("catch-up", plan.layout),
        invocation: Invocation::catch_up(setup)?,
        trigger: ("RunAtLoad", true.into()),
    };
    at_login.plan(plan, &domain, wanted)
}

pub fn has(task: &Task, layout: &Layout) -> bool {
    domain().is_ok_and(|domain| is_loaded(&format!("{domain}/{}", label(task.job.name(), layout))))
}

struct Agent {
    label: String,
    invocation: Invocation,
    trigger: (&'static str, Value),
}

impl Agent {
    fn plan(self, plan: &mut Plan, domain: &str, wanted: bool) -> Result<()> {
        let service = format!("{domain}/{}", self.label);
        let path = plan.layout.home.join(format!("Library/LaunchAgents/{}.plist", self.label));
        let changed = plan.own(path.clone(), &self.into_plist()?, wanted)?;
        let loaded = is_loaded(&service);
        // launchd reads the file only when the agent is loaded.
        if loaded && (changed || !wanted) {
            plan.run(&["launchctl", "bootout", &service]);
        }
        if wanted && (changed || !loaded) {
            plan.run(&["launchctl", "bootstrap", domain, &path.to_string_lossy()]);
        }
        Ok(())
    }

    fn into_plist(self) -> Result<String> {
        let Invocation { words, variables } = self.invocation;
        let agent = Dictionary::from_iter([
            ("Label", Value::from(self.label)),
            ("ProgramArguments", Value::Array(words.into_iter().map(Value::from).collect())),
            ("EnvironmentVariables", Dictionary::from_iter(variables).into()),
            self.trigger,
        ]);
        let mut xml = Vec::new();
        Value::from(agent).to_writer_xml(&mut xml)?;
        Ok(String::from_utf8(xml)? + "\n")
    }
}

fn calendar(when: When) -> Value {
    let (day, hour, minute) = when.fields();
    let day = day.map(|day| day.number_days_from_sunday());
    let fields = [("Weekday", day), ("Hour", hour), ("Minute", Some(minute))];
    Dictionary::from_iter(fields.into_iter().filter_map(|(key, value)| Some((key, value?)))).into()
}

fn label(name: &str, layout: &Layout) -> String {
    format!("local.{}.{name}", prefix(layout))
}

/// The user's login session, which is the one that can reach the keychain.
fn domain() -> Result<String> {
    Ok(format!("gui/{}", call::output(&["id", "-u"])?.trim()))
}

fn is_loaded(service: &str) -> bool {
    call::run(&["launchctl", "print", service]).is_ok()
}
