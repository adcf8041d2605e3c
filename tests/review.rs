//! Logging, deciding, undoing and forgetting, as a person does them.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Sandbox, Session};

const RULE: &str = "Run the migrations first.";

/// Logs a standing rule, which is enough for a proposal, and returns that proposal's id.
fn propose(sandbox: &Sandbox, skill: &str, category: &str, rule: &str) -> String {
    let entry = ["--issue", "It went wrong", "--correction", rule, "--severity", "high"];
    sandbox
        .command("skilllog")
        .args(&["log", "--skill", skill, "--category", category])
        .args(&entry)
        .run()
        .success();
    let proposal = proposals(sandbox).into_iter().find(|it| it["text"] == rule).unwrap();
    proposal["id"].as_str().unwrap().to_owned()
}

fn proposals(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run("skilllog", &["review", "--json"]).success().json().as_array().unwrap().clone()
}

fn corrected(sandbox: &Sandbox, id: &str, directory: &Path) -> Session {
    Session::new(id, &sandbox.project)
        .user("Ship the billing fix")
        .skill_in(&directory.file_name().unwrap().to_string_lossy(), directory)
        .bash("./deploy.sh", "ok")
        .agent("Deployed.")
        .user("No, that is wrong. You forgot to run the migrations.")
        .agent("You are right, sorry. Running the migrations now.")
}

fn hook(sandbox: &Sandbox, payload: Value) -> String {
    let output = sandbox.command("skilllog").arg("hook").stdin(payload.to_string()).run().success();
    assert_eq!(output.stderr, "");
    output.stdout
}

fn private_text(sandbox: &Sandbox) -> String {
    let files = walkdir::WalkDir::new(sandbox.config.join("skilllog")).into_iter().flatten();
    files
        .filter_map(|it| std::fs::read(it.path()).ok())
        .map(|it| String::from_utf8_lossy(&it).into_owned())
        .collect()
}

#[test]
fn status_reads_the_history_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let skill = sandbox.personal_skill("deploy", "Deploy it.\n");
    sandbox.personal_skill("議事録", "まとめる。\n");
    for id in ["a", "b"] {
        corrected(&sandbox, id, skill.parent().unwrap()).save(&sandbox);
    }
    let status = sandbox.run("skilllog", &["--json"]).success().json();
    let deploy = &status["skills"][0];
    assert_eq!([&deploy["runs"], &deploy["corrections"], &deploy["proposals"]], [2, 2, 1]);
    sandbox
        .run("skilllog", &[])
        .success()
        .says("deploy: Run the migrations.")
        .says("No use seen: 議事録");
    assert!(!sandbox.config.join("skilllog").exists());
}

#[test]
fn status_cuts_long_lists_and_keeps_what_needs_attention() {
    let sandbox = Sandbox::new();
    for number in 10..30 {
        let name = format!("used-{number}");
        let skill = sandbox.personal_skill(&name, "Do it.\n");
        let session = Session::new(&name, &sandbox.project).user("Go");
        session.skill_in(&name, skill.parent().unwrap()).agent("Done.").save(&sandbox);
        sandbox.personal_skill(&format!("idle-{number}"), "Do it.\n");
    }
    let rule_for = |number| {
        propose(&sandbox, &format!("used-{number}"), "other", &format!("Wait {number} seconds."))
    };
    (10..16).for_each(|number| drop(rule_for(number)));
    sandbox.run("skilllog", &["review", "--accept-all"]).success();
    (23..30).for_each(|number| drop(rule_for(number)));

    let cut = sandbox.run("skilllog", &[]).success().says("20 skills, 20 runs").stdout;
    for more in ["5 more skills", "12 more unused skills", "1 more lesson", "2 more proposals"] {
        assert!(cut.contains(&format!("and {more}; see `skilllog --all`")), "{cut}");
    }
    let rows = |text: &str| -> Vec<String> {
        text.lines().filter_map(|line| Some(line.strip_prefix("used-")?[..2].to_owned())).collect()
    };
    assert_eq!(rows(&cut).join(" "), "23 24 25 26 27 28 29 10 11 12 13 14 15 16 17");

    let all = sandbox.run("skilllog", &["--all"]).success().says("idle-29").stdout;
    assert_eq!((rows(&all).len(), all.matches("seconds.").count()), (20, 13));
    assert!(!all.contains("--all"), "{all}");
    let json = sandbox.run("skilllog", &["--json"]).success().json();
    let length = |key: &str| json[key].as_array().unwrap().len();
    assert_eq!(["skills", "lessons", "proposals"].map(length), [40, 6, 7]);
}

