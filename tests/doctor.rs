//! `skilllog doctor` names each problem, and its fix works.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::common::{Output, Sandbox, Session};

const LOGGED_IN: &str = r#"echo '{"loggedIn": true, "authMethod": "claude.ai"}'"#;

fn set_up() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.fake("claude", LOGGED_IN);
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "cron"]).success();
    sandbox
}

fn doctor(sandbox: &Sandbox) -> Output {
    sandbox.run("skilllog", &["doctor"])
}

#[track_caller]
fn check_init_mends(problem: &str, damage: impl FnOnce(&Sandbox)) {
    let sandbox = set_up();
    damage(&sandbox);
    doctor(&sandbox).exits(1).says(problem).says("run `skilllog init`");
    sandbox.run("skilllog", &["init", "--yes"]).success();
    doctor(&sandbox).success().says("No problems found.");
}

#[test]
fn before_init_it_says_so_and_writes_nothing() {
    let sandbox = Sandbox::new();
    doctor(&sandbox).exits(1).says("lacks SessionEnd").says("fix: run `skilllog init`");
    assert_eq!(fs::read_dir(&sandbox.config).unwrap().count(), 0);
}

#[test]
fn hooks_that_a_session_saved_over() {
    check_init_mends("lacks SessionEnd", |it| {
        drop(it.write(it.config.join("settings.json"), "{}"))
    });
}

#[test]
fn a_hook_whose_binary_moved() {
    check_init_mends("bin/old/skill-observer, which is gone", |it| {
        let path = it.config.join("settings.json");
        it.write(&path, it.read(&path).replace("/skill-observer", "/old/skill-observer"));
    });
}

#[test]
fn a_job_that_left_the_crontab() {
    check_init_mends("cron has no job for `skill-curator`", |it| {
        let path = it.root.join("crontab");
        it.write(&path, it.read(&path).replace("\n10 5", "\n#10 5"));
    });
}

#[test]
fn an_auto_skill_that_does_not_load() {
    check_init_mends("manifest", |it| {
        it.write(it.config.join("skills/auto/tidy/SKILL.md"), "---\ndescription: Tidy up\n---\n");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_skill_file_in_lower_case() {
    let sandbox = set_up();
    let file = sandbox.write(sandbox.config.join("skills/tidy/skill.md"), "Tidy up.\n");
    doctor(&sandbox).exits(1).says("tidy/skill.md is not loaded").says("rename it to SKILL.md");
    fs::rename(&file, file.with_file_name("SKILL.md")).unwrap();
    doctor(&sandbox).success();
}

#[test]
fn a_long_path_with_spaces_stays_on_one_line() {
    let sandbox = set_up();
    let project = "work for our oldest clients/the shop that we took over in the spring";
    let file = format!("{project}/.claude/skills/late/SKILL.md");
    sandbox.write(sandbox.home.join(&file), "\n---\ndescription: Late\n---\n");
    let doctor = sandbox.command("skilllog").arg("doctor").current_dir(sandbox.home.join(project));
    doctor.run().exits(1).says(&format!("~/{file}"));
}

#[test]
fn jobs_and_a_hook_that_never_run() {
    let sandbox = set_up();
    sandbox.backdate_init();
    for id in ["a", "b", "c"] {
        let path = Session::new(id, &sandbox.project).user("Hello").save(&sandbox);
        let last_week = SystemTime::now() - Duration::from_hours(7 * 24);
        File::open(path).unwrap().set_modified(last_week).unwrap();
    }
    doctor(&sandbox).exits(1).says("did not run for 3 sessions").says("check that cron is running");
}

#[test]
fn a_failed_hook_comes_with_its_remedy() {
    let sandbox = set_up();
    sandbox.command("skill-observer").stdin("not JSON").run().success();
    doctor(&sandbox).exits(1).says("the last run failed").says("to repair the hook");
}

#[test]
fn the_login_is_checked_as_the_job_will_find_it() {
    let sandbox = set_up();
    let logged_out = r#"echo '{"loggedIn": false}'; exit 1"#;
    sandbox.fake(
        "claude",
        &format!(r#"[ -n "$ONLY_IN_MY_SHELL" ] && {LOGGED_IN} && exit; {logged_out}"#),
    );
    let doctor_in_shell = sandbox.command("skilllog").arg("doctor").env("ONLY_IN_MY_SHELL", "1");
    doctor_in_shell.run().exits(1).says("not logged in");

    sandbox.run("skilllog", &["init", "--yes", "--no-harvester"]).success();
    doctor(&sandbox).success();
}

#[test]
fn one_broken_file_does_not_hide_the_other_problems() {
    let sandbox = set_up();
    let token = ["ghp", &"a1B2c3".repeat(6)].join("_");
    sandbox.write(sandbox.config.join("settings.json"), "{,}");
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), format!("tokn = \"{token}\"\n"));
    sandbox.write(".claude/skills/late/SKILL.md", "\n---\ndescription: Late\n---\n");

    let output = sandbox.run("skilllog", &["doctor", "--json"]).exits(1).says("found 3 problems");
    let checks = output.json();
    let failing =
        checks.as_array().unwrap().iter().filter(|it| it["problems"][0]["fix"].is_string());
    let names: Vec<_> = failing.map(|check| &check["name"]).collect();
    assert_eq!(names, ["hooks", "settings", "frontmatter"]);
    for private in [&*token, "[HOME]", "[CONFIG]", "[PROJECT]"] {
        assert!(!output.stdout.contains(private), "{output}");
    }
}
