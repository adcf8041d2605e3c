//! `skilllog undo`: lists the changes made to skills, and takes them back.

use anyhow::Result;
use skilllog_core::change::{self, Change, Editor};
use skilllog_core::text::one_line;
use skilllog_core::{forget, shared_log};
use skilllog_host::{Host, Table};

use crate::prefix;

const EXAMPLES: &str = "\
Examples:
  skilllog undo              Take back all that the last command changed
  skilllog undo --list       List every change that can be taken back
  skilllog undo 3f9a1c07b2   Take back one change, or one lesson";

/// How much of a change's id is shown.
const ID_DIGITS: usize = 8;

/// Take back a change to a skill
///
/// Your own later edits stay. Undoing a lesson also refuses it, so that it does not come straight
/// back.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The id of a change or of a lesson
    id: Option<String>,
    /// List the changes, newest first
    #[arg(long, conflicts_with_all = ["id", "dry_run"])]
    list: bool,
    /// Say what would be taken back and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let store = host.store()?;
    let writes = !arguments.list && !arguments.dry_run && host.layout.private().exists();
    let mut editor = writes.then(|| Editor::open(&store, "undo", host.now)).transpose()?;
    let history = change::history(&store)?;
    let mut changes = change::standing(&history);
    changes.reverse();
    if arguments.list {
        return if arguments.json { host.printer.json(&changes) } else { list(&changes, host) };
    }
    let chosen: Vec<&Change> = match &arguments.id {
        Some(id) => vec![prefix::find(
            &changes,
            |it| [&it.id].into_iter().chain(&it.lessons),
            id,
            "change",
            "skilllog undo --list",
        )?],
        None => {
            // After a killed undo, the job is the rest of that one, not the command before it.
            let killed =
                editor.iter().flat_map(Editor::recovered).find_map(|it| it.undoes.as_ref());
            let target = killed.and_then(|id| history.iter().find(|it| it.id == *id));
            let batch = target.or(changes.first().copied()).map(|it| it.batch);
            changes.iter().copied().filter(|it| Some(it.batch) == batch).collect()
        }
    };
    let mut undone: Vec<&Change> = Vec::new();
    let mut failed = Vec::new();
    for &change in &chosen {
        // A dry run cannot check a change that lies under another of the same command.
        let is_covered =
            change.lessons.is_empty() && undone.iter().any(|it| it.skill == change.skill);
        let result = match &mut editor {
            Some(editor) => editor.undo(change).map(drop),
            None if is_covered => Ok(()),
            None => change::check_undo(&store, change),
        };
        match result {
            Ok(()) => undone.push(change),
            Err(error) => failed.push(
                anyhow::Error::from(error).context(format!("cannot undo {}", describe(change))),
            ),
        }
    }
    // Also with nothing undone, since a killed undo may not have got this far.
    if let Some(editor) = editor {
        skill_curator::refresh(host)?;
        forget::erase_wording(&store, &editor)?;
        shared_log::share_decisions(&store)?;
    }
    if arguments.json {
        host.printer.json(&undone)?;
    } else if chosen.is_empty() {
        host.printer.line("There is nothing to undo.")?;
    } else {
        let did = if arguments.dry_run { "Would undo" } else { "Undid" };
        undone
            .iter()
            .try_for_each(|it| host.printer.line(format_args!("{did} {}", describe(it))))?;
    }
    if arguments.id.is_none() && !failed.is_empty() && changes.len() > chosen.len() {
        host.printer.warn("earlier changes can be undone by their ids; see `skilllog undo --list`");
    }
    let last = failed.pop();
    failed.iter().for_each(|error| host.printer.error(error));
    last.map_or(Ok(()), Err)
}

fn list(changes: &[&Change], host: &Host) -> Result<()> {
    if changes.is_empty() {
        return host.printer.line("There is nothing to undo.");
    }
    let mut table = Table::new(&["ID", "DATE", "BY", "SKILL", "CHANGE"]);
    for change in changes {
        let Change { command, skill, summary, .. } = change;
        let date = change.timestamp.date(host.offset).to_string();
        table.row([short_id(change), &date, command, skill, summary].map(one_line));
    }
    host.printer.line(table)
}

fn describe(change: &Change) -> String {
    let skill =
        if change.skill.is_empty() { String::new() } else { format!(" ({})", change.skill) };
    one_line(&format!("{}: {}{skill}", short_id(change), change.summary))
}

fn short_id(change: &Change) -> &str {
    change.id.get(..ID_DIGITS).unwrap_or(&change.id)
}
