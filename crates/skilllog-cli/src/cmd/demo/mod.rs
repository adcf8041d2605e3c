//! `skilllog demo`: the real commands, run on a made-up month in a home of its own.

mod sample;
mod wire;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use skilllog_core::fact::Evidence;
use skilllog_core::layout::Layout;
use skilllog_core::{file, repo};
use skilllog_host::{Hint, Host, count, failure, style, wrap};

use self::sample::{DECISION_DAY, SESSIONS, SKILLS};
use super::status;

const EXAMPLES: &str = "\
Examples:
  skilllog demo
  skilllog demo --keep sample   Leave the sample's home in ./sample";

/// Watch the whole loop on a built-in sample
///
/// It works in a temporary folder, and neither reads nor changes your own files.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Work in this new folder, and keep it
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let temporary = tempfile::tempdir().context("cannot create a temporary folder")?;
    let home = arguments.keep.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(home).with_context(|| format!("cannot create {}", home.display()))?;
    if home.read_dir()?.next().is_some() {
        return Err(failure(format!("{} is not empty", home.display()), "name a new folder"));
    }
    let home = home.canonicalize()?;
    let today =
        Host { layout: Layout::new(home.clone(), None), cwd: home.join("shop"), ..host.clone() };
    let earlier = Host { now: today.now.plus_days(-DECISION_DAY), ..today.clone() };
    let step = |text: &str| host.printer.line(format_args!("\n{}\n", style::heading(text)));

    create_skills(&today)?;
    step("1. Sessions end, and the observer notes each correction")?;
    work(&today, |days_ago| days_ago > DECISION_DAY)?;
    let mut evidence = today.store()?.read::<Evidence>()?;
    evidence.sort_by_key(|it| it.timestamp);
    for entry in &evidence {
        let line = format!(
            "{} {}: \"{}\"",
            style::dim(entry.timestamp.date(host.offset)),
            entry.skill,
            entry.issue
        );
        host.printer.line(wrap(&line, "  ", "             "))?;
    }

    step("2. What came up more than once becomes a line in the skill")?;
    host.printer.line(skill_analyzer::improve(&earlier, false)?)?;

    step(&format!(
        "3. {} later, `skilllog` shows whether it worked",
        count(DECISION_DAY as usize, "day")
    ))?;
    work(&today, |days_ago| days_ago <= DECISION_DAY)?;
    status::run(&status::Arguments::default(), &today)?;

    host.printer.line(match &arguments.keep {
        Some(_) => format!("\nThe sample is in {}; its project is shop/.", home.display()),
        None => format!(
            "\nThat was a sample. To see your own skills, run {}.",
            style::accent("skilllog")
        ),
    })
}

fn create_skills(host: &Host) -> Result<()> {
    for skill in SKILLS {
        let text = format!(
            "---\nname: {}\ndescription: {}\n---\n\n{}\n",
            skill.name, skill.description, skill.body
        );
        file::replace_unsynced(&skill.folder(host).join("SKILL.md"), text.as_bytes())?;
    }
    for arguments in [["init", "--quiet"], ["add", "."]] {
        let status = git(&host.cwd, &host.layout.home).args(arguments).status();
        ensure!(
            status.context("cannot run git").hint("install git")?.success(),
            "git {} failed",
            arguments[0]
        );
    }
    Ok(())
}

/// Git without the user's settings, which may ignore `.claude`.
fn git(project: &Path, home: &Path) -> Command {
    let mut git = repo::git(project);
    git.env("HOME", home).env_remove("XDG_CONFIG_HOME").env_remove("GIT_CONFIG_GLOBAL");
    git
}

/// Writes the transcripts of some days, and lets the observer read them.
fn work(host: &Host, is_due: impl Fn(i64) -> bool) -> Result<()> {
    for (number, session) in SESSIONS.iter().enumerate().filter(|(_, it)| is_due(it.days_ago)) {
        let id = format!("sample-{number}");
        let path = host.layout.projects().join("shop").join(&id).with_extension("jsonl");
        file::replace_unsynced(&path, wire::transcript(session, &id, host).as_bytes())?;
    }
    skill_observer::sweep(host).map(drop)
}
