//! What passes between the pull request and a user's own machine.

use std::fs;
use std::os::unix::fs::symlink;

use skilllog_core::fact::{Decision, Verdict};
use skilllog_core::facts::{Facts, Unstored};
use skilllog_core::job::{self, Job};
use skilllog_core::layout::Layout;
use skilllog_core::repo::Repo;
use skilllog_core::store::Store;
use skilllog_core::waiting;

use super::forge::{BRANCH, Forge, SKILL, push};
use super::{CHANGELOG, MIGRATIONS, correct, opened, share, teammate};
use crate::common::Sandbox;

fn store(machine: &Sandbox) -> Store {
    Store::open(&Layout::new(machine.home.clone(), None)).unwrap()
}

fn decisions(machine: &Sandbox) -> Vec<Decision> {
    let repo = Repo::find(&machine.project);
    Facts::load(&store(machine), repo.as_ref(), Unstored::default()).unwrap().decisions
}

/// The ids of the lessons that the machine would propose.
fn proposed(machine: &Sandbox) -> Vec<String> {
    let report = machine.run("skill-analyzer", &["--dry-run", "--json"]).success().json();
    let proposals = report["proposals"].as_array().unwrap();
    proposals.iter().map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_users_tree_branch_and_hooks_are_left_alone() {
    let forge = Forge::new();
    let ann = forge.machine();
    ann.git(&["checkout", "--quiet", "-b", "feature"]);
    ann.write(SKILL, "Half an edit");
    ann.commit("Unpushed work");
    ann.write("staged.txt", "a");
    ann.git(&["add", "staged.txt"]);
    for hook in ["pre-push", "pre-commit", "post-checkout"] {
        ann.write(".git/hooks/README", "");
        symlink(which::which("false").unwrap(), ann.project.join(".git/hooks").join(hook)).unwrap();
    }
    correct(&ann, "deploy", MIGRATIONS, 2);
    let questions =
        ["status --branch --porcelain", "branch -v", "worktree list", "config --list", "reflog"];
    let state = || questions.map(|it| ann.git(&it.split(' ').collect::<Vec<_>>()));
    let before = state();

    forge.analyzer(&ann, &["--pr", "--dry-run"]).success().says("Would open");
    assert_eq!((forge.count(), forge.git(&["branch", "--list", BRANCH])), (0, String::new()));
    assert_eq!(
        forge.analyzer(&ann, &["--pr", "--json"]).success().json()["pull_request"]["action"],
        "open"
    );
    assert_eq!(state(), before);
    assert_eq!(fs::read_dir(ann.root.join("tmp")).unwrap().count(), 0);
    assert!(
        forge.on_branch(SKILL).contains("Build, then ship.")
            && forge.on_branch(SKILL).contains(MIGRATIONS)
    );
}

#[test]
fn the_worktree_of_a_killed_run_is_removed() {
    let (forge, ann) = opened();
    let abandoned = ann.root.join("tmp/skilllog-pr-killed/skilllog");
    ann.git(&["worktree", "add", "--quiet", "--detach", abandoned.to_str().unwrap()]);
    forge.analyzer(&ann, &["--pr"]).success();
    assert_eq!(ann.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_merged_lesson_counts_from_when_it_was_pulled() {
    let (forge, ann) = opened();
    forge.merge();
    forge.analyzer(&ann, &["--scheduled"]).success();
    assert_eq!((proposed(&ann), decisions(&ann)), (vec![], vec![]));

    let pulled = "2031-05-06T07:08:09Z";
    ann.command("git").args(&["pull", "--quiet"]).env("GIT_COMMITTER_DATE", pulled).run().success();
    ann.commit("Later work");
    let [decision] = &decisions(&ann)[..] else { panic!("one lesson was merged") };
    assert_eq!((decision.verdict, &*decision.text), (Verdict::Accepted, MIGRATIONS));
    assert_eq!((decision.timestamp, decision.evidence.len()), (pulled.parse().unwrap(), 2));

    forge.analyzer(&ann, &["--scheduled"]).success();
    ann.git(&["reflog", "expire", "--expire=all", "--all"]);
    assert_eq!(decisions(&ann)[0].timestamp, decision.timestamp);
}

#[test]
fn the_daily_job_hears_of_a_refusal_and_of_its_reopening() {
    let (forge, ann) = opened();
    forge.close();
    assert_eq!(proposed(&ann).len(), 1);
    forge.analyzer(&ann, &["--scheduled"]).success();
    assert_eq!((proposed(&ann), decisions(&ann)[0].verdict), (vec![], Verdict::Refused));

    forge.pull_requests.patch(&serde_json::json!({ "state": "OPEN" }));
    forge.analyzer(&ann, &["--scheduled"]).success();
    assert_eq!(decisions(&ann), []);
}

/// What a session's start and the status table count.
fn waiting_counts(machine: &Sandbox) -> (usize, u64) {
    let status = machine.run("skilllog", &["--json"]).success().json();
    let skills = status["skills"].as_array().unwrap().iter();
    let in_table = skills.map(|it| it["proposals"].as_u64().unwrap()).sum();
    (waiting::quickly(&store(machine)).unwrap().proposals, in_table)
}

#[test]
fn a_lesson_in_an_open_pull_request_does_not_wait_but_can_be_decided() {
    let (forge, ann) = opened();
    assert_eq!(waiting_counts(&ann), (1, 1));
    forge.analyzer(&ann, &["--scheduled"]).success();
    assert_eq!(waiting_counts(&ann), (0, 0));
    correct(&ann, "notes", CHANGELOG, 2);
    assert_eq!(waiting_counts(&ann), (1, 1));
    let status = ann.run("skilllog", &[]).success();
    status.says("Decide on 1 proposal ").says("Blocked or in a pull request: 1 proposal;");
    ann.run("skilllog", &["report", "--output", "page.html"]).success();
    assert!(ann.read(ann.project.join("page.html")).contains("<h3>1 proposal waiting</h3>"));

    let listed = ann.run("skilllog", &["review", "--skill", "deploy", "--json"]).success().json();
    assert_eq!(listed[0]["in_pull_request"], true);
    ann.run("skill-analyzer", &["--dry-run"]).success().says("already in a pull request");
    ann.run("skilllog", &["review", "--reject", listed[0]["id"].as_str().unwrap()]).success();
}

#[test]
fn a_pull_request_that_was_opened_by_hand_ends_the_wait_without_sharing() {
    let forge = Forge::new();
    let ann = forge.machine();
    correct(&ann, "deploy", MIGRATIONS, 2);
    forge.analyzer(&ann, &["--pr", "--dry-run"]).success();
    assert_eq!(waiting_counts(&ann), (1, 1));
    forge.analyzer(&ann, &["--pr"]).success();
    assert_eq!(waiting_counts(&ann), (0, 0));
    ann.run("skilllog", &["forget", "--skill", "deploy", "--dry-run"])
        .success()
        .says("pull requests");
    forge.close();
    forge.analyzer(&ann, &["--pr"]).success();
    assert_eq!(waiting_counts(&ann), (0, 0));
}

#[test]
fn a_skill_that_is_gone_or_improved_does_not_wait_in_a_store_of_any_size() {
    for padding in [0, 200_000] {
        let forge = Forge::new();
        let ann = forge.machine();
        correct(&ann, "deploy", MIGRATIONS, 2);
        correct(&ann, "notes", CHANGELOG, 2);
        ann.write(ann.config.join("skilllog/runs.jsonl"), "\n".repeat(padding));
        forge.analyzer(&ann, &["--scheduled"]).success();
        assert_eq!(waiting_counts(&ann), (2, 2));
        fs::remove_file(ann.project.join(SKILL)).unwrap();
        assert_eq!(waiting_counts(&ann), (1, 1), "{padding}");
        forge.analyzer(&ann, &[]).success();
        assert_eq!(waiting_counts(&ann), (0, 0), "{padding}");
        ann.run("skilllog", &["review", "--accept-all"]).success().says("cannot be accepted");
    }
}

#[test]
fn a_lesson_that_was_undone_or_rejected_here_does_not_come_from_ci() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    correct(&ann, "deploy", MIGRATIONS, 2);
    ann.run("skill-analyzer", &[]).success();
    ann.run("skilllog", &["undo"]).success();
    correct(&ann, "notes", CHANGELOG, 2);
    ann.run("skilllog", &["review", "--reject", &proposed(&ann)[0]]).success();
    push(&ann);
    forge.ci().success().says("No new lesson");
    assert_eq!(forge.count(), 0);
}

#[test]
fn a_lesson_that_was_reworded_here_does_not_come_from_ci() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    correct(&ann, "deploy", MIGRATIONS, 2);
    ann.run("skilllog", &["review", "--accept", &proposed(&ann)[0], "--text", "Schema first."])
        .success();
    push(&ann);
    forge.ci().success().says("No new lesson");
}

#[test]
fn forgetting_the_evidence_closes_the_pull_request_and_refuses_nothing() {
    let (forge, ann) = opened();
    ann.run("skilllog", &["forget", "--skill", "deploy", "--yes"]).success();
    push(&ann);
    ann.run("git", &["grep", "migrations"]).exits(1);
    forge.ci().success().says("Closed");
    assert_eq!(
        (&*forge.latest("state"), &*forge.git(&["branch", "--list", BRANCH])),
        ("CLOSED", "")
    );

    correct(&ann, "deploy", MIGRATIONS, 2);
    push(&ann);
    forge.ci().success().says("pull/2");
}

#[test]
fn a_rejection_here_takes_the_line_off_a_reviewed_branch() {
    let (forge, ann) = opened();
    forge.edit(BRANCH, |it| drop(it.write("NOTES.txt", "Mine")));
    ann.run("skilllog", &["review", "--reject", &proposed(&ann)[0]]).success();
    push(&ann);
    forge.ci().success().says("Updated");
    assert!(!forge.on_branch(SKILL).contains(MIGRATIONS));
    assert_eq!(forge.on_branch("NOTES.txt"), "Mine");
}

#[test]
fn the_daily_job_opens_a_pull_request_only_where_it_was_asked_to() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    correct(&ann, "deploy", MIGRATIONS, 2);
    forge.analyzer(&ann, &["--scheduled"]).success();
    let waiting = waiting::saved(&store(&ann));
    assert_eq!(
        (forge.count(), waiting.proposals, waiting.unpushed),
        (0, 1, vec![ann.project.clone()])
    );

    push(&ann);
    share(&ann, &["--daily-job"]);
    forge.analyzer(&ann, &["--scheduled"]).success();
    assert!(job::last(&store(&ann), Job::Analyzer).unwrap().message.contains("Opened"));
    assert_eq!((forge.count(), ann.git(&["status", "--porcelain"])), (1, String::new()));
    assert!(waiting::saved(&store(&ann)).unpushed.is_empty());
}

