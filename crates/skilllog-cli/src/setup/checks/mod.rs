//! What `doctor` looks at. No check writes anything or calls a model.

mod installation;
mod jobs;
mod library;
mod sharing;

use anyhow::Result;
use serde::Serialize;
use skilllog_core::text;
use skilllog_host::{Host, hint_of};

use super::Setup;

const RUN_INIT: &str = "run `skilllog init`";

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    /// What was found, whether or not it is a problem.
    pub summary: String,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
pub struct Problem {
    pub message: String,
    pub fix: String,
}

/// Runs every check. All that they say is on one line, without secrets or the home folder.
pub fn run(host: &Host) -> Result<Vec<Check>> {
    let setup = &Setup::load_or_infer(host)?;
    let mut checks = vec![
        check("binaries", host, |check| installation::binaries(check, setup, host)),
        check("hooks", host, |check| installation::hooks(check, setup, host)),
        check("files", host, |check| installation::files(check, setup, host)),
        check("settings", host, |_| installation::settings(host)),
    ];
    for task in setup.tasks() {
        checks
            .push(check(task.job.name(), host, |check| jobs::scheduled(check, task, setup, host)));
    }
    checks.extend([
        check("claude", host, |_| jobs::client(setup, host)),
        check("auto skills", host, |check| library::auto_skills(check, host)),
        check("frontmatter", host, |check| library::frontmatter(check, host)),
        check("sharing", host, |check| sharing::shared_logs(check, host)),
        check("transcripts", host, |check| library::transcripts(check, host)),
    ]);
    Ok(checks)
}

/// `look` returns the summary. If it fails, that is one more problem, and the other checks go on.
fn check(
    name: &'static str,
    host: &Host,
    look: impl FnOnce(&mut Check) -> Result<String>,
) -> Check {
    let mut check = Check { name, summary: String::new(), problems: Vec::new() };
    match look(&mut check) {
        Ok(summary) => check.summary = summary,
        Err(error) => {
            let fix = hint_of(&error).unwrap_or_else(|| "mend that, then check again".to_owned());
            check.problem(format!("{error:#}"), fix);
        }
    }
    let problems = check.problems.iter_mut().flat_map(|it| [&mut it.message, &mut it.fix]);
    for line in problems.chain([&mut check.summary]) {
        *line = text::one_line(&text::redact(&host.layout.without_home(line)));
    }
    check
}

impl Check {
    pub fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem { message: message.into(), fix: fix.into() });
    }
}
