//! Every writer meets a full disk and read-only folders. These need no client, but they mount
//! file systems, in a namespace of their own.

use crate::common::{Output, REPOSITORY};
use crate::faults::{Trial, each_writer};

/// A writer that has not finished with this much room never will.
const MAX_FREE_PAGES: usize = 200;

const FOLDERS: [&str; 5] = [
    ".claude/skilllog",
    ".claude/skills/auto",
    ".claude/skills/auto/logs",
    "dotfiles",
    "project/docs",
];

/// A lesson for a skill in a read-only folder goes to the hook instead, which is no fault.
const FOLDERS_WITH_SKILLS: [&str; 3] =
    [".claude/skills", "project", "project/.claude/skills/notes"];
const ADD_LESSONS: [&str; 2] = ["analyzer", "review"];

#[test]
#[ignore = "needs a mount namespace: just e2e"]
fn a_disk_that_fills_at_any_point_loses_nothing() {
    each_writer(|trial| {
        let enough = (0..MAX_FREE_PAGES).find(|pages| run(trial, "free", &pages.to_string()));
        assert!(enough.is_some_and(|pages| pages > 0), "{}: {enough:?}", trial.writer.name);
    });
}

#[test]
#[ignore = "needs a mount namespace: just e2e"]
fn a_read_only_folder_loses_nothing() {
    each_writer(|trial| {
        let name = trial.writer.name;
        assert!(!run(trial, "read-only", "."), "{name} wrote to a read-only home");
        let more = FOLDERS_WITH_SKILLS.iter().filter(|_| !ADD_LESSONS.contains(&name));
        for folder in FOLDERS.iter().chain(more) {
            run(trial, "read-only", folder);
        }
    });
}

/// Whether the writer finished. If not, it must have said why.
fn run(trial: &Trial, fault: &str, argument: &str) -> bool {
    let script = format!("{REPOSITORY}/tests/e2e/disk.sh");
    let output = trial.start_over(&[&script, fault, argument]).run();
    let fault = format!("{fault} {argument}");
    let has_finished = trial.check(&fault).has_finished;
    let is_told = match trial.writer.command {
        ["skill-observer"] => is_silent(&output),
        // What it leaves to a scheduled job is worth only a warning.
        _ if trial.writer.then.is_some() => has_finished || names_the_cause(&output),
        _ => has_finished || (output.code == 1 && names_the_cause(&output)),
    };
    assert!(is_told && output.code <= 1, "{}, {fault}:\n{output}", trial.writer.name);
    has_finished && output.code == 0
}

fn is_silent(output: &Output) -> bool {
    output.code == 0 && output.stdout.is_empty() && output.stderr.is_empty()
}

fn names_the_cause(output: &Output) -> bool {
    let causes = ["No space left", "Read-only file system", "Invalid cross-device link", "busy"];
    causes.iter().any(|cause| output.stderr.contains(cause))
}
