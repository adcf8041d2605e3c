//! `skilllog init --project`: opts this user in to a repository's shared log, or out again.

mod workflow;

use std::path::Path;

use anyhow::Result;
use skilllog_core::fact::{Evidence, Tombstone};
use skilllog_core::repo::Repo;
use skilllog_core::shared_log::{self, Delay, Sharing};
use skilllog_core::store::Store;
use skilllog_core::text::one_line;
use skilllog_core::{facts, file};
use skilllog_host::{Host, count, failure, style, wrap};

use self::workflow::Source;
use crate::consent::Consent;
use crate::history;
use crate::setup::place;
use crate::setup::plan::line;

const ATTRIBUTES: &str = ".gitattributes";

const NOTICE: &str = "Whoever can read this repository will see your corrections of the skills \
that it tracks: your words and the task, with secrets and home folders removed. Nothing about other \
skills is shared.";

#[derive(clap::Args)]
#[group(id = "project-options")]
#[command(next_help_heading = "With --project")]
pub struct Arguments {
    /// Write a file for each session, so that teammates' entries never conflict
    #[arg(long, requires = "project")]
    team: bool,
    /// Write a GitHub workflow, which installs skilllog from this repository
    #[arg(long, value_name = "URL", requires_all = ["project", "rev"], value_parser = workflow::parse_url)]
    git: Option<String>,
    /// The commit or tag of skilllog that the workflow installs
    #[arg(long, requires = "git", value_parser = workflow::parse_revision)]
    rev: Option<String>,
    /// Have this machine's daily job open the pull request, instead of a workflow
    #[arg(long, requires = "project", conflicts_with = "git")]
    daily_job: bool,
    /// Stop sharing. What is in the log stays there
    #[arg(long, requires = "project", conflicts_with_all = ["team", "git", "daily_job"])]
    stop: bool,
}

/// A file of the repository with its new text.
struct Write {
    file: &'static str,
    purpose: &'static str,
    text: String,
}

pub fn run(arguments: &Arguments, consent: &Consent, host: &Host) -> Result<()> {
    let store = host.store()?;
    // Entries go to the main checkout, which outlives a worktree.
    let repo = Repo::find(&host.cwd).and_then(|here| Repo::find(&here.main));
    if arguments.stop {
        return stop(repo.as_ref(), &store, consent, host);
    }
    let repo = repo.ok_or_else(|| {
        failure("this folder is in no git repository", "run it in the project to share with")
    })?;
    let before = shared_log::sharing(&store)?.into_iter().find(|it| it.project == repo.main);
    let sharing = choose(arguments, before.clone(), &repo);
    let writes: Vec<Write> = [attributes(&sharing, &repo)?, workflow(arguments, &repo, host)?]
        .into_iter()
        .flatten()
        .collect();
    let past = past_entries(&store, host)?;
    let past: Vec<&Evidence> = past.iter().collect();
    let unshared = shared_log::unshared(&host.layout, &repo, &past);
    if before.as_ref() == Some(&sharing) && writes.is_empty() && unshared.is_empty() {
        return host.printer.line("You already share with this repository. `--stop` ends that.");
    }

    show_plan(&sharing, &writes, &unshared, &repo, host)?;
    if !consent.confirm("Share with this repository?", host)? {
        return Ok(());
    }
    for write in &writes {
        file::replace(&repo.own_path(Path::new(write.file))?, write.text.as_bytes())?;
    }
    sharing.clone().save(&store, host.now)?;
    let previewed = past.into_iter().filter(|it| it.scope.project() == Some(&repo.main));
    shared_log::share(&store, &previewed.collect::<Vec<_>>())?;
    shared_log::share_decisions(&store)?;
    show_next_steps(&sharing, &repo, host)
}

/// The flags, then the earlier choices, then what the repository already does.
fn choose(arguments: &Arguments, before: Option<Sharing>, repo: &Repo) -> Sharing {
    let team = repo.root.join(shared_log::FOLDER).is_dir();
    let first = Sharing { project: repo.main.clone(), enabled: true, team, ..Sharing::default() };
    let before = before.unwrap_or(first);
    Sharing {
        team: arguments.team || before.team,
        scheduled: arguments.daily_job || (before.scheduled && arguments.git.is_none()),
        ..before
    }
}

/// History that is not swept yet is included, or the next sweep would share it unseen.
fn past_entries(store: &Store, host: &Host) -> Result<Vec<Evidence>> {
    let erased: Vec<String> = store.read::<Tombstone>()?.into_iter().map(|it| it.id).collect();
    let mut evidence = [store.read::<Evidence>()?, history::unswept(host)?.evidence].concat();
    evidence
        .retain(|it| [&it.id, &it.session_id].iter().all(|id| erased.binary_search(id).is_err()));
    Ok(facts::current(evidence))
}

