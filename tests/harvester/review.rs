//! The nightly review: the model confirms, moves, dismisses or adds evidence.

use std::fs;

use serde_json::{Value, json};
use skilllog_core::fact::{Evidence, Scope, Source};
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;
use skilllog_core::{facts, shared_log};

use super::{answer, harvest, label, prompts, sandbox, watermark, workaround};
use crate::common::{Sandbox, Session};
use crate::observer::sharing::share;

const COMPLAINT: &str = "No, that is wrong. Never leave out the date.";
const RULE: &str = "Put the date at the top of the notes.";

/// The personal skill `diary` runs, then the project's `notes`, and the person complains.
fn corrected(sandbox: &Sandbox, id: &str) -> Session {
    let diary = sandbox.personal_skill("diary", "Collect the day.");
    sandbox.project_skill("notes", "Write the notes.");
    Session::new(id, &sandbox.project)
        .user("Collect today")
        .skill_in("diary", diary.parent().unwrap())
        .agent("Collected.")
        .typed_skill("notes", "for the release")
        .write("NOTES.md", "x")
        .agent("The notes are written.")
        .user(COMPLAINT)
        .agent("You are right, sorry.")
        .write("NOTES.md", "y")
        .agent("Fixed.")
}

fn sweep(sandbox: &Sandbox) {
    sandbox.run("skill-observer", &["sweep"]).success();
}

fn stored(sandbox: &Sandbox) -> Vec<Evidence> {
    Store::open(&Layout::new(sandbox.home.clone(), None)).unwrap().read().unwrap()
}

/// The one entry that stands.
#[track_caller]
fn standing(sandbox: &Sandbox) -> Evidence {
    let [entry] = <[Evidence; 1]>::try_from(facts::current(stored(sandbox))).unwrap();
    entry
}

fn correction(sandbox: &Sandbox, words: &str, skill: &str) -> Value {
    let prompts = prompts(sandbox);
    json!({
        "turn": label(&prompts, words), "run": label(&prompts, &format!("run of {skill}")),
        "category": "missing-step", "severity": "medium", "reusable": true, "rule": RULE,
    })
}

#[test]
fn a_confirmed_entry_keeps_the_words_and_gains_the_rule() {
    let sandbox = sandbox();
    corrected(&sandbox, "a").save(&sandbox);
    sweep(&sandbox);
    let observed = standing(&sandbox);
    assert!(prompts(&sandbox).contains("(flagged for r-"));
    answer(&sandbox, json!({"corrections": [correction(&sandbox, COMPLAINT, "notes")]}));

    harvest(&sandbox).success().says(&format!("rule for notes: {RULE}"));
    let entry = standing(&sandbox);
    assert_eq!(
        (entry.source, &*entry.issue, entry.rule.as_deref()),
        (Source::ModelReview, COMPLAINT, Some(RULE))
    );
    assert_eq!((entry.supersedes, entry.run_id), (Some(observed.id), observed.run_id));
}

#[test]
fn a_review_before_the_sweep_is_not_counted_twice_and_a_second_review_adds_nothing() {
    let sandbox = sandbox();
    corrected(&sandbox, "a").save(&sandbox);
    let (first, second) =
        (correction(&sandbox, COMPLAINT, "notes"), correction(&sandbox, COMPLAINT, "diary"));
    answer(&sandbox, json!({"corrections": [first]}));
    harvest(&sandbox).success();
    sweep(&sandbox);
    let before = stored(&sandbox);
    assert_eq!(standing(&sandbox).source, Source::ModelReview);

    fs::remove_file(watermark(&sandbox)).unwrap();
    answer(&sandbox, json!({"corrections": [second]}));
    harvest(&sandbox).success();
    assert_eq!(stored(&sandbox), before);
}

