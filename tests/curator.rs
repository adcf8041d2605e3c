//! `skill-curator`: how skills age, and what a person can take back.

mod budget;
mod proposals;
mod snapshots;
mod year;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};
use skilllog_core::fact::{Activity, SkillRead};
use skilllog_core::job::{self, Job};
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;
use skilllog_core::timestamp::Timestamp;
use time::UtcOffset;

use crate::common::{Output, Sandbox, Tree, tree};

/// The start of day `number`. All are in the past, as a real run would find them.
fn day(number: i64) -> Timestamp {
    "2024-01-01".parse::<Timestamp>().unwrap().plus_days(number)
}

fn date(number: i64) -> String {
    day(number).date(UtcOffset::UTC).to_string()
}

fn auto(sandbox: &Sandbox) -> PathBuf {
    sandbox.config.join("skills/auto")
}

fn store(sandbox: &Sandbox) -> Store {
    Store::open(&Layout::new(sandbox.home.clone(), Some(sandbox.config.clone()))).unwrap()
}

fn old_skill(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.auto_skill(name, "2023-01-01", &format!("Use for {name}."))
}

fn on(sandbox: &Sandbox, number: i64, args: &[&str]) -> Output {
    sandbox.command("skill-curator").args(args).args(&["--as-of", &date(number)]).run()
}

/// Runs the pass on that day, and returns its steps as `action name`.
#[track_caller]
fn pass(sandbox: &Sandbox, number: i64) -> Vec<String> {
    steps(&on(sandbox, number, &["--json"]).success().json())
}

fn steps(report: &Value) -> Vec<String> {
    let step = |it: &Value| format!("{} {}", it["action"], it["skill"]).replace("auto:", "");
    report["steps"].as_array().unwrap().iter().map(|it| step(it).replace('"', "")).collect()
}

/// Says in the client's file how often skills were used, and on which day last.
fn client_usage(sandbox: &Sandbox, uses: &[(&str, usize, i64)]) {
    let usage = uses.iter().map(|&(name, count, last)| {
        (name.to_owned(), json!({ "usageCount": count, "lastUsedAt": day(last).millis() }))
    });
    let state = json!({ "skillUsage": Value::Object(usage.collect()) });
    sandbox.write(sandbox.config.join(".claude.json"), state.to_string());
}

fn settings(sandbox: &Sandbox, lines: &str) {
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), format!("[curator]\n{lines}\n"));
}

/// The auto folder without its dotted names.
fn skills(sandbox: &Sandbox) -> Tree {
    let mut tree = tree(&auto(sandbox));
    tree.retain(|path, _| !path.to_str().unwrap().starts_with('.'));
    tree
}

fn manifest(sandbox: &Sandbox) -> Value {
    let text = sandbox.read(auto(sandbox).join(".claude-plugin/plugin.json"));
    serde_json::from_str::<Value>(&text).unwrap()["skills"].clone()
}

const NOTHING: [&str; 0] = [];

#[test]
fn an_unused_skill_goes_stale_then_to_the_archive_and_comes_back() {
    let sandbox = Sandbox::new();
    let file = old_skill(&sandbox, "logs");
    let original = sandbox.read(&file);
    assert_eq!(pass(&sandbox, 0), NOTHING);
    assert_eq!(pass(&sandbox, 29), NOTHING);
    assert_eq!(pass(&sandbox, 30), ["mark-stale logs"]);
    assert_eq!(pass(&sandbox, 89), NOTHING);
    assert_eq!(pass(&sandbox, 90), ["archive logs"]);
    assert_eq!(manifest(&sandbox), json!([]));

    on(&sandbox, 91, &["restore", "/auto:logs"]).success().says("active and listed");
    assert_eq!(sandbox.read(&file), original);
    assert_eq!(manifest(&sandbox), json!(["./logs"]));
    assert_eq!(pass(&sandbox, 120), NOTHING);
    assert_eq!(pass(&sandbox, 121), ["mark-stale logs"]);
}