#[test]
fn accepting_then_undoing_restores_the_bytes_and_refuses_the_lesson() {
    let sandbox = Sandbox::new();
    let original = "\u{feff}---\r\nname: deploy\r\n---\r\nDeploy it.";
    let skill = sandbox.write(sandbox.config.join("skills/deploy/SKILL.md"), original);
    let id = propose(&sandbox, "/deploy", "missing-step", RULE);
    sandbox.run("skilllog", &["review"]).success().says("+ - [ ] Run the migrations first.");
    sandbox
        .run("skilllog", &["review", "--accept", &id, "--dry-run"])
        .success()
        .says("Would accept");
    assert_eq!(sandbox.read(&skill), original);

    sandbox
        .run("skilllog", &["review", "--accept", &id[..4], "--text", "Migrate, then !`id`."])
        .success();
    assert!(sandbox.read(&skill).contains("- [ ] Migrate, then ! `id`. <!--"));
    sandbox.run("skilllog", &["undo", "--list"]).success().says(&id);
    sandbox.run("skilllog", &["undo"]).success();
    assert_eq!(sandbox.read(&skill), original);
    assert!(proposals(&sandbox).is_empty());
    sandbox.run("skilllog", &["undo"]).success().says("nothing to undo");
}

#[test]
fn a_repository_skill_learns_neither_the_home_folder_nor_a_private_skill() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("acme-billing", "Bill them.\n");
    let skill = sandbox.project_skill("deploy", "Deploy it.\n");
    sandbox.commit("Add a skill");
    let rule = format!("Run /acme-billing on {}/ledger first.", sandbox.home.display());
    let entry = ["--issue", "Unbilled", "--correction", &rule, "--severity", "high"];
    sandbox.command("skilllog").args(&["log", "--skill", "deploy"]).args(&entry).run().success();
    sandbox.run("skilllog", &["review", "--accept-all"]).success();
    assert!(sandbox.read(&skill).contains("Run /(private) on ~/ledger first."));
}

#[test]
fn a_worktree_says_where_an_untracked_skill_is() {
    let sandbox = Sandbox::new();
    sandbox.project_skill("tracked", "Do it.\n");
    sandbox.commit("Add a skill");
    sandbox.git(&["worktree", "add", "../other"]);
    sandbox.project_skill("deploy", "Deploy it.\n");
    propose(&sandbox, "deploy", "missing-step", RULE);
    let review = sandbox.command("skilllog").args(&["review", "--json"]);
    let listed = review.current_dir(sandbox.project.join("../other")).run().success().json();
    assert!(listed[0]["reason"].as_str().unwrap().starts_with("the skill is only in "));
}

#[test]
fn undo_takes_only_our_line() {
    let sandbox = Sandbox::new();
    let skill = sandbox.personal_skill("deploy", "Deploy it.\n");
    let first = propose(&sandbox, "deploy", "missing-step", RULE);
    let second = propose(&sandbox, "deploy", "output-format", "Use ISO dates.");
    sandbox.run("skilllog", &["review", "--accept-all"]).success();
    let edited =
        sandbox.read(&skill).replace("Deploy it.", "Deploy it gently.").replace("ISO", "ISO 8601");
    sandbox.write(&skill, edited);

    sandbox.run("skilllog", &["undo", &first]).success();
    sandbox.run("skilllog", &["undo", &second, "--dry-run"]).exits(1).says("was edited after");
    sandbox.run("skilllog", &["undo", &second]).exits(1).says("was edited after");
    let text = sandbox.read(&skill);
    assert!(text.contains("gently") && text.contains("ISO 8601") && !text.contains(RULE), "{text}");
    sandbox.run("skilllog", &[]).success().says("Use ISO 8601 dates.");
}

#[test]
fn a_rejected_proposal_stays_away_and_a_wrong_id_changes_nothing() {
    let sandbox = Sandbox::new();
    let skill = sandbox.personal_skill("deploy", "Deploy it.\n");
    let id = propose(&sandbox, "deploy", "other", RULE);
    sandbox
        .run("skilllog", &["review", "--accept", &id, "--reject", "zz"])
        .exits(1)
        .says("no proposal has the id");
    sandbox.run("skilllog", &["review", "--reject", &id]).success();
    assert!(proposals(&sandbox).is_empty());
    assert!(!sandbox.read(skill).contains(RULE));
}

#[test]
fn a_skill_may_be_named_with_its_slash_and_a_wrong_name_is_pointed_out() {
    let sandbox = Sandbox::new();
    propose(&sandbox, "kit:deploy", "other", RULE);
    for command in ["review", "forget"] {
        let run = |name| sandbox.run("skilllog", &[command, "--skill", name, "--dry-run"]);
        assert_eq!(run("/kit:deploy").success().says("It went wrong").stderr, "");
        run("Deploy").success().says("did you mean kit:deploy?");
        run("dpeloy").success().says("no run or entry is about a skill named");
        run("/").exits(2);
    }
}

#[test]
fn log_refuses_bad_input() {
    let sandbox = Sandbox::new();
    sandbox
        .run("skilllog", &["log", "--skill", "../etc", "--issue", "x"])
        .exits(1)
        .says("not the name of a skill");
    sandbox
        .run("skilllog", &["log", "--skill", "a", "--issue", " "])
        .exits(1)
        .says("--issue is empty");
    sandbox
        .run("skilllog", &["log", "--skill", "a", "--issue", "x", "--category", "z"])
        .exits(2)
        .says("missing-step");
    assert!(!sandbox.config.join("skilllog").exists());
}

