//! `skilllog log`: an entry that a person writes.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use skilllog_core::fact::{Category, Evidence, Run, Scope, Severity, Source, Tombstone};
use skilllog_core::skill::catalog;
use skilllog_core::store::Store;
use skilllog_core::text::{one_line, redact};
use skilllog_core::{repo, shared_log};
use skilllog_host::{Host, failure};

use crate::skill_name;

const EXAMPLES: &str = "\
Examples:
  skilllog log --skill deploy --issue 'It skipped the migrations' \\
    --correction 'Run the migrations first' --category missing-step
  skilllog log --skill minutes --issue '日付が西暦' --correction '日付は和暦で書く' --severity high";

/// Longer text is refused: an entry is a note, not a transcript.
const MAX_TEXT_CHARS: usize = 2000;

/// Record by hand what a skill got wrong
///
/// Two entries of one category, or one of high severity, make a proposal.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The skill's name, as you would type it after a slash
    #[arg(long)]
    skill: String,
    /// What went wrong
    #[arg(long, allow_hyphen_values = true)]
    issue: String,
    /// What the skill should do instead; this becomes the proposed line
    #[arg(long, allow_hyphen_values = true)]
    correction: Option<String>,
    /// What the skill was asked to do
    #[arg(long, allow_hyphen_values = true)]
    task: Option<String>,
    /// The kind of fault
    #[arg(long, default_value_t, ignore_case = true,
          value_parser = PossibleValuesParser::new(Category::ALL.iter().map(|it| it.as_str())).try_map(Category::try_from))]
    category: Category,
    /// `high` is for a standing rule or real damage
    #[arg(long, default_value_t, ignore_case = true,
          value_parser = PossibleValuesParser::new(Severity::ALL.iter().map(|it| it.as_str())).try_map(Severity::try_from))]
    severity: Severity,
    /// Show the entry and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let store = host.store()?;
    let issue = text("--issue", &arguments.issue)?;
    if issue.is_empty() {
        return Err(failure("--issue is empty", "say what went wrong"));
    }
    let (skill, scope) = find_skill(&arguments.skill, &store, host)?;
    let mut entry = Evidence {
        timestamp: host.now,
        skill,
        scope,
        issue,
        task: text("--task", arguments.task.as_deref().unwrap_or_default())?,
        correction: text("--correction", arguments.correction.as_deref().unwrap_or_default())?,
        category: arguments.category,
        severity: arguments.severity,
        source: Source::Manual,
        session_id: session_id(&store)?,
        reusable: true,
        project: repo::project_of(&host.cwd),
        ..Evidence::default()
    };
    entry.id = entry.manual_id();
    if !arguments.dry_run {
        shared_log::share(&store, &store.append(std::slice::from_ref(&entry))?)?;
    }
    if arguments.json {
        return host.printer.json(&entry);
    }
    let did = if arguments.dry_run { "Would log" } else { "Logged" };
    let Evidence { id, skill, category, severity, .. } = &entry;
    host.printer.line(one_line(&format!("{did} {id} for {skill} ({category}, {severity}).")))
}

/// The session that runs this command. A forgotten one is left out, or it would take the entry along.
fn session_id(store: &Store) -> Result<String> {
    let id = std::env::var("CLAUDE_CODE_SESSION_ID").unwrap_or_default();
    let is_forgotten = store.read::<Tombstone>()?.iter().any(|it| it.id == id);
    Ok(if is_forgotten { String::new() } else { id })
}

fn text(option: &str, value: &str) -> Result<String> {
    if value.chars().count() > MAX_TEXT_CHARS {
        return Err(failure(
            format!("{option} is over {MAX_TEXT_CHARS} characters"),
            "shorten it to the point",
        ));
    }
    Ok(one_line(&redact(value)))
}

/// The skill that `name` means here, or else the one that last ran under that name.
fn find_skill(name: &str, store: &Store, host: &Host) -> Result<(String, Scope)> {
    let found = catalog::resolve(&host.layout, name, None, &host.cwd);
    if !catalog::is_valid_name(&found.name) {
        return Err(failure(
            format!("{name:?} is not the name of a skill"),
            "give the name, not a path; `skilllog` lists them",
        ));
    }
    if found.file.is_some() {
        return Ok((found.name, found.scope));
    }
    let is_meant = |name: &str| skill_name::may_mean(&found.name, name);
    if let Some(skill) =
        catalog::all(&host.layout, Some(&host.cwd)).into_iter().find(|it| is_meant(&it.name))
    {
        return Ok((skill.name, skill.scope));
    }
    let project = repo::project_of(&host.cwd);
    let runs = store.read::<Run>()?.into_iter().filter(|it| is_meant(&it.skill));
    if let Some(run) = runs
        .filter(|it| it.scope.project().is_none_or(|it| it == project))
        .max_by_key(|it| it.timestamp)
    {
        return Ok((run.skill, run.scope));
    }
    if !catalog::BUNDLED.contains(&found.name.as_str()) {
        host.printer.warn(format_args!(
            "no skill named {:?} was found from this folder; the entry stays private",
            found.name
        ));
    }
    Ok((found.name, found.scope))
}