#[test]
fn only_the_status_changes_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let text = |status: &str| {
        let head = format!(
            "\u{feff}---\r\ndescription: 障害: ログを回す\r\nauthor: 'auto'\r\ncreated: 2023/1/5\r\n\
             status: \"{status}\" # mine\r\n---\r\nstatus: active\r\n"
        );
        [head.as_bytes(), b"\xff"].concat()
    };
    let file = sandbox.write(auto(&sandbox).join("ログ/SKILL.md"), text("active"));
    pass(&sandbox, 0);
    assert_eq!(pass(&sandbox, 30), ["mark-stale ログ"]);
    assert_eq!(fs::read(file).unwrap(), text("stale"));
}

#[test]
fn skills_that_are_not_ours_are_never_touched() {
    let sandbox = Sandbox::new();
    let ours = "---\ndescription: x\nauthor: auto\nstatus: active\n---\n";
    for (name, text) in [
        ("auto/person", "---\nauthor: Kim\nstatus: active\n---\nauthor: auto\n"),
        ("auto/nested", "---\nmetadata:\n  author: auto\n---\n"),
        ("auto/bare", "author: auto\n"),
        ("outside", ours),
    ] {
        sandbox.write(sandbox.config.join("skills").join(name).join("SKILL.md"), text);
    }
    symlink("../outside", auto(&sandbox).join("linked")).unwrap();
    pass(&sandbox, 0);
    let before = tree(&sandbox.config.join("skills"));
    assert_eq!(pass(&sandbox, 400), NOTHING);
    for command in ["pin", "archive", "promote", "restore"] {
        on(&sandbox, 400, &[command, "linked"]).exits(1).says("not the curator's");
        on(&sandbox, 400, &[command, "../outside"]).exits(1).says("there is no");
    }
    assert_eq!(tree(&sandbox.config.join("skills")), before);
}

#[test]
fn every_kind_of_use_makes_a_stale_skill_active_and_an_mtime_is_none() {
    let sandbox = Sandbox::new();
    let files = ["counted", "linked", "read", "touched"].map(|name| old_skill(&sandbox, name));
    symlink("auto/linked", sandbox.config.join("skills/linked")).unwrap();
    pass(&sandbox, 0);
    assert_eq!(pass(&sandbox, 30).len(), 4);
    client_usage(&sandbox, &[("auto:counted", 1, 35), ("linked", 1, 35), ("touched", 1, 35)]);
    let read = SkillRead { id: "1".into(), timestamp: day(35), skill: "auto:read".into() };
    store(&sandbox).append(&[read]).unwrap();
    sandbox.write(&files[3], sandbox.read(&files[3]));
    assert_eq!(pass(&sandbox, 36), ["activate counted", "activate linked", "activate read"]);
}

#[test]
fn the_clock_stands_still_while_the_user_is_away() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    pass(&sandbox, 0);
    let work = |days: std::ops::Range<i64>| {
        let hours: Vec<_> = days.map(|number| Activity::new(day(number), "model")).collect();
        store(&sandbox).append(&hours).unwrap();
        steps(&sandbox.run("skill-curator", &["--json"]).success().json())
    };
    assert_eq!(work(1..30), NOTHING);
    assert_eq!(work(300..301), ["mark-stale logs"]);
}

#[test]
fn a_pinned_skill_is_exempt_and_the_periods_are_settings() {
    let sandbox = Sandbox::new();
    settings(&sandbox, "stale_days = 5\narchive_days = 10");
    let file = old_skill(&sandbox, "logs");
    let original = sandbox.read(&file);
    pass(&sandbox, 0);
    assert_eq!(pass(&sandbox, 5), ["mark-stale logs"]);
    on(&sandbox, 6, &["pin", "logs"]).success();
    assert_eq!(pass(&sandbox, 400), NOTHING);
    on(&sandbox, 400, &["unpin", "logs"]).success();
    assert_eq!(sandbox.read(&file), original);
    assert_eq!(pass(&sandbox, 401), ["archive logs"]);
}

#[test]
fn what_a_person_reverses_by_hand_is_not_done_again_at_once() {
    let sandbox = Sandbox::new();
    let file = old_skill(&sandbox, "logs");
    pass(&sandbox, 0);
    pass(&sandbox, 30);
    sandbox.write(&file, sandbox.read(&file).replace("stale", "active"));
    assert_eq!(pass(&sandbox, 31), NOTHING);
    assert_eq!(pass(&sandbox, 121), ["archive logs"]);
    fs::rename(auto(&sandbox).join(".archive/logs"), auto(&sandbox).join("logs")).unwrap();
    assert_eq!(pass(&sandbox, 122), NOTHING);
    assert_eq!(pass(&sandbox, 152), ["mark-stale logs"]);
}