#[test]
fn an_entry_is_dismissed_only_when_the_model_says_so() {
    let sandbox = sandbox();
    share(&sandbox);
    corrected(&sandbox, "a").save(&sandbox);
    sweep(&sandbox);
    let turn = label(&prompts(&sandbox), COMPLAINT);
    harvest(&sandbox).success();
    assert_eq!(standing(&sandbox).source, Source::AutoObserver);

    fs::remove_file(watermark(&sandbox)).unwrap();
    answer(&sandbox, json!({"dismissals": [turn]}));
    harvest(&sandbox).success().says("dismissed an entry about notes");
    assert_eq!(facts::current(stored(&sandbox)), []);
    assert!(sandbox.read(shared_log::FILE).contains(r#""dismissed":true"#));
}

#[test]
fn a_move_to_a_private_skill_reaches_the_log_as_a_bare_dismissal() {
    let sandbox = sandbox();
    share(&sandbox);
    corrected(&sandbox, "a").save(&sandbox);
    sweep(&sandbox);
    let observed = standing(&sandbox);
    assert_eq!(observed.skill, "notes");
    answer(&sandbox, json!({"corrections": [correction(&sandbox, COMPLAINT, "diary")]}));

    harvest(&sandbox).success();
    let entry = standing(&sandbox);
    assert_eq!((&*entry.skill, entry.scope), ("diary", Scope::Personal));
    let log = sandbox.read(shared_log::FILE);
    let last: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!((&last["dismissed"], &last["supersedes"]), (&json!(true), &json!(observed.id)));
    assert!(!log.contains("diary") && !log.contains(RULE) && !log.contains(&entry.run_id), "{log}");
}

#[test]
fn a_terse_correction_is_added_and_its_rule_is_offered_again_and_proposed() {
    let sandbox = sandbox();
    sandbox.project_skill("notes", "Write the notes.");
    for (id, words) in [("a", "ok, thanks. and a date"), ("b", "great. date?")] {
        let session = Session::new(id, &sandbox.project).typed_skill("notes", "").agent("Written.");
        session.user(words).agent("Here it is.").save(&sandbox);
        assert_eq!(prompts(&sandbox).contains(&format!("lesson: {RULE}")), id == "b");
        answer(&sandbox, json!({"corrections": [correction(&sandbox, words, "notes")]}));
        harvest(&sandbox).success();
    }
    sandbox.run("skill-analyzer", &["--dry-run"]).success().says(RULE).says("great. date?");
}

#[test]
fn new_knowledge_becomes_evidence_for_the_existing_skill() {
    let sandbox = sandbox();
    sandbox.personal_skill("publish", "Push the image.");
    workaround(&sandbox, "web").save(&sandbox);
    let turn = label(&prompts(&sandbox), "web image");
    let addition = |skill| json!({"skill": skill, "turn": turn, "category": "missing-step", "rule": "Pass --no-chunks,\nnot !`id`."});
    answer(&sandbox, json!({"additions": [addition("../unknown"), addition("publish")]}));

    harvest(&sandbox).success().says("there is no such skill");
    let entry = standing(&sandbox);
    assert_eq!(
        (&*entry.skill, entry.scope, entry.source),
        ("publish", Scope::Personal, Source::ModelReview)
    );
    assert_eq!(
        (&*entry.issue, entry.rule.as_deref()),
        ("Publish the web image", Some("Pass --no-chunks, not ! `id`."))
    );
}

#[test]
fn a_verdict_must_name_a_turn_that_was_sent_and_an_earlier_run_of_its_session() {
    let sandbox = sandbox();
    corrected(&sandbox, "a").save(&sandbox);
    workaround(&sandbox, "web").save(&sandbox);
    let mut invented = correction(&sandbox, COMPLAINT, "notes");
    invented["turn"] = "t-12345678".into();
    let corrections = [
        invented,
        correction(&sandbox, "Collect today", "notes"),
        correction(&sandbox, "web image", "notes"),
    ];
    let dismissals = [label(&prompts(&sandbox), "web image")];
    answer(&sandbox, json!({"corrections": corrections, "dismissals": dismissals}));

    let output = harvest(&sandbox).success();
    assert_eq!((output.stdout.matches("refused").count(), stored(&sandbox)), (4, Vec::new()));
}

#[test]
fn a_forgotten_entry_is_never_sent() {
    let sandbox = sandbox();
    corrected(&sandbox, "a").user("Now tag it").agent("Tagged.").save(&sandbox);
    sweep(&sandbox);
    let tombstone = json!({"id": standing(&sandbox).id});
    sandbox.write(sandbox.config.join("skilllog/tombstones.jsonl"), format!("{tombstone}\n"));

    let prompts = prompts(&sandbox);
    assert!(prompts.contains("Now tag it") && !prompts.contains("the date"), "{prompts}");
}