#[test]
fn the_daily_job_fails_without_gh_only_where_it_needs_it() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    ann.fake("gh", "exit 4");
    ann.run("skill-analyzer", &["--scheduled"]).success();
    assert!(job::last(&store(&ann), Job::Analyzer).unwrap().ok);

    share(&ann, &["--daily-job"]);
    ann.run("skill-analyzer", &["--scheduled"]).exits(1);
    let outcome = job::last(&store(&ann), Job::Analyzer).unwrap();
    assert!(!outcome.ok && outcome.hint.unwrap().contains("gh auth login"));
}

#[test]
fn links_and_line_ending_settings_do_not_get_in_the_way() {
    let forge = Forge::new();
    forge.edit("main", |it| {
        it.git(&["mv", ".claude/skills", "agents"]);
        symlink("../agents", it.project.join(".claude/skills")).unwrap();
        symlink("src", it.project.join("docs")).unwrap();
    });
    let ann = forge.machine();
    ann.git(&["config", "core.autocrlf", "true"]);
    ann.git(&["config", "core.safecrlf", "true"]);
    correct(&ann, "deploy", MIGRATIONS, 2);
    forge.analyzer(&ann, &["--pr"]).success();
    let changes = forge.git(&["diff", "--numstat", "main", BRANCH]);
    assert!(changes.starts_with("6\t0\tagents/deploy/SKILL.md\n"), "{changes}");
    assert!(
        changes.lines().count() == 2 && changes.contains("src/skill-improvements/"),
        "{changes}"
    );
}
