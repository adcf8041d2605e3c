//! The real client agrees with the curator about what is listed, typed-only and gone.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};
use skilllog_core::timestamp::Timestamp;
use time::{OffsetDateTime, UtcOffset};
use unicode_width::UnicodeWidthStr;

use super::harness::{Claude, Request, Step};
use crate::common::Sandbox;

fn in_days(days: i64) -> Timestamp {
    Timestamp::from(OffsetDateTime::now_utc()).plus_days(days)
}

fn curate(sandbox: &Sandbox, days: i64, args: &[&str]) -> Value {
    let date = in_days(days).date(UtcOffset::UTC).to_string();
    let command = sandbox.command("skill-curator").args(&["--json", "--as-of", &date]);
    command.args(args).run().success().json()
}

fn listing(request: &Request) -> String {
    let text = request.text();
    let (_, rest) = text.split_once("for use with the Skill tool:\n\n").unwrap();
    rest.split("\n\n").next().unwrap().split("\n</").next().unwrap().to_owned()
}

fn record_uses(sandbox: &Sandbox, usage: Value) {
    let path = sandbox.config.join(".claude.json");
    let mut state: Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
    state["skillUsage"] = usage;
    sandbox.write(path, state.to_string());
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn skills_are_listed_typed_only_or_gone_as_the_curator_says() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    for name in ["busy", "quiet", "unused"] {
        sandbox.auto_skill(name, "2023-01-01", &format!("For {name} days. ").repeat(15));
    }
    curate(&sandbox, -100, &[]);
    let used = |days| json!({ "usageCount": 1, "lastUsedAt": in_days(days).millis() });
    record_uses(&sandbox, json!({ "auto:busy": used(-1), "auto:quiet": used(-40) }));
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), "[curator]\nbudget = 480\n");
    curate(&sandbox, 0, &[]);

    let may_read = json!({ "permissions": { "allow": ["Read(/skills/auto/**)"] } });
    sandbox.write(sandbox.config.join("settings.json"), may_read.to_string());
    let file = "~/.claude/skills/auto/quiet/SKILL.md";
    let read = Step::tool("Read", json!({ "file_path": file }));
    claude.on("Find one", [Step::skill("auto:skill-index"), read, Step::text("Found.")]);
    claude.print(&["Find one", "--permission-mode", "manual"]).success();
    let listed = listing(&claude.requests()[0]);
    let auto: Vec<_> = listed.lines().filter_map(|it| it.strip_prefix("- auto:")).collect();
    let auto: Vec<_> = auto.iter().map(|line| line.split_once(": ").unwrap().0).collect();
    assert_eq!(auto, ["busy", "skill-index"]);
    let index = claude.requests()[1].new_text();
    assert!(index.contains(file) && !index.contains("unused"), "{index}");
    let found = claude.last_request().new_text();
    assert!(found.contains("Run `quiet`."), "{found}");

    let loads = |name: &str| {
        let before = claude.requests().len();
        claude.print(&[&format!("/auto:{name}")]);
        claude.requests()[before..].iter().any(|it| it.contains(&format!("Run `{name}`.")))
    };
    assert!(loads("quiet"));
    assert!(!loads("unused"));
    curate(&sandbox, 0, &["restore", "unused"]);
    assert!(loads("unused"));

    // The client's own count of the typed use is enough to wake the skill.
    let steps = curate(&sandbox, 0, &[])["steps"].clone();
    assert_eq!(
        steps[0],
        json!({ "skill": "auto:quiet", "action": "activate", "reason": "used again" })
    );
}