#[test]
fn an_undo_counts_as_a_restore() {
    for (budget, number, done) in [
        ("", 30, &["mark-stale logs"][..]),
        ("", 90, &["archive logs"]),
        ("budget = 0", 30, &["mark-stale logs", "unlist logs"]),
    ] {
        let sandbox = Sandbox::new();
        old_skill(&sandbox, "logs");
        pass(&sandbox, 0);
        let before = skills(&sandbox);
        settings(&sandbox, budget);
        assert_eq!(pass(&sandbox, number), done);
        sandbox.run("skilllog", &["undo"]).success();
        assert_eq!((skills(&sandbox), manifest(&sandbox)), (before, json!(["./logs"])));
        assert_eq!(pass(&sandbox, number + 7), NOTHING);
    }
}

#[test]
fn an_undone_revival_is_not_made_again() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    settings(&sandbox, "budget = 0");
    pass(&sandbox, 0);
    pass(&sandbox, 30);
    settings(&sandbox, "");
    client_usage(&sandbox, &[("auto:logs", 1, 31)]);
    assert_eq!(pass(&sandbox, 32), ["activate logs", "relist logs"]);
    sandbox.run("skilllog", &["undo"]).success();
    assert_eq!(pass(&sandbox, 33), NOTHING);
    assert_eq!(manifest(&sandbox), json!(["./logs", "./skill-index"]));
}

#[test]
fn a_run_as_of_a_later_date_does_not_stop_the_clock() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    assert_eq!(pass(&sandbox, 1000), NOTHING);
    pass(&sandbox, 0);
    assert_eq!(pass(&sandbox, 1000), ["archive logs"]);
    on(&sandbox, 1, &["restore", "logs"]).success();
    assert_eq!(pass(&sandbox, 1001), NOTHING);
    assert_eq!(pass(&sandbox, 31), ["mark-stale logs"]);
}

#[test]
fn the_archive_never_overwrites_and_neither_does_a_restore() {
    let sandbox = Sandbox::new();
    for version in ["First.", "Second."] {
        sandbox.auto_skill("logs", "2023-01-01", version);
        on(&sandbox, 0, &["archive", "logs"]).success();
    }
    let file = sandbox.write(auto(&sandbox).join("logs/SKILL.md"), "Mine.");
    on(&sandbox, 0, &["restore", "logs"]).exits(1).says("already exists");
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    on(&sandbox, 0, &["restore", "logs"]).success();
    assert!(sandbox.read(&file).contains("Second."));
    on(&sandbox, 0, &["restore", "logs"]).exits(1).says("logs~1");
    on(&sandbox, 0, &["archive", "logs"]).success();
    on(&sandbox, 0, &["restore", "logs~1"]).success();
    assert!(sandbox.read(&file).contains("First."));
}

#[test]
fn a_read_only_file_keeps_its_bytes_and_stops_nothing() {
    let sandbox = Sandbox::new();
    let locked = old_skill(&sandbox, "locked");
    fs::set_permissions(locked, fs::Permissions::from_mode(0o444)).unwrap();
    old_skill(&sandbox, "logs");
    pass(&sandbox, 0);
    assert_eq!(pass(&sandbox, 30), ["mark-stale logs"]);
}

#[test]
fn a_dry_run_writes_nothing_and_plans_what_the_real_run_does() {
    let sandbox = Sandbox::new();
    settings(&sandbox, "budget = 0");
    for name in ["logs", "mail"] {
        old_skill(&sandbox, name);
    }
    let dry = |number, args: &[&str]| {
        let before = tree(&sandbox.root);
        let output = on(&sandbox, number, &[args, &["--dry-run", "--json"]].concat()).success();
        assert_eq!(tree(&sandbox.root), before, "{args:?}");
        let planned = steps(&output.json());
        assert_eq!(steps(&on(&sandbox, number, &[args, &["--json"]].concat()).json()), planned);
        assert_ne!(planned, NOTHING);
    };
    dry(0, &[]);
    dry(30, &[]);
    dry(30, &["pin", "logs"]);
    dry(30, &["merge", "mail", "--into", "logs"]);
    dry(30, &["rollback", "2024-01-01_1"]);
    dry(30, &["promote", "logs"]);
}

