//! Every command that writes, each with a home in which it has work to do.

use std::os::unix::fs::symlink;

use regex_lite::Regex;
use serde_json::json;
use skilllog_core::layout::Layout;
use skilllog_core::shared_log::Sharing;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;

use crate::common::{Sandbox, Session};

pub struct Writer {
    pub name: &'static str,
    pub command: &'static [&'static str],
    /// The scheduled job that does the rest, if the command leaves that to one.
    pub then: Option<&'static [&'static str]>,
    /// What ran before it.
    earlier: &'static [&'static [&'static str]],
    /// Adds what only this writer needs, and returns its stdin.
    input: fn(&Sandbox) -> String,
}

const SWEEP: &[&str] = &["skill-observer", "sweep"];
const ANALYZE: &[&str] = &["skill-analyzer"];
const INIT: &[&str] = &["skilllog", "init", "--yes", "--scheduler", "cron"];
const UNDO: &[&str] = &["skilllog", "undo"];
const FIRST_SIGHT: &[&str] = &["skill-curator", "--as-of", "2024-01-01"];
/// Archives two skills, and makes the two others stale and typed-only.
const CURATE: &[&str] = &["skill-curator", "--as-of", "2024-04-15"];

const fn writer(
    name: &'static str,
    command: &'static [&'static str],
    earlier: &'static [&'static [&'static str]],
    input: fn(&Sandbox) -> String,
) -> Writer {
    Writer { name, command, then: None, earlier, input }
}

#[rustfmt::skip]
pub const WRITERS: &[Writer] = &[
    writer("hook", &["skill-observer"], &[], |it| corrected(it, "ended", "notes").end(it)),
    writer("sweep", SWEEP, &[], sessions),
    writer("log", &["skilllog", "log", "--skill", "notes", "--issue", "No dates"], &[], nothing),
    writer("analyzer", ANALYZE, &[], entries),
    writer("review", &["skilllog", "review", "--accept-all"], &[], entries),
    writer("undo of lessons", UNDO, &[ANALYZE], entries),
    writer("undo of a pass", UNDO, &[CURATE], tight_budget),
    writer("forget", &["skilllog", "forget", "--skill", "notes"], &[SWEEP], sessions),
    writer("new", &["skilllog", "new"], &[], |_| NEW_SKILL.to_owned()),
    writer("harvester", &["skill-harvester"], &[], harvest),
    writer("curator", CURATE, &[], tight_budget),
    writer("merge", &["skill-curator", "merge", "mail", "--into", "logs"], &[], nothing),
    writer("promote", &["skill-curator", "promote", "logs"], &[], nothing),
    writer("restore", &["skill-curator", "restore", "certs"], &[CURATE], tight_budget),
    writer("rollback", &["skill-curator", "rollback", "2024-02-01"], &[FIRST_SIGHT, CURATE], edited),
    Writer { then: Some(SWEEP), ..writer("init", INIT, &[], sessions) },
    writer("sharing", &["skilllog", "init", "--yes", "--project", "--daily-job"], &[], entries),
    writer("uninstall", &["skilllog", "uninstall", "--yes"], &[INIT], nothing),
];

const NEW_SKILL: &str = "---\nname: free-busy-port\n\
    description: Use when the dev server fails because its port is busy.\n---\n\
    ## Procedure\nStop the listener.\n## Pitfalls\nDocker has ports too.\n\
    ## Verification\nThe server starts.\n";

impl Writer {
    /// Fills the sandbox, and returns the command's stdin.
    pub(super) fn prepare(&self, sandbox: &Sandbox) -> String {
        live_in(sandbox);
        let stdin = (self.input)(sandbox);
        for command in self.earlier {
            sandbox.run("env", command).success();
        }
        stdin
    }
}

