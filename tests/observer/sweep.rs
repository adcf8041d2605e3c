//! `skill-observer sweep`.

use std::fs;

use serde_json::Value;
use skilllog_core::fact::{Evidence, Run, Tombstone};
use skilllog_core::job::{self, Job};

use super::{COMPLAINT, after_run, correct, corrected, evidence, hook, lines, store};
use crate::common::Sandbox;

/// Checks the numbers of transcripts read, of new runs and of new corrections.
#[track_caller]
fn check(sandbox: &Sandbox, flags: &[&str], expected: [u64; 3]) -> Value {
    let summary = sandbox
        .command("skill-observer")
        .args(&["sweep", "--json"])
        .args(flags)
        .run()
        .success()
        .json();
    assert_eq!(["read", "runs", "corrections"].map(|key| summary[key].as_u64().unwrap()), expected);
    summary
}

#[test]
fn only_what_changed_is_read_and_only_what_is_new_is_stored() {
    let sandbox = Sandbox::new();
    hook(&sandbox, &corrected(&sandbox, "a").end(&sandbox));
    after_run(&sandbox, "b").save(&sandbox);
    check(&sandbox, &[], [2, 1, 0]);
    check(&sandbox, &[], [0, 0, 0]);
    correct(after_run(&sandbox, "b"), COMPLAINT).save(&sandbox);
    check(&sandbox, &[], [1, 0, 1]);
}

#[test]
fn deleting_the_cache_changes_nothing_and_deleted_facts_come_back() {
    let sandbox = Sandbox::new();
    corrected(&sandbox, "a").save(&sandbox);
    check(&sandbox, &[], [1, 1, 1]);
    let before = sandbox.read(store(&sandbox).path::<Evidence>());

    fs::remove_dir_all(store(&sandbox).layout().cache()).unwrap();
    check(&sandbox, &[], [1, 0, 0]);
    fs::remove_file(store(&sandbox).path::<Evidence>()).unwrap();
    check(&sandbox, &[], [1, 0, 1]);
    assert_eq!(sandbox.read(store(&sandbox).path::<Evidence>()), before);
}

#[test]
fn a_dry_run_counts_the_same_and_writes_nothing() {
    let sandbox = Sandbox::new();
    corrected(&sandbox, "a").save(&sandbox);
    corrected(&sandbox, "a").fork("copy").save(&sandbox);
    check(&sandbox, &["--dry-run"], [2, 1, 1]);
    assert!(!sandbox.config.join("skilllog").exists());
    check(&sandbox, &[], [2, 1, 1]);
}

#[test]
fn a_forgotten_session_stays_forgotten() {
    let sandbox = Sandbox::new();
    corrected(&sandbox, "a").save(&sandbox);
    store(&sandbox).append(&[Tombstone { id: "a".into() }]).unwrap();
    check(&sandbox, &["--dry-run"], [1, 0, 0]);
    check(&sandbox, &[], [1, 0, 0]);
}

#[test]
fn damage_is_still_counted_when_the_file_is_not_read_again() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.config.join("projects/p/a.jsonl"), "oops\n");
    assert_eq!(check(&sandbox, &[], [1, 0, 0])["unreadable_lines"], 1);
    assert_eq!(check(&sandbox, &[], [0, 0, 0])["unreadable_lines"], 1);
}

#[test]
fn an_empty_history_says_where_it_looked() {
    let sandbox = Sandbox::new();
    sandbox
        .run("skill-observer", &["sweep"])
        .success()
        .says("No transcripts in ~/.claude/projects.");
    assert!(job::last(&store(&sandbox), Job::Sweep).unwrap().ok);
}

#[test]
fn a_place_that_cannot_be_read_fails_the_job_and_costs_nothing_else() {
    let sandbox = Sandbox::new();
    let knot = corrected(&sandbox, "a").save(&sandbox).with_file_name("knot.jsonl");
    std::os::unix::fs::symlink(&knot, &knot).unwrap();
    sandbox.run("skill-observer", &["sweep"]).exits(1).says("knot.jsonl").says("hint:");
    assert!(!job::last(&store(&sandbox), Job::Sweep).unwrap().ok);
    assert_eq!(evidence(&sandbox).len(), 1);
}

#[test]
fn sixty_four_hooks_beside_the_other_jobs_store_every_entry_once() {
    let sandbox = Sandbox::new();
    super::sharing::share(&sandbox);
    // Each session ends twice, so the hooks also race with themselves.
    let payloads: Vec<_> =
        (0..32).map(|number| corrected(&sandbox, &format!("s{number}")).end(&sandbox)).collect();
    let mut children = Vec::new();
    for (number, payload) in payloads.iter().chain(&payloads).enumerate() {
        children.push(sandbox.command("skill-observer").stdin(payload).spawn());
        match number {
            8 => children.push(sandbox.command("skill-observer").arg("sweep").spawn()),
            16 => children.push(sandbox.command("skill-analyzer").spawn()),
            24 => children.push(sandbox.command("skill-curator").spawn()),
            _ => {}
        }
    }
    for child in children {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(
        (lines::<Run>(&sandbox), lines::<Evidence>(&sandbox), evidence(&sandbox).len()),
        (32, 32, 32)
    );
    assert_eq!(sandbox.read(skilllog_core::shared_log::FILE).lines().count(), 32);
}
