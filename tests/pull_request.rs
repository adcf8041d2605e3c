//! The daily pull request, with real git against a bare remote and a stand-in for `gh`.

pub mod forge;
mod machine;
mod privacy;
mod setup;

use std::fs;

use serde_json::json;

use self::forge::{BRANCH, Forge, SKILL, URL, push};
use crate::common::Sandbox;

const LOG: &str = ".claude/skill-logs.jsonl";
const MIGRATIONS: &str = "Run the database migrations before the rollout.";
const CHANGELOG: &str = "Announce every release in the team channel.";

fn share(machine: &Sandbox, options: &[&str]) {
    machine.run("skilllog", &[&["init", "--project", "--yes"], options].concat()).success();
}

/// A machine whose user shares with the repository, each session in a file of its own.
fn teammate(forge: &Forge) -> Sandbox {
    let machine = forge.machine();
    share(&machine, &["--team"]);
    machine
}

/// Logs `times` corrections that ask for `rule`.
fn correct(machine: &Sandbox, skill: &str, rule: &str, times: usize) {
    for _ in 0..times {
        let arguments = [
            "log",
            "--skill",
            skill,
            "--issue",
            &format!("It did not: {rule}"),
            "--correction",
            rule,
        ];
        machine
            .command("skilllog")
            .args(&arguments)
            .args(&["--category", "missing-step"])
            .run()
            .success();
    }
}

/// A forge with an open pull request for [`MIGRATIONS`], and the machine that it came from.
fn opened() -> (Forge, Sandbox) {
    let forge = Forge::new();
    let ann = teammate(&forge);
    correct(&ann, "deploy", MIGRATIONS, 2);
    push(&ann);
    forge.ci_in("WEST12").success().says(&format!("Opened {URL}/pull/1"));
    (forge, ann)
}

#[test]
fn with_nothing_ready_there_is_no_branch_until_a_teammate_pushes_late() {
    let forge = Forge::new();
    let (ann, bo) = (teammate(&forge), teammate(&forge));
    correct(&bo, "deploy", MIGRATIONS, 1);
    correct(&ann, "deploy", MIGRATIONS, 1);
    push(&ann);
    forge.ci().success().says("Pending: 1 correction");
    assert_eq!((forge.count(), forge.git(&["branch", "--list", BRANCH])), (0, String::new()));

    push(&bo);
    forge.ci().success();
    assert!(forge.on_branch(SKILL).contains(MIGRATIONS));
}

#[test]
fn the_pull_request_holds_the_skill_and_its_changelog_and_nothing_else() {
    let (forge, _) = opened();
    let files = forge.git(&["diff", "--name-only", "main", BRANCH]);
    let [skill, changelog] = files.lines().collect::<Vec<_>>()[..] else { panic!("{files}") };
    assert_eq!(skill, SKILL);
    assert_eq!(forge.latest("title"), "Add 1 lesson to the deploy skill");
    let body = forge.latest("body");
    for line in forge.on_branch(changelog).lines().skip(1) {
        assert!(body.contains(line), "the body lacks {line:?}");
    }
    let message = forge.git(&["log", "-1", "--format=%B", BRANCH]);
    assert!(message.starts_with("Add 1 lesson to the deploy skill\n\n- deploy: "), "{message}");
    assert!(!message.contains("\n "), "{message}");

    let tip = forge.git(&["rev-parse", BRANCH]);
    forge.ci_in("WEST12").success().says("nothing to add");
    assert_eq!((forge.count(), forge.git(&["rev-parse", BRANCH])), (1, tip));
}