/// Skills of every kind, the user's own settings, and a repository that shares its log.
fn live_in(sandbox: &Sandbox) {
    sandbox.write(sandbox.root.join("crontab"), "0 1 * * * backup\n");
    sandbox.write(sandbox.config.join("CLAUDE.md"), "Prefer small commits.\n");
    let settings =
        sandbox.write(sandbox.home.join("dotfiles/settings.json"), r#"{"model": "opus"}"#);
    symlink(settings, sandbox.config.join("settings.json")).unwrap();
    sandbox.project_skill("notes", "Write the notes.");
    sandbox.project_skill("deploy", "Ship it.");
    sandbox.write("docs/README.md", "Docs.\n");
    sandbox.commit("Add skills");
    sandbox.personal_skill("minutes", "Take the minutes.");
    let skills = [
        ("certs", "2023-01-01"),
        ("dumps", "2023-01-01"),
        ("logs", "2024-02-01"),
        ("mail", "2024-02-01"),
    ];
    for (name, created) in skills {
        let file = sandbox.auto_skill(name, created, &format!("Use for {name}."));
        sandbox.write(file.with_file_name("run.sh"), name);
    }
    let sharing = Sharing {
        id: "1".into(),
        timestamp: Timestamp::default(),
        project: sandbox.project.clone(),
        enabled: true,
        team: false,
        scheduled: false,
    };
    let layout = Layout::new(sandbox.home.clone(), Some(sandbox.config.clone()));
    Store::open(&layout).unwrap().append(&[sharing]).unwrap();
}

fn nothing(_: &Sandbox) -> String {
    String::new()
}

fn corrected(sandbox: &Sandbox, id: &str, skill: &str) -> Session {
    Session::new(id, &sandbox.project)
        .user("Draft it")
        .skill(skill)
        .write("NOTES.md", "- Export\n")
        .agent("I wrote it.")
        .user(&format!(
            "No, that's wrong. You forgot the dates of the {id} one. Always add a date."
        ))
        .agent("You're right, sorry. I forgot them. Let me fix that.")
        .edit("NOTES.md", "- Export\n", "- Export", "- Export (May 2)")
        .agent("Fixed.")
}

fn sessions(sandbox: &Sandbox) -> String {
    for (id, skill) in [("first", "notes"), ("second", "notes"), ("third", "deploy")] {
        corrected(sandbox, id, skill).save(sandbox);
    }
    String::new()
}

/// Two lessons for one skill, and one each for two others.
fn entries(sandbox: &Sandbox) -> String {
    for (skill, category, correction) in [
        ("notes", "missing-step", "Put a date on each entry"),
        ("notes", "output-format", "Use a table for the totals"),
        ("deploy", "missing-step", "Run the migrations first"),
        ("minutes", "missing-step", "List who attended"),
    ] {
        let log =
            sandbox.command("skilllog").args(&["log", "--severity", "high", "--skill", skill]);
        let log = log.args(&["--category", category, "--issue", correction]);
        log.args(&["--correction", correction]).run().success();
    }
    String::new()
}

fn tight_budget(sandbox: &Sandbox) -> String {
    sandbox.run("env", FIRST_SIGHT).success();
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), "[curator]\nbudget = 0\n");
    String::new()
}

/// Takes a snapshot, after which a skill is edited.
fn edited(sandbox: &Sandbox) -> String {
    sandbox.run("skill-curator", &["pin", "logs", "--as-of", "2024-02-01"]).success();
    sandbox.write(sandbox.config.join("skills/auto/logs/run.sh"), "edited");
    String::new()
}

/// A corrected run, and a model that confirms the correction and proposes a skill.
fn harvest(sandbox: &Sandbox) -> String {
    corrected(sandbox, "harvested", "notes").save(sandbox);
    let prompts = sandbox.run("skill-harvester", &["--dry-run", "--json"]).success().stdout;
    let label = |pattern| {
        let labels = Regex::new(pattern).unwrap();
        labels.captures_iter(&prompts).last().unwrap().get(1).unwrap().as_str()
    };
    let (turn, run) = (label(r"\b(t-[0-9a-f]+)"), label(r"\b(r-[0-9a-f]+)"));
    let correction = json!({
        "turn": turn, "run": run, "category": "missing-step", "severity": "medium",
        "reusable": true, "rule": "Put a date on each entry.",
    });
    let skill = json!({
        "name": "date-a-changelog", "description": "Use when changelog entries lack their dates.",
        "procedure": "Read git log.", "pitfalls": "Rebases move dates.",
        "verification": "Each entry has one.", "turns": [turn],
    });
    let answer = json!({
        "corrections": [correction], "skills": [skill],
        "dismissals": [], "additions": [], "refusals": [],
    });
    let result = json!({
        "type": "result", "subtype": "success", "is_error": false, "structured_output": answer,
    });
    sandbox.fake("claude", &format!("cat >/dev/null\necho '{result}'\n"));
    String::new()
}
