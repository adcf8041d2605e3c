//! `skilllog new`, as Claude calls it.

use crate::common::{Output, Sandbox};

const SKILL: &str = "---\nname: free-busy-port\n\
    description: Use when the dev server fails with EADDRINUSE because its port is busy.\n---\n\
    ## Procedure\nFind the listener with `lsof -i :3000` and stop it.\n\
    ## Pitfalls\nDocker publishes ports too.\n## Verification\nThe dev server starts.\n";

fn new(sandbox: &Sandbox, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Output {
    let command = sandbox.command("skilllog").arg("new").args(arguments);
    command.env("CLAUDE_CODE_SESSION_ID", "session-7").stdin(stdin).run()
}

#[test]
fn it_saves_the_skill_with_its_origin_and_without_secrets() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B".repeat(12));
    let windows = format!("\u{feff}{SKILL}Log in with {token}.\n").replace('\n', "\r\n");
    new(&sandbox, &[], windows).success().says("Saved auto:free-busy-port in ");

    let file = sandbox.read(sandbox.config.join("skills/auto/free-busy-port/SKILL.md"));
    assert!(file.ends_with("The dev server starts.\nLog in with [REDACTED].\n"), "{file}");
    assert!(sandbox.read(sandbox.config.join("skilllog/origins.jsonl")).contains("session-7"));
}

#[test]
fn a_home_in_an_unusual_place_stays_out() {
    let sandbox = Sandbox::new();
    let home = sandbox.home.display();
    new(&sandbox, &[], format!("{SKILL}Read {home}/dev.log and \"{home}/a b\".\n")).success();
    let file = sandbox.read(sandbox.config.join("skills/auto/free-busy-port/SKILL.md"));
    assert!(file.ends_with("Read ~/dev.log and \"$HOME/a b\".\n"), "{file}");
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new();
    new(&sandbox, &["--dry-run"], SKILL).success().says("Would save auto:free-busy-port");
    assert!(!sandbox.config.join("skills").exists() && !sandbox.config.join("skilllog").exists());
}

#[test]
fn a_refusal_says_what_to_change() {
    let sandbox = Sandbox::new();
    new(&sandbox, &[], "").exits(1).says("has no `name`").says("hint: start with");
    new(&sandbox, &[], b"\xff\xfe-\0").exits(1).says("not UTF-8");
    new(&sandbox, &[], SKILL.replace("free-busy-port", "../up")).exits(1).says("kebab-case");
    new(&sandbox, &[], SKILL.replace("## Pitfalls", "")).exits(1).says("nothing under Pitfalls");
    new(&sandbox, &[], SKILL.replace("with EADDR", "as in #12 with EADDR")).exits(1).says("quotes");
    assert!(!sandbox.config.join("skills").exists());
}

#[test]
fn a_rival_of_the_projects_skill_is_told_which_to_use() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/ports/SKILL.md", SKILL.replace("free-busy-port", "ports"));
    new(&sandbox, &[], SKILL).exits(1).says("hint: use `ports` (");
}

#[test]
fn a_duplicate_of_an_archived_skill_brings_that_back() {
    let sandbox = Sandbox::new();
    let old = SKILL.replace("name: free-busy-port", "author: auto\nstatus: stale");
    sandbox.write(sandbox.config.join("skills/auto/.archive/ports/SKILL.md"), &old);
    new(&sandbox, &[], SKILL).success().says("Revived auto:ports");
    let revived = sandbox.read(sandbox.config.join("skills/auto/ports/SKILL.md"));
    assert_eq!(revived, old.replace("stale", "active"));
}

#[test]
fn of_many_saves_at_once_exactly_one_succeeds() {
    let sandbox = Sandbox::new();
    let save = |n| new(&sandbox, &[], SKILL.replace("busy-port", &format!("busy-port-{n}")));
    let saved = std::thread::scope(|scope| {
        let saves: Vec<_> = (0..8).map(|n| scope.spawn(move || save(n))).collect();
        saves
            .into_iter()
            .map(|it| it.join().unwrap())
            .filter(|it| it.stdout.contains("Saved"))
            .count()
    });
    assert_eq!(saved, 1);
}
