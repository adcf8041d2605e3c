//! The command line of `skill-curator`.

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde_json::json;
use skilllog_core::change::Plan;
use skilllog_core::job::Job;
use skilllog_core::text::one_line;
use skilllog_core::timestamp::{ParseError, Timestamp};
use skilllog_host::{Host, count, style};
use time::{Date, UtcOffset};

use crate::clock::Moment;
use crate::library::Library;
use crate::manual::{self, Request};
use crate::pass::{self, Report};
use crate::session::Session;
use crate::{output, past, rollback, snapshot};

/// Keeps the library of auto skills small, and never deletes one
///
/// Without a command, this is the weekly pass. It marks unused auto skills stale, later archives
/// them, keeps their descriptions within a budget, and writes proposals for you to decide.
#[derive(Debug, Parser)]
#[command(
    name = "skill-curator",
    version,
    after_help = "Examples:
  skill-curator --dry-run
  skill-curator --dry-run --as-of 2027-06-30
  skill-curator restore rotate-logs"
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the plan and write nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Act as on this date, counting every day until then as a working day
    #[arg(long, global = true, value_name = "DATE", value_parser = parse_date)]
    as_of: Option<Date>,
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show each auto skill's state and use
    #[command(after_help = "Examples:\n  skill-curator list")]
    List,
    /// Keep a skill active and listed, however little it is used
    #[command(after_help = "Examples:\n  skill-curator pin renew-certificates")]
    Pin { name: String },
    /// Let a pinned skill age like any other
    #[command(after_help = "Examples:\n  skill-curator unpin renew-certificates")]
    Unpin { name: String },
    /// Move a skill to the archive now
    #[command(after_help = "Examples:\n  skill-curator archive rotate-logs")]
    Archive { name: String },
    /// Make an archived, stale or typed-only skill active and listed
    #[command(after_help = "Examples:\n  skill-curator restore rotate-logs")]
    Restore { name: String },
    /// Add what one skill says to another, and archive the first
    #[command(after_help = "Examples:\n  skill-curator merge trim-logs --into rotate-logs")]
    Merge {
        name: String,
        /// The skill that stays
        #[arg(long, value_name = "NAME")]
        into: String,
    },
    /// Move a skill among your hand-written ones
    #[command(after_help = "Examples:\n  skill-curator promote rotate-logs")]
    Promote { name: String },
    /// Put the skills of a snapshot back, keeping later skills and edits
    #[command(after_help = "Examples:\n  skill-curator rollback\n  \
        skill-curator rollback 2027-01-31_12")]
    Rollback {
        /// Without one, the snapshots are listed
        snapshot: Option<String>,
    },
}

fn parse_date(text: &str) -> Result<Date, ParseError> {
    Ok(text.parse::<Timestamp>()?.date(UtcOffset::UTC))
}

pub(crate) fn run(arguments: Arguments, host: &Host) -> Result<()> {
    let moment = Moment::new(host, arguments.as_of);
    let call = Call { host, moment, dry_run: arguments.dry_run, json: arguments.json };
    let Some(command) = arguments.command else { return call.pass() };
    match command {
        Command::List => call.list(),
        Command::Pin { name } => call.change("pin", |it| manual::pin(it, &name)),
        Command::Unpin { name } => call.change("unpin", |it| manual::unpin(it, &name)),
        Command::Archive { name } => call.change("archive", |it| manual::archive(it, &name)),
        Command::Restore { name } => call.change("restore", |it| manual::restore(it, &name)),
        Command::Promote { name } => call.change("promote", |it| manual::promote(it, &name)),
        Command::Merge { name, into } => call.change("merge", |it| manual::merge(it, &name, &into)),
        Command::Rollback { snapshot: Some(name) } => call.rollback(&name),
        Command::Rollback { snapshot: None } => call.snapshots(),
    }
}

struct Call<'a> {
    host: &'a Host,
    moment: Moment,
    dry_run: bool,
    json: bool,
}

