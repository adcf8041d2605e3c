//! `skilllog forget`: erases evidence, and says what is out of its reach.

use anyhow::Result;
use skilllog_core::change::{self, Editor};
use skilllog_core::fact::Decision;
use skilllog_core::forget::{self, Plan, Selection};
use skilllog_core::repo::Repo;
use skilllog_core::text::{excerpt, one_line};
use skilllog_core::waiting;
use skilllog_host::{Host, count, failure, style};

use crate::{ask, history, skill_name};

const EXAMPLES: &str = "\
Examples:
  skilllog forget --skill deploy --dry-run   List that skill's entries and their ids
  skilllog forget 5d41402abc4b2a76           Erase one entry
  skilllog forget --session 6ba1b446-30f2-4451-b7a3-5ea9f34266f6";

const QUOTE_CHARS: usize = 40;

/// Erase evidence by id, skill or session
///
/// This cannot be undone, and a later sweep does not bring the entries back. On a terminal it asks
/// first.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Arguments {
    /// The ids of entries
    #[arg(group = "what", value_name = "ID")]
    ids: Vec<String>,
    /// Every entry about skills of this name, and the tasks of their runs
    #[arg(long, group = "what", value_parser = skill_name::parse)]
    skill: Option<String>,
    /// Everything from this session, now and if it is resumed
    #[arg(long, group = "what", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// List what would be erased and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print what is erased as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let Arguments { ids, skill, session, yes, dry_run, json } = arguments;
    let store = host.store()?;
    let selection = Selection { ids: ids.clone(), skill: skill.clone(), session: session.clone() };
    let plan =
        forget::plan(&store, Repo::find(&host.cwd).as_ref(), history::unswept(host)?, &selection)?;
    if let Some(id) = plan.unknown.first() {
        return Err(failure(
            format!("no entry has the id {id:?}"),
            "`skilllog forget --skill NAME --dry-run` lists a skill's entries",
        ));
    }
    if let Some(skill) = skill
        && plan.evidence.is_empty()
    {
        skill_name::warn_if_unknown(skill, &history::load(host)?, host);
    }
    let what = format!(
        "{} and the tasks of {}",
        count(plan.evidence.len(), "entry"),
        count(plan.runs.len(), "run")
    );
    if !json {
        for entry in &plan.evidence {
            let (id, skill) = (style::accent(one_line(&entry.id)), one_line(&entry.skill));
            host.printer
                .line(format_args!("{id} {skill}: {}", excerpt(&entry.issue, QUOTE_CHARS)))?;
        }
    }
    let must_ask = !yes && !dry_run && host.printer.is_interactive();
    if must_ask && !ask::confirm(&format!("Erase {what}?"))? {
        return host.printer.line("Nothing was changed.");
    }
    if !dry_run {
        forget::apply(&store, &Editor::open(&store, "forget", host.now)?, &plan, host.now)?;
        store.erase(|it: skill_harvester::Refusal| {
            Some(it).filter(|it| session.as_ref() != Some(&it.session_id))
        })?;
        waiting::refresh(&store, &host.settings()?)?;
    }
    if *json {
        return host.printer.json(&plan);
    }
    host.printer
        .line(format_args!("{} {what}.", if *dry_run { "Would erase" } else { "Erased" }))?;
    out_of_reach(&plan, host)
}

fn out_of_reach(plan: &Plan, host: &Host) -> Result<()> {
    let projects = host.layout.abbreviate(&host.layout.projects());
    let mut places = vec![format!("Claude Code's own transcripts, in {projects}")];
    let journal = change::history(&host.store()?)?;
    let changes = change::standing(&journal);
    places.extend(plan.lessons.iter().map(|Decision { lesson, skill, .. }| {
        let remedy = match changes.iter().any(|it| it.lessons.contains(lesson)) {
            true => format!("`skilllog undo {lesson}` removes it"),
            false => "delete its line from the skill".to_owned(),
        };
        format!("the accepted lesson {lesson} of {skill}; {remedy}")
    }));
    places.extend(plan.repositories.iter().map(|it| {
        format!("the changelogs, pull requests and git history of {}", host.layout.abbreviate(it))
    }));
    host.printer.line("The words may still be in:")?;
    // Not wrapped, since each ends in a path or a command.
    places.iter().try_for_each(|it| host.printer.line(format_args!("  - {}", one_line(it))))
}
