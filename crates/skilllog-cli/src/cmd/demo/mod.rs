//! `skilllog demo`: the real commands, run on made-up sessions in a home of its own.

mod sample;
mod wire;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use skill_curator::Moment;
use skilllog_core::auto::{self, Draft, Request, Tier, Verdict};
use skilllog_core::change::Editor;
use skilllog_core::fact::Evidence;
use skilllog_core::job::Job;
use skilllog_core::layout::Layout;
use skilllog_core::timestamp::Timestamp;
use skilllog_core::{file, repo};
use skilllog_host::{Hint, Host, count, failure, style, wrap};

use self::sample::{DECISION_DAY, PROCEDURES, SKILLS, sessions};
use super::{report, status};
use crate::history;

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
        show(entry.timestamp, &entry.skill, &format!("\"{}\"", entry.issue), host)?;
    }

    step("2. What came up more than once becomes a line in the skill")?;
    host.printer.line(skill_analyzer::improve(&earlier, false)?)?;

    step("3. What Claude works out along the way becomes a new skill")?;
    save_procedures(&today)?;

    step(&format!(
        "4. {} later, `skilllog` shows whether it worked",
        count(DECISION_DAY as usize, "day")
    ))?;
    work(&today, |days_ago| days_ago <= DECISION_DAY)?;
    today.job(Job::Curator, || {
        Ok(skill_curator::curate(&today, Moment::new(&today, None))?.summary())
    })?;
    status::run(&status::Arguments::default(), &today)?;

    host.printer.line(match &arguments.keep {
        Some(_) => {
            report::write(&home.join("report.html"), &today)?;
            format!("\nThe sample is in {}: see report.html and shop/.", home.display())
        }
        None => format!(
            "\nThat was a sample. To see your own skills, run {}.",
            style::command("skilllog")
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

fn save_procedures(host: &Host) -> Result<()> {
    let store = host.store()?;
    for procedure in PROCEDURES {
        let now = host.now.plus_days(-procedure.days_ago);
        let [name, description, body] =
            [procedure.name, procedure.description, procedure.body].map(str::to_owned);
        let request = Request {
            tier: Tier::Session,
            sessions: Vec::new(),
            cwd: Some(&host.cwd),
            now,
            offset: host.offset,
        };
        let mut editor = Editor::open(&store, "new", now)?;
        let verdict =
            auto::save(&store, &mut editor, &Draft { name, description, body }, &request)?;
        let Verdict::Create(saved) = verdict else {
            bail!("the sample {} was refused", procedure.name)
        };
        show(now, &saved.skill, procedure.description, host)?;
    }
    Ok(())
}

fn show(moment: Timestamp, skill: &str, text: &str, host: &Host) -> Result<()> {
    let line = format!("{} {skill}: {text}", style::dim(moment.date(host.offset)));
    host.printer.line(wrap(&line, "  ", "             "))
}

/// Git without the user's settings, which may ignore `.claude`.
fn git(project: &Path, home: &Path) -> Command {
    let mut git = repo::git(project);
    git.env("HOME", home).env_remove("XDG_CONFIG_HOME").env_remove("GIT_CONFIG_GLOBAL");
    git
}

/// Writes the transcripts of some days, and lets the observer read them.
fn work(host: &Host, is_due: impl Fn(i64) -> bool) -> Result<()> {
    for (number, session) in sessions().enumerate().filter(|(_, it)| is_due(it.days_ago)) {
        let id = format!("sample-{number}");
        let path = host.layout.projects().join("shop").join(&id).with_extension("jsonl");
        file::replace_unsynced(&path, wire::transcript(&session, &id, host).as_bytes())?;
    }
    history::sweep(host)
}