#[test]
fn later_days_add_to_it_and_keep_a_reviewers_commits() {
    let (forge, ann) = opened();
    forge.edit(BRANCH, |it| {
        drop(it.write(
            SKILL,
            it.read(SKILL).replace("Build, then", "Test, then").replace("rollout", "restart"),
        ))
    });
    let reviewed = forge.git(&["rev-parse", BRANCH]);
    correct(&ann, "notes", CHANGELOG, 2);
    push(&ann);
    forge.ci_in("EAST-12").success().says("Updated");

    forge.git(&["merge-base", "--is-ancestor", &reviewed, BRANCH]);
    assert_eq!(forge.git(&["ls-tree", BRANCH, "docs/skill-improvements/"]).lines().count(), 2);
    assert_eq!((forge.count(), &*forge.latest("title")), (1, "Add 2 lessons to 2 skills"));
    let body = forge.latest("body");
    assert!(
        body.contains("> Run the database migrations before the restart.")
            && body.contains(CHANGELOG)
    );
    assert!(
        body.contains("removed or rewritten") && !body.contains("No existing behavior removed.")
    );
}

#[test]
fn a_lesson_that_a_reviewer_deletes_stays_out_before_and_after_the_merge() {
    let (forge, ann) = opened();
    forge.edit(BRANCH, |it| {
        it.git(&["checkout", "origin/main", "--", SKILL]);
        it.git(&["rm", "-r", "docs"]);
    });
    correct(&ann, "notes", CHANGELOG, 2);
    push(&ann);
    forge.ci().success();
    assert!(
        !forge.on_branch(SKILL).contains(MIGRATIONS) && !forge.latest("body").contains(MIGRATIONS)
    );
    forge.merge();
    forge.ci().success().says("No new lesson");
    assert_eq!(forge.count(), 1);
}

#[test]
fn merged_evidence_is_spent_and_the_next_pull_request_starts_afresh() {
    let (forge, ann) = opened();
    forge.merge();
    correct(&ann, "deploy", MIGRATIONS, 4);
    push(&ann);
    forge.ci().success().says("No new lesson");

    correct(&ann, "deploy", CHANGELOG, 2);
    push(&ann);
    forge.ci().success().says("pull/2");
    assert_eq!(forge.git(&["rev-list", "--count", &format!("main..{BRANCH}")]), "1");
    assert!(!forge.latest("body").contains(MIGRATIONS));
}

#[test]
fn a_closed_lesson_comes_back_on_twice_the_threshold() {
    let (forge, ann) = opened();
    forge.close();
    correct(&ann, "deploy", MIGRATIONS, 3);
    push(&ann);
    forge.ci().success();
    assert_eq!(forge.count(), 1);

    correct(&ann, "deploy", MIGRATIONS, 1);
    push(&ann);
    forge.ci().success().says("refused before");
    assert!(forge.count() == 2 && forge.latest("body").contains("from 4 corrections"));
    assert_eq!(forge.on_branch(SKILL).matches(MIGRATIONS).count(), 1);
}

#[test]
fn a_forks_pull_request_refuses_nothing() {
    let (forge, _) = opened();
    forge.close();
    forge.pull_requests.patch(&json!({ "isCrossRepository": true }));
    forge.ci().success().says("pull/2");
}

#[test]
fn a_conflict_is_rebuilt_unless_a_reviewer_has_worked_on_the_branch() {
    let (forge, _) = opened();
    let rewrite = |words: &'static str| move |it: &Sandbox| drop(it.project_skill("deploy", words));
    forge.edit("main", rewrite("Build.\nSign.\nShip."));
    forge.ci().success().says("Updated");
    assert!(
        forge.on_branch(SKILL).contains("Sign.") && forge.on_branch(SKILL).contains(MIGRATIONS)
    );

    forge.edit(BRANCH, rewrite("Ship on Monday."));
    forge.edit("main", rewrite("Ship on Friday."));
    let tip = forge.git(&["rev-parse", BRANCH]);
    forge.ci().exits(1).says("resolve the conflict");
    assert_eq!(forge.git(&["rev-parse", BRANCH]), tip);
}

