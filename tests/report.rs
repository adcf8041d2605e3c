//! `skilllog report`. How the page behaves in a browser is tested in `e2e/report.rs`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::common::{Sandbox, Session};

/// Fills the store and the auto folder so that every part of the page shows, with `text` wherever
/// a user's words can stand. Each skill has 4 corrected runs, a lesson, then 16 clean runs.
pub fn populate(sandbox: &Sandbox, skills: usize, text: &str) {
    let date = |day: usize| format!("2026-03-{:02}T12:00:00Z", day + 1);
    let (mut runs, mut evidence, mut decisions) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..skills {
        let (skill, scope) = (format!("s{number} {text}"), format!("unresolved:/srv/{text}"));
        let id = |day: usize| format!("{number}-{day} {text}");
        let fact = |day: usize, mut fields: Value| {
            (fields["id"], fields["timestamp"]) = (json!(id(day)), json!(date(day)));
            (fields["skill"], fields["scope"]) = (json!(skill), json!(scope));
            fields
        };
        runs.extend((0..20).map(|day| fact(day, json!({"task": text}))));
        evidence.extend((0..4).map(|day| {
            let (diff, run) = (format!("--- a\n+++ a\n-old\n+{text}\n"), id(day));
            let words = json!({"issue": text, "correction": text, "rule": text, "diff": diff, "run_id": run});
            fact(day, words)
        }));
        evidence.push(fact(25, json!({"issue": "Give giraffes taller hats.", "severity": "high"})));
        let decision = json!({
            "lesson": id(0), "verdict": "accepted", "category": "other", "text": text,
            "evidence": (0..4).map(id).collect::<Vec<_>>(), "delivery": "everywhere",
        });
        decisions.push(fact(3, decision));
        let (name, description) = (format!("auto-{number}"), json!(text));
        let keys = format!("description: {description}\nauthor: auto\ncreated: 2026-03-02");
        let file = sandbox.config.join("skills/auto").join(name).join("SKILL.md");
        sandbox.write(file, format!("---\n{keys}\n---\nSteps.\n"));
    }
    let private = sandbox.config.join("skilllog");
    for (name, facts) in [("runs", runs), ("evidence", evidence), ("decisions", decisions)] {
        let lines: String = facts.iter().map(|it| format!("{it}\n")).collect();
        sandbox.write(private.join(name).with_extension("jsonl"), lines);
    }
    let failure = json!({"job": "harvester", "timestamp": date(0), "ok": false, "message": text, "hint": text});
    sandbox.write(private.join("jobs/harvester.json"), failure.to_string());
}

pub fn page(sandbox: &Sandbox) -> String {
    sandbox.run("skilllog", &["report"]).success().says("~/.claude/skilllog/report.html");
    sandbox.read(sandbox.config.join("skilllog/report.html"))
}

fn data(sandbox: &Sandbox) -> Value {
    sandbox.run("skilllog", &["report", "--json"]).success().json()
}

#[test]
fn an_empty_home_says_where_it_looked() {
    let page = page(&Sandbox::new());
    assert!(page.contains("No skill has run yet") && page.contains("~/.claude/projects"));
}

#[test]
fn existing_history_shows_without_any_set_up() {
    let sandbox = Sandbox::new();
    Session::new("one", &sandbox.project)
        .user("Ship it")
        .skill("deploy")
        .agent("Done.")
        .save(&sandbox);
    assert_eq!(data(&sandbox)["skills"]["by_use"]["items"][0]["skill"], "deploy");
    assert!(!sandbox.config.join("skilllog").exists());
}

#[test]
fn the_data_adds_up() {
    let sandbox = Sandbox::new();
    populate(&sandbox, 2, "Run the migrations first.");
    let data = data(&sandbox);
    let at = |pointer: &str| data.pointer(pointer).unwrap_or_else(|| panic!("no {pointer}"));
    for (pointer, expected) in [
        ("/totals/rate/runs", 40),
        ("/totals/rate/corrected", 8),
        ("/timeline/runs/0", 2),
        ("/timeline/corrections/3", 2),
        ("/timeline/corrections/4", 0),
        ("/lessons/working", 2),
        ("/lessons/items/0/effect/before/corrected", 3),
        ("/lessons/items/0/effect/after/runs", 16),
        ("/proposals/total", 2),
        ("/evidence/total", 10),
        ("/auto_skills/curve/0/skills", 2),
        ("/listing/sources/1/skills", 2),
    ] {
        assert_eq!(at(pointer), expected, "{pointer}");
    }
    let page = page(&sandbox);
    assert!(page.contains("2 of 2 lessons are working") && page.contains("The harvester failed"));
}

#[test]
fn secrets_and_home_folders_stay_out() {
    let sandbox = Sandbox::new();
    let (token, home) = (["ghp", &"a1B2".repeat(9)].join("_"), sandbox.home.display().to_string());
    populate(&sandbox, 1, &format!("{token} in /Users/kimura/a and {home}"));
    for output in [page(&sandbox), data(&sandbox).to_string()] {
        assert!(output.contains("[REDACTED] in ~/a and ~"));
        for private in ["a1B2", "kimura", &home] {
            assert!(!output.contains(private), "{private}");
        }
    }
}

#[test]
fn the_page_stops_growing() {
    let sizes = [210, 420].map(|skills| {
        let sandbox = Sandbox::new();
        populate(&sandbox, skills, "Run the migrations first.");
        page(&sandbox).len()
    });
    // Only the table of skills is not at its limit yet.
    assert!(sizes[1] < sizes[0] * 5 / 4 && sizes[1] < 700_000, "{sizes:?}");
}

#[test]
fn only_its_owner_can_read_the_page() {
    let sandbox = Sandbox::new();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let older = sandbox.write("skills.html", "An older page");
    sandbox.run("skilllog", &["report", "--output", "skills.html"]).success();
    assert!(sandbox.read(&older).starts_with("<!doctype html>"));
    page(&sandbox);
    let private = sandbox.config.join("skilllog");
    assert_eq!([older, private.join("report.html"), private].map(mode), [0o600, 0o600, 0o700]);
}

#[test]
fn a_folder_is_no_output() {
    Sandbox::new()
        .run("skilllog", &["report", "--output", "."])
        .exits(1)
        .says("not a regular file");
}

#[test]
fn forgetting_removes_the_page_that_quotes_the_words() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("deploy", "Ship it.");
    sandbox.run("skilllog", &["log", "--skill", "deploy", "--issue", "A private remark"]).success();
    assert!(page(&sandbox).contains("A private remark"));
    sandbox.run("skilllog", &["forget", "--skill", "deploy", "--yes"]).success();
    assert!(!sandbox.config.join("skilllog/report.html").exists());
}

#[test]
fn the_demo_fills_every_part_of_the_page() {
    let sandbox = Sandbox::new();
    sandbox.run("skilllog", &["demo", "--keep", "sample"]).success();
    let page = sandbox.read("sample/report.html");
    assert!(page.contains("1 working, 1 not working") && page.contains("class=\"diff\""));
    assert!(!page.contains("class=\"empty\""));
}
