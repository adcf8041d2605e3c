//! The SessionEnd hook.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;
use skilllog_core::fact::{Activity, Evidence, Run, Scope, Signal, SkillRead, Source};
use skilllog_core::job::{self, Job};
use skilllog_core::transcript::history::subagent_folder;

use super::{COMPLAINT, after_run, correct, corrected, evidence, facts, hook, lines, store};
use crate::common::{Sandbox, Session};

#[track_caller]
fn check_failure(sandbox: &Sandbox, cause: &str) {
    let outcome = job::last(&store(sandbox), Job::Observer).unwrap();
    assert!(!outcome.ok && outcome.message.contains(cause), "{outcome:?}");
}

#[test]
fn a_correction_is_logged_with_its_words_and_the_edit_that_followed() {
    let sandbox = Sandbox::new();
    hook(&sandbox, &corrected(&sandbox, "a").end(&sandbox));

    let ([run], [entry]) = (&facts::<Run>(&sandbox)[..], &evidence(&sandbox)[..]) else {
        panic!("one of each")
    };
    assert_eq!((&*run.skill, &*run.task), ("notes", "Draft the notes"));
    assert_eq!(run.scope, Scope::Project(sandbox.project.clone()));
    assert_eq!(
        (&entry.run_id, &entry.scope, entry.source),
        (&run.id, &run.scope, Source::AutoObserver)
    );
    assert_eq!((&*entry.issue, &*entry.correction), (COMPLAINT, "Then edited: NOTES.md"));
    assert_eq!(
        entry.diff.as_deref(),
        Some("--- NOTES.md\n+++ NOTES.md\n-- Added export\n+- Added export (May 2)\n")
    );
    assert!(job::last(&store(&sandbox), Job::Observer).unwrap().ok);
}

#[test]
fn a_refusal_with_a_comment_is_a_rejection() {
    let sandbox = Sandbox::new();
    let session = Session::new("a", &sandbox.project)
        .typed_skill("notes", "")
        .call("Write", json!({"file_path": "N"}));
    hook(
        &sandbox,
        &session.refuse("No, use CHANGELOG.md, not NOTES.md").agent("You're right.").end(&sandbox),
    );
    assert_eq!(evidence(&sandbox)[0].signal, Signal::Rejection);
}

#[test]
fn a_clean_run_and_a_correction_outside_any_skill_log_no_evidence() {
    let sandbox = Sandbox::new();
    hook(
        &sandbox,
        &after_run(&sandbox, "a")
            .user("Thanks! Now commit and push.")
            .agent("Pushed.")
            .end(&sandbox),
    );
    let plain = Session::new("b", &sandbox.project).user("Draft the notes").agent("Done.");
    hook(&sandbox, &correct(plain, COMPLAINT).end(&sandbox));
    assert_eq!((lines::<Run>(&sandbox), lines::<Evidence>(&sandbox)), (1, 0));
}

#[test]
fn a_repeat_or_a_fork_adds_nothing_and_a_resumed_session_adds_what_is_new() {
    let sandbox = Sandbox::new();
    let session = corrected(&sandbox, "a");
    for copy in [&session, &session, &session.fork("b")] {
        hook(&sandbox, &copy.end(&sandbox));
        assert_eq!((lines::<Run>(&sandbox), lines::<Evidence>(&sandbox)), (1, 1));
    }
    let resumed = session.typed_skill("notes", "v2").write("NOTES.md", "# v2\n").agent("Done.");
    hook(&sandbox, &correct(resumed, COMPLAINT).end(&sandbox));
    assert_eq!((facts::<Run>(&sandbox).len(), evidence(&sandbox).len()), (2, 2));
}

#[test]
fn secrets_are_redacted_before_anything_is_cut() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let key = format!(
        "-----BEGIN {0}-----\n{1}-----END {0}-----",
        "RSA PRIVATE KEY",
        "MIIEowIBAAKCAQEAx7\n".repeat(400)
    );
    let sandbox = Sandbox::new();
    let task = format!("{}{token}", "word ".repeat(38));
    let session = Session::new("a", &sandbox.project)
        .typed_skill("notes", &task)
        .write("N", "x")
        .agent("Done.");
    let words = format!(
        "{COMPLAINT} {}{token} {}{token} That is wrong.",
        "wrong ".repeat(36),
        "again ".repeat(40)
    );
    let session = session.user(&words).agent("You're right, sorry.").write("N", &key);
    hook(&sandbox, &session.end(&sandbox));

    assert!(evidence(&sandbox)[0].issue.ends_with("[REDACTED] That is wrong."));
    let stored = sandbox.read(store(&sandbox).path::<Run>())
        + &sandbox.read(store(&sandbox).path::<Evidence>());
    assert!(
        !stored.contains("ghp_") && !stored.contains("a1B2") && !stored.contains("MIIE"),
        "{stored}"
    );
}