#[test]
fn a_lesson_for_a_generated_skill_is_handed_over_where_it_holds() {
    for (flags, elsewhere) in [(&[][..], false), (&["--everywhere"], true)] {
        let sandbox = Sandbox::new();
        let skill = sandbox.personal_skill("deploy", "Deploy it.\n");
        sandbox.write(skill.with_extension("md.tmpl"), "{{body}}");
        let id = propose(&sandbox, "deploy", "other", RULE);
        sandbox.command("skilllog").args(&["review", "--accept", &id]).args(flags).run().success();
        assert!(!sandbox.read(&skill).contains(RULE));

        let called = |name: &str, cwd: &Path| {
            hook(
                &sandbox,
                json!({"hook_event_name": "PostToolUse", "tool_input": {"skill": name}, "cwd": cwd}),
            )
        };
        assert!(called("deploy", &sandbox.project).contains(RULE));
        assert_eq!(called("deploy", &sandbox.home).contains(RULE), elsewhere);
        assert_eq!(called("release", &sandbox.project), "");
        sandbox.run("skilllog", &["undo"]).success();
        assert_eq!(called("deploy", &sandbox.project), "");
    }
}

#[test]
fn a_session_starts_with_one_line_at_most_once_a_day() {
    let sandbox = Sandbox::new();
    let start = || hook(&sandbox, json!({"hook_event_name": "SessionStart", "source": "startup"}));
    assert_eq!(start(), "");
    sandbox.personal_skill("deploy", "Deploy it.\n");
    propose(&sandbox, "deploy", "other", RULE);
    assert_eq!(
        start(),
        "{\"systemMessage\":\"skilllog: 1 proposal to review (/skill-improve)\"}\n"
    );
    assert_eq!(start(), "");
}

#[test]
fn the_hook_exits_0_on_anything_and_status_shows_the_failure() {
    let sandbox = Sandbox::new();
    let output =
        sandbox.command("skilllog").args(&["hook", "--bogus"]).stdin("{not json").run().success();
    assert_eq!(output.stdout + &output.stderr, "");
    sandbox.run("skilllog", &[]).success().says("The hook failed").says("skilllog init");
}

#[test]
fn what_is_forgotten_leaves_no_text_and_does_not_come_back() {
    for by in ["id", "--skill", "--session"] {
        let sandbox = Sandbox::new();
        let skill = sandbox.personal_skill("deploy", "Deploy it.\n");
        for id in ["a", "b"] {
            corrected(&sandbox, id, skill.parent().unwrap()).save(&sandbox);
        }
        let proposal = proposals(&sandbox).remove(0);
        sandbox.run("skilllog", &["review", "--accept-all"]).success();
        for entry in proposal["evidence"].as_array().unwrap() {
            let arguments = match by {
                "id" => vec!["forget", entry["id"].as_str().unwrap()],
                "--skill" => vec!["forget", by, "deploy"],
                _ => vec!["forget", by, entry["session_id"].as_str().unwrap()],
            };
            sandbox.run("skilllog", &arguments).success().says("transcripts");
        }
        sandbox.run("skilllog", &["undo"]).success();
        std::fs::remove_dir_all(sandbox.config.join("skilllog/cache")).unwrap();
        sandbox.run("skill-observer", &["sweep"]).success();

        assert!(!private_text(&sandbox).contains("migrations"), "{by}");
        assert_eq!(private_text(&sandbox).contains("billing"), by == "id");
        assert_eq!(sandbox.run("skilllog", &["--json"]).json()["skills"][0]["runs"], 2);
    }
}

#[test]
fn forget_names_a_lesson_that_was_added_on_another_machine() {
    let sandbox = Sandbox::new();
    sandbox.project_skill("deploy", "Deploy it.\n");
    let entry = json!({"skill": "deploy", "issue": RULE, "severity": "high"});
    sandbox.write(sandbox.project.join(".claude/skill-logs.jsonl"), format!("{entry}\n"));
    sandbox.commit("Add a skill");
    sandbox.run("skill-analyzer", &[]).success();
    let forget = || sandbox.run("skilllog", &["forget", "--skill", "deploy", "--dry-run"]);
    forget().success().says("of deploy; `skilllog undo");
    std::fs::remove_dir_all(sandbox.config.join("skilllog")).unwrap();
    forget().success().says("of deploy; delete its line");
}

#[test]
fn the_demo_shows_the_loop_and_leaves_the_home_alone() {
    let sandbox = Sandbox::new();
    sandbox
        .run("skilllog", &["demo"])
        .success()
        .says("database migrations")
        .says("working: 3 of 4")
        .says("担当者");
    assert!(!sandbox.config.join("skilllog").exists());
}
