//! Changes that a person makes to a file that a run wrote.

use serde_json::json;
use skilllog_core::fact::{Evidence, Signal};

use super::{after_run, evidence, hook};
use crate::common::{Sandbox, Session};

const EDITED: &str = "# v1\n\n- Added CSV export\n";

/// The hand edits logged when `rest` follows the run.
fn logged(rest: impl Fn(Session) -> Session) -> Vec<Evidence> {
    let sandbox = Sandbox::new();
    hook(&sandbox, &rest(after_run(&sandbox, "a")).agent("OK.").end(&sandbox));
    evidence(&sandbox).into_iter().filter(|entry| entry.signal == Signal::HandEdit).collect()
}

fn then_changed(session: Session) -> Session {
    session.user("What is next?").file_changed("NOTES.md", EDITED)
}

#[test]
fn a_change_between_requests_is_logged_once_with_its_diff() {
    let entries =
        logged(|session| then_changed(then_changed(session.bash("git status", "")).agent("Hm.")));
    let [entry] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!(
        entry.issue,
        r#"By hand in NOTES.md: changed "- Added export" to "- Added CSV export""#
    );
    assert_eq!(
        entry.diff.as_deref(),
        Some("--- NOTES.md\n+++ NOTES.md\n \n-- Added export\n+- Added CSV export\n")
    );
    assert_eq!((&*entry.skill, entry.reusable), ("notes", false));
}

#[test]
fn formatting_and_the_agents_own_changes_are_not() {
    assert_eq!(
        logged(|session| session.user("Next").file_changed("NOTES.md", "# v1\n* Added  export\n")),
        []
    );
    assert_eq!(
        logged(|session| then_changed(session.bash("make", "").file_changed("NOTES.md", EDITED))),
        []
    );
    assert_eq!(logged(|session| then_changed(session.bash("echo more >> NOTES.md", ""))), []);
    assert_eq!(logged(|session| then_changed(session.bash("npm run lint -- --fix", ""))), []);
    assert_eq!(
        logged(|session| then_changed(session.user("Start over").write("NOTES.md", "# v2\n"))),
        []
    );
}

#[test]
fn many_files_changing_at_once_is_a_checkout() {
    let others = |session| {
        ["a", "b", "c"]
            .iter()
            .fold(session, |session: Session, file| session.file_changed(file, ""))
    };
    assert_eq!(logged(|session| others(then_changed(session))), []);
}

#[test]
fn an_edit_changed_before_it_was_accepted_is_logged() {
    let entries = logged(|session| {
        let input =
            json!({"file_path": "/elsewhere/a.md", "old_string": "one", "new_string": "two"});
        let details = json!({"originalFile": "one\n", "oldString": "one", "newString": "three", "userModified": true});
        session.call("Edit", input).result("Updated.", details)
    });
    assert_eq!(entries[0].issue, r#"By hand in a.md: changed "two" to "three""#);
}