/// Skills of every source and shape, some of them used.
fn mixed_library(sandbox: &Sandbox, rng: &mut Rng, auto_skills: usize) {
    let mut usage = json!({});
    let mut describe = |name: &str| {
        if rng.usize(..4) == 0 {
            let last = in_days(-rng.i64(1..40)).millis();
            usage[name] = json!({ "usageCount": rng.usize(1..20), "lastUsedAt": last });
        }
        rng.choice(["Use it. ", "議事録に"]).unwrap().repeat(rng.usize(3..40))
    };
    for at in 0..auto_skills {
        let name = format!("task-{at:03}");
        sandbox.auto_skill(&name, "2023-01-01", &describe(&format!("auto:{name}")));
    }
    let manifest = sandbox.config.join("skills/kit/.claude-plugin/plugin.json");
    sandbox.write(manifest, r#"{"name": "kit"}"#);
    for (name, file, keys) in [
        ("plain", sandbox.config.join("skills/plain/SKILL.md"), ""),
        ("when", sandbox.config.join("skills/when/SKILL.md"), "when_to_use: On Mondays\n"),
        ("alias", sandbox.config.join("skills/alias/SKILL.md"), "name: other\n"),
        ("typed", sandbox.config.join("skills/typed/SKILL.md"), "disable-model-invocation: true\n"),
        ("rust", sandbox.config.join("skills/rust/SKILL.md"), "paths: \"*.rs\"\n"),
        ("legacy", sandbox.config.join("commands/legacy.md"), ""),
        ("kit:tool", sandbox.config.join("skills/kit/skills/tool/SKILL.md"), ""),
        ("local", sandbox.project.join(".claude/skills/local/SKILL.md"), ""),
    ] {
        sandbox.write(file, format!("---\ndescription: {}\n{keys}---\nBody.\n", describe(name)));
    }
    sandbox.write(sandbox.config.join("commands/bare.md"), "No frontmatter. ".repeat(10));
    record_uses(sandbox, usage);
}

#[test]
#[ignore = "needs the real client: just e2e"]
#[expect(clippy::print_stdout, reason = "the docs quote these figures")]
fn the_estimate_matches_the_request_on_small_and_large_models() {
    for (model, auto_skills) in [
        ("claude-sonnet-4-5", 3),
        ("claude-sonnet-4-5", 64),
        ("claude-sonnet-4-5[1m]", 250),
        ("claude-opus-5", 64),
        ("claude-opus-5", 250),
    ] {
        let sandbox = Sandbox::new();
        let claude = Claude::new(&sandbox);
        sandbox.write(sandbox.config.join("settings.json"), json!({ "model": model }).to_string());
        mixed_library(&sandbox, &mut Rng::with_seed(auto_skills as u64), auto_skills);
        let settings = sandbox.config.join("skilllog/settings.toml");
        sandbox.write(&settings, "[curator]\nbudget = 1000000\n");
        for stage in ["without a budget", "curated"] {
            let estimate = sandbox.run("skill-curator", &["--json"]).json()["listing"].clone();
            let terminal = claude.open(&[]);
            terminal.say("Hello");
            terminal.exit();
            let real = listing(&claude.last_request());
            let width = real.lines().map(|line| line.width() + 1).sum::<usize>() - 1;
            let names = real.lines().filter_map(|line| line.strip_prefix("- "));
            let bare =
                names.filter(|line| !line.contains(": ")).map(|it| it.replace(" (other)", ""));
            let mut bare: Vec<_> =
                bare.filter(|it| it != "init" && it != "security-review").collect();
            let at_risk = estimate["at_risk"].as_array().unwrap().iter();
            let mut at_risk: Vec<_> = at_risk.map(|it| it["skill"].as_str().unwrap()).collect();
            bare.sort();
            at_risk.sort();
            let (sent, lost) = (estimate["sent"].as_u64().unwrap() as usize, bare.len());
            println!(
                "{model}, {auto_skills} auto skills, {stage}: {sent} for {width}, {lost} bare"
            );
            assert!(sent.abs_diff(width) * 100 <= width, "{sent} for {width}");
            assert_eq!(at_risk, bare);
            fs::write(&settings, "").unwrap();
        }
    }
}