#[test]
fn a_transcript_that_moved_is_found_with_its_subagents() {
    let sandbox = Sandbox::new();
    let path = corrected(&sandbox, "a").save(&sandbox);
    let mut subagent =
        Session::new("sub", &sandbox.project).user("Audit it").skill("audit").agent("Done.");
    subagent.records.iter_mut().for_each(|record| record["isSidechain"] = true.into());
    sandbox.write(subagent_folder(&path).join("agent-1.jsonl"), subagent.to_jsonl());

    hook(
        &sandbox,
        &json!({"session_id": "a", "transcript_path": sandbox.root.join("gone.jsonl")}).to_string(),
    );
    assert_eq!((facts::<Run>(&sandbox).len(), evidence(&sandbox).len()), (2, 1));
}

#[test]
fn a_persons_hours_and_reads_of_auto_skills_are_kept() {
    let sandbox = Sandbox::new();
    let file =
        |name| json!({"file_path": sandbox.config.join("skills/auto").join(name).join("SKILL.md")});
    let session = Session::new("a", &sandbox.project).model("small").user("Go").tool(
        "Read",
        file("rotate"),
        "",
    );
    hook(
        &sandbox,
        &session.tool("Read", file(".archive/old"), "").user("More").agent("Done.").end(&sandbox),
    );
    hook(
        &sandbox,
        &Session::new("b", &sandbox.project).scripted("Go").agent("Done.").end(&sandbox),
    );

    let models: Vec<_> =
        facts::<Activity>(&sandbox).into_iter().map(|activity| activity.model).collect();
    let skills: Vec<_> = facts::<SkillRead>(&sandbox).into_iter().map(|read| read.skill).collect();
    assert_eq!((models, skills), (vec!["small".to_owned()], vec!["auto:rotate".to_owned()]));
}

#[test]
fn failures_are_silent_and_recorded() {
    let sandbox = Sandbox::new();
    for (payload, cause) in [("", "input"), ("{\"session", "input"), ("{}", "no session")] {
        hook(&sandbox, payload);
        check_failure(&sandbox, cause);
    }
    hook(&sandbox, &json!({"transcript_path": sandbox.project}).to_string());
    check_failure(&sandbox, "cannot read");

    hook(
        &sandbox,
        &json!({"session_id": "quit-at-once", "transcript_path": sandbox.root.join("none")})
            .to_string(),
    );
    assert!(job::last(&store(&sandbox), Job::Observer).unwrap().ok);

    fs::remove_dir_all(sandbox.config.join("skilllog")).unwrap();
    sandbox.write(sandbox.config.join("skilllog"), "not a folder");
    hook(&sandbox, &corrected(&sandbox, "a").end(&sandbox));
}

#[test]
fn a_wrong_argument_is_recorded_and_costs_no_session() {
    let sandbox = Sandbox::new();
    let output = sandbox
        .command("skill-observer")
        .arg("--quiet")
        .stdin(corrected(&sandbox, "a").end(&sandbox))
        .run();
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, "", ""));
    check_failure(&sandbox, "--quiet");
    assert_eq!(evidence(&sandbox).len(), 1);
}

#[test]
fn stdin_may_stay_open_with_or_without_a_payload() {
    let sandbox = Sandbox::new();
    for payload in [String::new(), corrected(&sandbox, "a").end(&sandbox)] {
        let mut child =
            sandbox.command("skill-observer").into_std().stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(payload.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(evidence(&sandbox).len(), 1);
}

#[test]
fn the_harvesters_own_session_is_ignored() {
    let sandbox = Sandbox::new();
    let payload = corrected(&sandbox, "a").end(&sandbox);
    sandbox
        .command("skill-observer")
        .env("SKILLLOG_HARVESTING", "1")
        .stdin(payload)
        .run()
        .success();
    assert!(!sandbox.config.join("skilllog").exists());
}

#[test]
fn a_transcript_large_enough_for_threads_and_parts_gives_the_same_facts() {
    let observed = |output: &str| {
        let sandbox = Sandbox::new();
        let session = (0..300).fold(Session::new("a", "/srv/shop"), |session, _| {
            correct(session.typed_skill("notes", "").bash("make", output).agent("Done."), COMPLAINT)
        });
        hook(&sandbox, &session.end(&sandbox));
        (facts::<Run>(&sandbox), evidence(&sandbox))
    };
    let small = observed("");
    assert_eq!((small.0.len(), small.1.len()), (300, 300));
    assert_eq!(observed(&"x".repeat(15_000)), small);
}
