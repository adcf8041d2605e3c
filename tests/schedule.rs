//! The scheduled jobs, in each scheduler, and the runs that are made up.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skilllog_core::job::{self, Job, Outcome};
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;

use crate::common::{Output, Sandbox};

/// A folder name that means something to a shell, cron, systemd and XML.
const AWKWARD: &str = "設定 100% $HOME's \"<&>\"";

const JOBS: [Job; 4] = [Job::Sweep, Job::Harvester, Job::Curator, Job::Analyzer];

fn init(sandbox: &Sandbox, config: &Path, args: &[&str]) -> Output {
    let command = sandbox.command("skilllog").env("CLAUDE_CONFIG_DIR", config);
    command.args(&["init", "--yes"]).args(args).run()
}

fn last(sandbox: &Sandbox, config: &Path, job: Job) -> Option<Outcome> {
    job::last(&Store::open(&Layout::new(sandbox.home.clone(), Some(config.into()))).unwrap(), job)
}

fn names(folder: PathBuf) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_cron_entry_runs_as_written_under_a_bare_environment() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join(AWKWARD);
    init(&sandbox, &config, &["--scheduler", "cron"]).success();
    for command in sandbox.cron_commands() {
        sandbox.run_as_cron(&command).success();
    }
    for job in JOBS {
        assert!(last(&sandbox, &config, job).is_some_and(|outcome| outcome.ok), "{job:?}");
    }
}

#[test]
fn a_path_that_a_crontab_cannot_hold_is_refused() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join("a\n* * * * * b");
    init(&sandbox, &config, &["--scheduler", "cron"]).exits(1).says("cannot write the path");
    assert!(!config.exists() && !sandbox.root.join("crontab").exists());
}

#[test]
fn two_config_folders_keep_their_own_entries() {
    let sandbox = Sandbox::new();
    let work = sandbox.home.join("work");
    init(&sandbox, &work, &["--scheduler", "cron"]).success();
    let work_entries = sandbox.cron_commands();
    init(&sandbox, &sandbox.config, &["--scheduler", "cron"]).success();
    assert_eq!(sandbox.cron_commands().len(), 2 * work_entries.len());
    sandbox.run("skilllog", &["uninstall", "--yes"]).success();
    assert_eq!(sandbox.cron_commands(), work_entries);
}

#[test]
fn the_harvester_stays_out_until_it_is_asked_for() {
    let sandbox = Sandbox::new();
    let has_harvester = |args: &[&str]| {
        init(&sandbox, &sandbox.config, args).success();
        sandbox.cron_commands().iter().any(|command| command.contains("harvester"))
    };
    assert!(!has_harvester(&["--scheduler", "cron", "--no-harvester"]));
    assert!(!has_harvester(&[]));
    assert!(has_harvester(&["--harvester"]));
}

#[test]
fn changing_the_scheduler_moves_the_jobs() {
    let sandbox = Sandbox::new();
    let in_use = |scheduler| {
        init(&sandbox, &sandbox.config, &["--scheduler", scheduler]).success();
        sandbox.run("skilllog", &["init"]).success().says("already set up");
        let folders = ["home/.config/systemd/user", "units", "home/Library/LaunchAgents", "agents"];
        (
            sandbox.root.join("crontab").exists(),
            folders.map(|it| names(sandbox.root.join(it)).len()),
        )
    };
    assert_eq!(in_use("cron"), (true, [0, 0, 0, 0]));
    assert_eq!(in_use("systemd"), (false, [8, 4, 0, 0]));
    assert_eq!(in_use("launchd"), (false, [0, 0, 5, 5]));
    assert_eq!(in_use("none"), (false, [0, 0, 0, 0]));
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_user_systemd_the_default_is_cron() {
    let sandbox = Sandbox::new();
    sandbox.fake("systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
    init(&sandbox, &sandbox.config, &["--scheduler", "systemd"]).exits(1).says("connect to bus");
    init(&sandbox, &sandbox.config, &[]).success();
    assert_eq!(sandbox.cron_commands().len(), 5);
}

#[test]
fn systemd_units_are_escaped_and_persistent() {
    let sandbox = Sandbox::new();
    let programs = sandbox.root.join("my $bin 100%");
    std::os::unix::fs::symlink(&sandbox.bin, &programs).unwrap();
    let init = sandbox.command("skilllog").args(&["init", "--yes", "--scheduler", "systemd"]);
    let init = init.env("PATH", format!("{}:/usr/bin:/bin", programs.display()));
    init.env("CLAUDE_CONFIG_DIR", sandbox.home.join(AWKWARD)).run().success();
    let folder = sandbox.home.join(".config/systemd/user");
    let units = names(folder.clone());
    let read = |end| sandbox.read(folder.join(units.iter().find(|it| it.ends_with(end)).unwrap()));
    assert!(read("harvester.timer").contains("OnCalendar=*-*-* 03:30:00\nPersistent=true\n"));
    assert!(read("harvester.service").contains(r#"/設定 100%% $HOME's \"<&>\"""#));
    assert!(read("harvester.service").contains("/my $bin 100%%/skill-harvester"));

    // It only reads the files, and checks that their programs exist.
    // Machines without systemd skip this half.
    if let Ok(analyze) = which::which("systemd-analyze") {
        let verify = sandbox.command(analyze.to_str().unwrap()).args(&["--user", "verify"]);
        let verify = units.iter().fold(verify, |verify, unit| verify.arg(folder.join(unit)));
        let output = verify.env("XDG_RUNTIME_DIR", sandbox.root.join("tmp")).run().success();
        assert!(!output.stderr.contains("skilllog"), "{output}");
    }
}

#[test]
fn a_launch_agent_holds_its_paths_as_text() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join(AWKWARD);
    init(&sandbox, &config, &["--scheduler", "launchd"]).success();
    let folder = sandbox.home.join("Library/LaunchAgents");
    let name = names(folder.clone()).into_iter().find(|name| name.contains("harvester")).unwrap();
    let agent: Value = plist::from_file(folder.join(name)).unwrap();
    assert_eq!(agent["StartCalendarInterval"], serde_json::json!({ "Hour": 3, "Minute": 30 }));
    assert_eq!(agent["ProgramArguments"][0], sandbox.bin.join("skill-harvester").to_str().unwrap());
    assert_eq!(agent["EnvironmentVariables"]["CLAUDE_CONFIG_DIR"], config.to_str().unwrap());
}

#[test]
fn a_missed_run_is_made_up_once() {
    let sandbox = Sandbox::new();
    init(&sandbox, &sandbox.config, &["--scheduler", "cron"]).success();
    let catch_up = sandbox.cron_commands().pop().unwrap();
    let runs = || {
        sandbox.run_as_cron(&catch_up).success();
        JOBS[1..].iter().filter_map(|&job| last(&sandbox, &sandbox.config, job)).collect::<Vec<_>>()
    };
    assert_eq!(runs(), [], "nothing was due before init");

    sandbox.backdate_init();
    let made_up = runs();
    assert_eq!(made_up.len(), 3);
    assert_eq!(runs(), made_up);
}