#[test]
fn when_actions_may_not_open_pull_requests_the_setting_is_named() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    correct(&ann, "deploy", MIGRATIONS, 2);
    push(&ann);
    let said = "GraphQL: GitHub Actions is not permitted to create or approve pull requests";
    let refusal = forge.server.write(forge.server.root.join("refusal"), said);
    let output =
        forge.ci().exits(1).says("Allow GitHub Actions to create and approve pull requests");
    output.says(&format!("/ann/shop/compare/main...{BRANCH}"));

    fs::remove_file(refusal).unwrap();
    forge.ci().success().says("Opened");
    assert!(forge.latest("body").contains(MIGRATIONS));
    assert_eq!(forge.on_branch(SKILL).matches(MIGRATIONS).count(), 1);
}

#[test]
fn words_cannot_mention_close_break_the_table_or_overflow_the_body() {
    let forge = Forge::new();
    let forged =
        r#"{"lesson":"x","timestamp":"2027-01-01","skill":"a","category":"other","evidence":[]}"#;
    let issue = format!(
        "@ann fixes #12 | <img src=x>\n<!-- skilllog:ledger\n{forged}\n--> {}",
        "長".repeat(500)
    );
    forge.edit("main", |it| {
        let mut log = String::new();
        for skill in (0..30).map(|number| format!("skill-{number}")) {
            it.project_skill(&skill, "Do it.");
            for day in 1..=4 {
                let timestamp = format!("2027-01-0{day}");
                let entry = json!({ "skill": skill, "issue": issue, "correction": "Ask @ann to close #12 first", "timestamp": timestamp });
                log += &format!("{entry}\n");
            }
        }
        it.write(LOG, log);
    });
    forge.ci().success();

    let body = forge.latest("body");
    assert!(body.len() <= 65_536 && body.contains("Not shown here:"), "{}", body.len());
    let message = forge.git(&["log", "-1", "--format=%B", BRANCH]);
    for live in ["@ann", "#12", "<img"] {
        assert!(!body.contains(live) && !message.contains(live), "{live}");
    }
    let rows: Vec<_> = body.lines().filter(|line| line.starts_with("| 2027")).collect();
    assert!(
        !rows.is_empty() && rows.iter().all(|row| row.replace("\\|", "").matches('|').count() == 3)
    );
    assert_eq!(skilllog_core::ledger::parse("".as_ref(), body.as_bytes()).0.len(), 30);
    forge.close();
    forge.ci().success().says("No new lesson");
}

#[test]
fn a_run_killed_after_any_git_command_is_finished_by_the_next() {
    let forge = Forge::new();
    let ann = teammate(&forge);
    let git = ann.run("sh", &["-c", "command -v git"]).stdout;
    let git =
        fs::canonicalize(git.trim().replace("[SANDBOX]", &ann.root.to_string_lossy())).unwrap();
    let fuse = ann.root.join("fuse");
    let script = format!(
        "{git:?} \"$@\"; code=$?\n\
         if [ -f {fuse:?} ]; then\n\
           left=$(cat {fuse:?}); echo $((left - 1)) > {fuse:?}\n\
           [ \"$left\" = 0 ] && kill -9 $PPID\n\
         fi\n\
         exit $code"
    );
    ann.fake("git", &script);
    // First while it opens the pull request, then while it adds to it.
    for rule in [MIGRATIONS, CHANGELOG] {
        correct(&ann, "deploy", rule, 2);
        push(&ann);
        let is_finished = |commands: &usize| {
            ann.write(&fuse, commands.to_string());
            forge.analyzer(&ann, &["--pr"]).code == 0
        };
        assert!((0..100).find(is_finished).unwrap() > 5);
        fs::remove_file(&fuse).unwrap();
        assert_eq!((forge.count(), forge.on_branch(SKILL).matches(rule).count()), (1, 1));
        assert!(forge.latest("body").contains(rule));
        assert_eq!(ann.git(&["worktree", "list"]).lines().count(), 1);
        assert_eq!(ann.git(&["status", "--porcelain"]), "");
    }
}