/// Lets git merge two people's appends. GitHub does not, which is what `--team` is for.
fn attributes(sharing: &Sharing, repo: &Repo) -> Result<Option<Write>> {
    let rule = format!("{} merge=union", shared_log::FILE);
    let mut text = read(repo, ATTRIBUTES)?.unwrap_or_default();
    if sharing.team || text.contains(&rule) {
        return Ok(None);
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !text.is_empty() && !text.ends_with('\n') {
        text += ending;
    }
    text.extend([&rule, ending]);
    Ok(Some(Write { file: ATTRIBUTES, purpose: "merges the log without conflicts", text }))
}

fn workflow(arguments: &Arguments, repo: &Repo, host: &Host) -> Result<Option<Write>> {
    let (Some(url), Some(revision)) = (&arguments.git, &arguments.rev) else { return Ok(None) };
    let source = Source { url, revision };
    let before = read(repo, workflow::FILE)?;
    let text = match &before {
        None => workflow::new(&source, host.offset),
        Some(before) => workflow::with_source(before, &source).ok_or_else(|| {
            failure(
                format!("{} is not skilllog's", workflow::FILE),
                "rename it; nothing was changed",
            )
        })?,
    };
    let write = Write { file: workflow::FILE, purpose: "the daily pull request", text };
    Ok(Some(write).filter(|write| before.as_ref() != Some(&write.text)))
}

fn read(repo: &Repo, relative: &str) -> Result<Option<String>> {
    place::read(&repo.own_path(Path::new(relative))?)
}

fn show_plan(
    sharing: &Sharing,
    writes: &[Write],
    unshared: &[Evidence],
    repo: &Repo,
    host: &Host,
) -> Result<()> {
    let mut lines = vec![style::heading(format_args!(
        "Plan for {}",
        one_line(&host.layout.abbreviate(&repo.root))
    ))];
    let what = format!("{} so far, and new ones", count(unshared.len(), "entry"));
    lines.push(line("share", &sharing.destination().to_string_lossy(), &what));
    lines.extend(writes.iter().map(|write| line("write", write.file, write.purpose)));
    if sharing.scheduled {
        lines.push(line("run", "skill-analyzer --pr", "daily, on this machine"));
    }
    if !unshared.is_empty() {
        lines.push(format!("\n{}", style::heading("Past entries that would be shared")));
    }
    for entry in unshared {
        lines.push(format!(
            "  {}  {}  {}",
            style::accent(&entry.id),
            entry.timestamp.date(host.offset),
            one_line(&entry.skill)
        ));
        let fields = [
            ("", &*entry.issue),
            ("task: ", &entry.task),
            ("", &entry.correction),
            ("rule: ", entry.rule.as_deref().unwrap_or_default()),
        ];
        let fields = fields.into_iter().filter(|(_, text)| !text.is_empty());
        lines.extend(fields.map(|(label, text)| wrap(&format!("{label}{text}"), "    ", "    ")));
    }
    if !unshared.is_empty() {
        lines.push("  To keep one back, run `skilllog forget ID` first.".to_owned());
    }
    host.printer.line(format_args!("{}\n\n{}\n", lines.join("\n"), wrap(NOTICE, "", "")))
}

fn show_next_steps(sharing: &Sharing, repo: &Repo, host: &Host) -> Result<()> {
    if shared_log::delay(sharing, repo) == Some(Delay::Ignored) {
        host.printer.warn(format_args!("the log is ignored by git; {}", Delay::UNIGNORE));
    }
    let log = format!("Commit {} with your work.", sharing.destination().display());
    let pull_request = if sharing.scheduled {
        "The daily job that `skilllog init` schedules opens the pull request. It needs `gh`, logged in."
    } else if repo.root.join(workflow::FILE).exists() {
        "The workflow runs once it is on the default branch. It needs \"Allow GitHub Actions to \
         create and approve pull requests\", under Settings > Actions > General."
    } else {
        "No pull request is set up. For a GitHub workflow, run this again with `--git URL --rev \
         REV`, which say where it installs skilllog from. To open it from this machine, use \
         `--daily-job`."
    };
    let steps = [log.as_str(), pull_request, "`skilllog init --project --stop` ends sharing."];
    let steps = steps.map(|step| wrap(step, "  - ", "    ")).join("\n");
    host.printer.line(format_args!("You now share with this repository.\n{steps}"))
}

/// Also forgets the projects that are gone, since no command can be run in those.
fn stop(repo: Option<&Repo>, store: &Store, consent: &Consent, host: &Host) -> Result<()> {
    let mut ending = shared_log::sharing(store)?;
    ending.retain(|it| it.repo().is_none_or(|it| Some(&it) == repo));
    if ending.is_empty() {
        return host.printer.line("You do not share with this repository.");
    }
    for sharing in &ending {
        let project = one_line(&host.layout.abbreviate(&sharing.project));
        host.printer.line(line("stop", &format!("sharing with {project}"), ""))?;
    }
    if !consent.confirm("Stop sharing?", host)? {
        return Ok(());
    }
    for sharing in ending {
        Sharing { enabled: false, ..sharing }.save(store, host.now)?;
    }
    host.printer.line("Sharing has stopped. The log and any workflow stay until you delete them.")
}