impl Call<'_> {
    fn pass(&self) -> Result<()> {
        if self.dry_run {
            return self.show(&pass::preview(self.host, self.moment)?);
        }
        // The job is recorded whether or not anyone reads the report.
        let mut shown = Ok(());
        self.host.job(Job::Curator, || {
            let mut report = pass::curate(self.host, self.moment)?;
            shown = self.show(&report);
            let last = report.failures.pop();
            report.failures.iter().for_each(|failure| self.host.printer.error(failure));
            last.map_or_else(|| Ok(report.summary()), Err)
        })?;
        shown
    }

    fn show(&self, report: &Report) -> Result<()> {
        self.warn(&report.warnings);
        self.print(report, || output::report(report, &self.host.layout))
    }

    fn list(&self) -> Result<()> {
        let Library { skills, warnings, .. } = Library::read(self.host, self.moment)?;
        self.warn(&warnings);
        self.print(&skills, || output::skills(&skills, &self.host.layout, self.host.offset))
    }

    fn snapshots(&self) -> Result<()> {
        let layout = &self.host.layout;
        let snapshots = snapshot::list(layout)?;
        self.print(&snapshots, || match snapshots.is_empty() {
            true => format!("No snapshots in {}.", layout.abbreviate(&snapshot::folder(layout))),
            false => snapshots.iter().map(|it| one_line(&it.name)).collect::<Vec<_>>().join("\n"),
        })
    }

    fn change(&self, verb: &str, plan: impl Fn(&mut Library) -> Result<Request>) -> Result<()> {
        // What could not be read may be the reason for a refusal.
        let plan =
            |library: &mut Library| plan(library).inspect_err(|_| self.warn(&library.warnings));
        if self.dry_run {
            return self.tell(&plan(&mut Library::read(self.host, self.moment)?)?);
        }
        let (store, command) = (self.host.store()?, format!("{} {verb}", past::COMMAND));
        let mut session = Session::open(self.host, &store, self.moment, &command)?;
        let request = plan(&mut session.library);
        // A refusal may mean that a killed run did it already, all but the derived files.
        let plans = request.as_ref().map(|it| it.plans.clone()).unwrap_or_default();
        let applied = session.apply_in_order(plans);
        let request = request?;
        applied?;
        // A person who is bringing things back may want an old snapshot next.
        if command != past::RESTORE {
            session.prune_snapshots()?;
        }
        self.tell(&request)
    }

    fn rollback(&self, name: &str) -> Result<()> {
        let layout = &self.host.layout;
        let (snapshot, rollback);
        if self.dry_run {
            snapshot = rollback::find(layout, name)?;
            let unpacked = snapshot.unpack(&std::env::temp_dir())?;
            rollback =
                rollback::plan(&mut Library::read(self.host, self.moment)?, unpacked.path())?;
        } else {
            let store = self.host.store()?;
            let mut session = Session::open(self.host, &store, self.moment, past::ROLLBACK)?;
            snapshot = rollback::find(layout, name)?;
            let unpacked = snapshot.unpack(&snapshot::folder(layout))?;
            rollback = rollback::plan(&mut session.library, unpacked.path())?;
            if !rollback.plans.is_empty() {
                session.editor()?;
                rollback.stage(layout)?;
            }
            session.apply_in_order(rollback.plans.clone())?;
        }
        for name in &rollback.left_alone {
            let name = one_line(name);
            self.host
                .printer
                .warn(format_args!("{name} is not the curator's, so it stays as it is"));
        }
        let skills = count(rollback.plans.len(), "skill");
        let outcome = format!("Rolled {skills} back to {}.", snapshot.name);
        self.tell(&Request { plans: rollback.plans, outcome })
    }

    fn tell(&self, request: &Request) -> Result<()> {
        let step = |plan: &Plan| json!({ "skill": plan.skill, "action": plan.summary });
        let steps: Vec<_> = request.plans.iter().map(step).collect();
        self.print(&json!({ "dry_run": self.dry_run, "steps": steps }), || {
            let lines = request.plans.iter().map(|it| format!("{}: {}", it.skill, it.summary));
            let lines: String = lines.map(|line| style::dim(one_line(&line)) + "\n").collect();
            match self.dry_run && !request.plans.is_empty() {
                true => lines + "This is a dry run: nothing was written.",
                false => lines + &one_line(&request.outcome),
            }
        })
    }

    fn warn(&self, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.host.printer.warn(warning));
    }

    fn print(&self, value: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { self.host.printer.json(value) } else { self.host.printer.line(text()) }
    }
}
