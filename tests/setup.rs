//! `skilllog init` and `uninstall` on the user's own files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{Output, Sandbox, Session, Tree, tree};

const SETTINGS: &str = "\u{feff}{\"model\":\"opus\",\r\n\t\"hooks\": {\"SessionEnd\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"notify\"}]}]}}";
const CLAUDE_MD: &str = "# Mine\r\n\r\nPrefer small commits.";
const CRONTAB: &str = "MAILTO=me\n0 1 * * * backup --stamp \\%F\n";

fn init(sandbox: &Sandbox) -> Output {
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "cron"])
}

fn uninstall(sandbox: &Sandbox) -> Output {
    sandbox.run("skilllog", &["uninstall", "--yes"])
}

fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.config.join("settings.json"), SETTINGS);
    sandbox.write(sandbox.config.join("CLAUDE.md"), CLAUDE_MD);
    sandbox.write(sandbox.root.join("crontab"), CRONTAB);
    sandbox.personal_skill("notes", "Be brief.");
    sandbox
}

/// Every file in the sandbox, the crontab among them, but for the fakes' own state.
fn files(sandbox: &Sandbox) -> Tree {
    let mut files = tree(&sandbox.root);
    files.retain(|path, _| path.starts_with("home") || path.as_os_str() == "crontab");
    files
}

/// As [`files`], without the data and auto skills that `uninstall` leaves.
fn users_files(sandbox: &Sandbox) -> Tree {
    let ours = ["home/.claude/skilllog", "home/.claude/skills/auto"];
    let mut files = files(sandbox);
    files.retain(|path, _| !ours.iter().any(|folder| path.starts_with(folder)));
    files
}

