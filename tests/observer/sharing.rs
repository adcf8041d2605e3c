//! What the observer writes into a repository.

use std::fs;

use skilllog_core::shared_log::{FILE, Sharing};
use skilllog_core::timestamp::Timestamp;

use super::{COMPLAINT, correct, corrected, evidence, hook, store};
use crate::common::{Sandbox, Session};

/// Commits the skill `notes` and opts in to the project's shared log.
pub fn share(sandbox: &Sandbox) {
    sandbox.project_skill("notes", "Write the notes.");
    sandbox.commit("Add a skill");
    let project = sandbox.project.clone();
    let sharing = Sharing {
        id: "1".into(),
        timestamp: Timestamp::default(),
        project,
        enabled: true,
        team: false,
        scheduled: false,
    };
    store(sandbox).append(&[sharing]).unwrap();
}

#[test]
fn only_tracked_skills_are_shared_and_only_after_opting_in() {
    let sandbox = Sandbox::new();
    hook(&sandbox, &corrected(&sandbox, "before").end(&sandbox));
    share(&sandbox);
    let personal = Session::new("personal", &sandbox.project)
        .user("Go")
        .skill_in("notes", &sandbox.config.join("skills/notes"));
    hook(
        &sandbox,
        &correct(personal.write("NOTES.md", "x").agent("Done."), COMPLAINT).end(&sandbox),
    );
    assert_eq!(evidence(&sandbox).len(), 2);
    assert!(!sandbox.project.join(FILE).exists());

    hook(&sandbox, &corrected(&sandbox, "after").end(&sandbox));
    let log = sandbox.read(FILE);
    assert!(log.lines().count() == 1 && log.contains(COMPLAINT) && !log.contains("diff"), "{log}");
}

#[test]
fn a_line_taken_out_of_the_log_stays_out() {
    let sandbox = Sandbox::new();
    share(&sandbox);
    hook(&sandbox, &corrected(&sandbox, "a").end(&sandbox));
    sandbox.write(FILE, "");
    sandbox.run("skill-observer", &["sweep"]).success();
    assert_eq!(sandbox.read(FILE), "");
}

#[test]
fn an_entry_that_could_not_be_shared_is_shared_by_the_next_run() {
    let sandbox = Sandbox::new();
    share(&sandbox);
    fs::create_dir(sandbox.project.join(FILE)).unwrap();
    hook(&sandbox, &corrected(&sandbox, "a").end(&sandbox));
    assert_eq!(evidence(&sandbox).len(), 1);

    fs::remove_dir(sandbox.project.join(FILE)).unwrap();
    sandbox.run("skill-observer", &["sweep"]).success();
    assert_eq!(sandbox.read(FILE).lines().count(), 1);
}