#[test]
fn the_pass_waits_for_the_harvester_and_records_how_it_ended() {
    let sandbox = Sandbox::new();
    old_skill(&sandbox, "logs");
    let store = store(&sandbox);
    let lock = store.lock("library").unwrap();
    let mut curator = sandbox.command("skill-curator").spawn();
    let note = BufReader::new(curator.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(note.starts_with("Waiting"), "{note}");
    assert!(!auto(&sandbox).join(".claude-plugin").exists());
    drop(lock);
    assert!(curator.wait_with_output().unwrap().status.success());
    assert_eq!(job::last(&store, Job::Curator).unwrap().message, "nothing to change, 0 proposals");

    settings(&sandbox, "stale_days = 0");
    sandbox.run("skill-curator", &[]).exits(1).says("stale_days");
    assert!(!job::last(&store, Job::Curator).unwrap().ok);
}

#[test]
fn a_damaged_usage_file_is_named_and_an_empty_library_is_left_empty() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.config.join(".claude.json"), "{\"skillUsage\":");
    let output = sandbox.run("skill-curator", &[]).success();
    output
        .says(".claude.json is not valid JSON")
        .says("No skills to curate in ~/.claude/skills/auto");
    assert!(!auto(&sandbox).exists());
}

#[test]
fn the_report_reads_well() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("release", "Tag it.");
    for name in ["logs", "mail", "議事録"] {
        old_skill(&sandbox, name);
    }
    sandbox.auto_skill("backups", "2023-02-01", "Use to test a backup.");
    client_usage(&sandbox, &[("auto:mail", 12, 85), ("auto:logs", 1, 40)]);
    pass(&sandbox, 0);
    insta::assert_snapshot!(on(&sandbox, 90, &[]), @"
    exit: 0
    --- stdout
    4 auto skills: 1 active, 1 stale, 2 archived.

    DONE          SKILL         WHY
    archived      auto:backups  not used for 90 working days
    archived      auto:議事録   not used for 90 working days
    marked stale  auto:logs     not used for 50 working days
    To take this back: `skilllog undo`, or `skill-curator rollback 2024-03-31_1`

    1 proposal, with evidence, in ~/.claude/skills/auto/.curator-proposals.md
      Promote auto:mail

    CREATED     SKILLS
    2023-01-01       3  ███
    2023-02-01       1  █

    LISTING   SKILLS  CHARACTERS
    bundled       13        6450
    personal       1          34
    auto           2          54
    total         16        6538
    The cap is 30000 for the default model. Auto skills use 54 of their 23516.
    --- stderr
    ");
    insta::assert_snapshot!(on(&sandbox, 90, &["list"]).stdout, @"
    SKILL         STATE     USES  LAST USED   IDLE DAYS
    auto:logs     stale        1  2024-02-10         50
    auto:mail     active      12  2024-03-26          5
    auto:backups  archived     0  never
    auto:議事録   archived     0  never
    ");
}

#[test]
fn the_skills_that_it_may_not_change_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write(auto(&sandbox).join("ports/SKILL.md"), "---\nAuthor: Auto\n---\nFree it.\n");
    on(&sandbox, 0, &[]).success().says("`author: auto`").says("auto:ports");
}

#[test]
fn the_list_tells_archived_copies_apart() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        old_skill(&sandbox, "logs");
        on(&sandbox, 0, &["archive", "logs"]).success();
    }
    on(&sandbox, 0, &["list"]).success().says("auto:logs~1").says("auto:logs~2");
}

#[test]
fn a_skill_with_cr_line_endings_is_left_alone_and_the_cause_is_named() {
    let sandbox = Sandbox::new();
    let file = sandbox.auto_skill("logs", "2024-01-01", "Use for the logs.");
    let text = sandbox.read(&file).replace('\n', "\r");
    sandbox.write(&file, &text);
    for (arguments, code) in [(&[][..], 0), (&["list"], 0), (&["pin", "logs"], 1)] {
        sandbox.run("skill-curator", arguments).exits(code).says("its lines end in CR alone");
    }
    assert_eq!(sandbox.read(&file), text);
}