fn settings(sandbox: &Sandbox) -> Value {
    let text = sandbox.read(sandbox.config.join("settings.json"));
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn without_consent_the_plan_is_shown_and_nothing_is_written() {
    let sandbox = lived_in();
    let before = files(&sandbox);
    sandbox.run("skilllog", &["init", "--dry-run", "--yes"]).success().says("quota");
    sandbox.run("skilllog", &["init"]).exits(1).says("settings.json").says("--yes");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn init_ends_with_what_the_history_holds() {
    let sandbox = lived_in();
    Session::new("earlier", &sandbox.project).user("Draft it").skill("notes").save(&sandbox);
    init(&sandbox).success().says("notes");
}

#[test]
fn a_second_init_changes_nothing_and_uninstall_restores_every_byte() {
    for sandbox in [lived_in(), Sandbox::new()] {
        let before = users_files(&sandbox);
        init(&sandbox).success();
        assert_eq!(
            settings(&sandbox)["permissions"]["allow"],
            json!(["Bash(skilllog new:*)", "Read(/skills/auto/**)"])
        );

        let installed = files(&sandbox);
        sandbox.run("skilllog", &["init"]).success().says("already set up");
        assert_eq!(files(&sandbox), installed);

        uninstall(&sandbox).success();
        assert_eq!(users_files(&sandbox), before);
        uninstall(&sandbox).success().says("Nothing to remove");
    }
}

#[test]
fn an_error_in_our_settings_stops_init_before_it_writes() {
    let sandbox = lived_in();
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), "[analyzer]\ntreshold = 3\n");
    let before = files(&sandbox);
    init(&sandbox).exits(1).says("treshold");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn no_plan_speaks_of_removing_the_crontab() {
    let sandbox = Sandbox::new();
    init(&sandbox).success().says("edit   your crontab");
    uninstall(&sandbox).success().says("edit   your crontab");
}

#[test]
fn uninstall_keeps_later_edits_even_across_another_init() {
    let sandbox = lived_in();
    init(&sandbox).success();
    let edit =
        |path: PathBuf, old, new| sandbox.write(&path, sandbox.read(&path).replacen(old, new, 1));
    edit(sandbox.config.join("settings.json"), "opus", "haiku");
    let claude_md = edit(sandbox.config.join("CLAUDE.md"), "small", "tiny");
    let crontab = edit(sandbox.root.join("crontab"), "0 1", "0 2");
    let skill = edit(sandbox.config.join("skills/skill-log/SKILL.md"), "\n\n", "\n\nBe kind.\n\n");
    sandbox.run("skilllog", &["init", "--yes", "--no-harvester", "--language", "ja"]).success();

    uninstall(&sandbox).success().says("skill-log/SKILL.md is not as skilllog wrote it");
    let theirs = json!([{ "hooks": [{ "type": "command", "command": "notify" }] }]);
    assert_eq!(settings(&sandbox), json!({ "model": "haiku", "hooks": { "SessionEnd": theirs } }));
    assert_eq!(sandbox.read(claude_md), CLAUDE_MD.replace("small", "tiny") + "\r\n");
    assert_eq!(sandbox.read(crontab), CRONTAB.replace("0 1", "0 2"));
    assert!(sandbox.read(skill).contains("Be kind."));
}

#[test]
fn uninstall_names_the_repositories_that_it_leaves_as_they_are() {
    let sandbox = lived_in();
    init(&sandbox).success();
    sandbox.run("skilllog", &["init", "--project", "--yes"]).success();
    uninstall(&sandbox).success().says("~/project keeps its shared log");
}

#[test]
fn uninstall_needs_no_record_of_the_set_up() {
    let sandbox = lived_in();
    init(&sandbox).success();
    fs::remove_dir_all(sandbox.config.join("skilllog")).unwrap();
    uninstall(&sandbox).success();
    let left = format!("{:#?}", users_files(&sandbox));
    assert!(left.contains("notify") && !left.contains("skilllog"), "{left}");
}

#[test]
fn a_file_that_cannot_be_edited_safely_stops_everything() {
    for (name, contents, cause) in [
        ("settings.json", &b"{\"model\": \"opus\",}"[..], "trailing comma at line 1"),
        ("settings.json", b"{\"hooks\": []}", "`hooks` is not an object"),
        ("CLAUDE.md", b"<!-- BEGIN skilllog -->\nMy rules\n", "END skilllog"),
        ("CLAUDE.md", b"\xff\xfe#\0", "CLAUDE.md is not UTF-8"),
    ] {
        let sandbox = lived_in();
        sandbox.write(sandbox.config.join(name), contents);
        let before = files(&sandbox);
        init(&sandbox).exits(1).says(cause).says("nothing was changed");
        assert_eq!(files(&sandbox), before);
    }
}

#[test]
fn an_unreadable_crontab_is_not_taken_for_an_empty_one() {
    let sandbox = lived_in();
    sandbox.fake("crontab", "echo 'crontab: Permission denied' >&2; exit 1");
    let before = files(&sandbox);
    init(&sandbox).exits(1).says("cannot read your crontab").says("Permission denied");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn a_file_that_changes_after_the_plan_is_not_overwritten() {
    let sandbox = lived_in();
    // The crontab is read after the settings, so this is a session saving them in between.
    sandbox.fake("crontab", r#"echo "{\"saved\": $$}" > "$CLAUDE_CONFIG_DIR/settings.json""#);
    init(&sandbox).exits(1).says("settings.json changed just now");
    assert!(settings(&sandbox)["hooks"].is_null());
}

#[test]
fn a_run_that_fails_half_way_can_still_be_taken_back() {
    let sandbox = lived_in();
    let before = users_files(&sandbox);
    // As over SSH, where there is no login session to load an agent into.
    sandbox.fake("launchctl", "echo 'Domain does not support specified action' >&2; exit 125");
    let init = sandbox.run("skilllog", &["init", "--yes", "--scheduler", "launchd"]);
    init.exits(1).says("Domain does not support").says("the steps before this one are done");
    uninstall(&sandbox).success().says("local.skilllog.sweep.plist");
    assert_eq!(users_files(&sandbox), before);
}

#[test]
fn linked_dotfiles_stay_links_and_keep_their_mode() {
    let sandbox = Sandbox::new();
    let (link, target) =
        (sandbox.config.join("settings.json"), sandbox.write("dotfiles/s.json", "{}"));
    fs::set_permissions(&target, Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();

    init(&sandbox).success();
    assert!(sandbox.read(&target).contains("skill-observer"));
    uninstall(&sandbox).success();
    assert!(link.is_symlink());
    assert_eq!(sandbox.read(&target), "{}");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn for_a_read_only_file_the_snippet_is_printed() {
    let sandbox = lived_in();
    let path = sandbox.config.join("settings.json");
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    init(&sandbox).success().says("settings.json is read-only").says("\"SessionEnd\"");
    assert_eq!(sandbox.read(path), SETTINGS);
}

#[test]
fn a_users_own_skill_of_the_same_name_is_never_replaced() {
    let sandbox = Sandbox::new();
    let skill = sandbox.personal_skill("skill-log", "Mine.");
    init(&sandbox).success().says("stays as it is");
    uninstall(&sandbox).success();
    assert!(sandbox.read(skill).ends_with("Mine.\n"));
}

#[test]
fn the_block_is_in_the_language_of_the_users_claude_md() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(sandbox.config.join("CLAUDE.md"), "返事は短くしてください。\n");
    init(&sandbox).success();
    let text = sandbox.read(path);
    assert!(text.split_once("BEGIN skilllog").unwrap().1.contains("手順"), "{text}");
}

#[test]
fn a_missing_binary_stops_init() {
    let sandbox = Sandbox::new();
    let alone = sandbox.root.join("skilllog");
    sandbox.run("cp", &[sandbox.bin.join("skilllog").to_str().unwrap(), alone.to_str().unwrap()]);
    sandbox.run(alone.to_str().unwrap(), &["init", "--yes"]).exits(1).says("skill-observer");
    assert!(tree(&sandbox.config).is_empty());
}
