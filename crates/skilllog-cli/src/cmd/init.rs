//! `skilllog init`: shows a plan, asks once, sets everything up and reads the existing history.

use anyhow::Result;
use skilllog_core::change::Editor;
use skilllog_core::{auto, file};
use skilllog_host::{Host, failure, style};

use super::{init_project, status};
use crate::consent::Consent;
use crate::history;
use crate::setup::plan::{self, Plan};
use crate::setup::schedule::{self, Scheduler};
use crate::setup::{Language, Setup, programs};

const EXAMPLES: &str = "\
Examples:
  skilllog init --dry-run              Show the plan
  skilllog init                        Show the plan, ask, and set up
  skilllog init --yes --no-harvester   Set up everything that calls no model
  skilllog init --scheduler cron       Move the jobs to cron
  skilllog init --project --daily-job  Get a daily pull request here";

const HARVESTER_NOTICE: &str = "\
The harvester sends redacted digests of your sessions to the model, through
`claude -p`, and uses your plan's quota. Nothing else here calls a model.
`--no-harvester` leaves it out.";

/// Install the hooks, two skills, a CLAUDE.md block and the scheduled jobs
///
/// Running it again keeps your earlier choices, and changes only what is missing or out of date.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    consent: Consent,
    /// What starts the jobs [default: launchd on macOS, else systemd, else cron]
    #[arg(long)]
    scheduler: Option<Scheduler>,
    /// Leave out the nightly harvester, the only job that calls a model
    #[arg(long)]
    no_harvester: bool,
    /// Schedule the harvester after it was left out
    #[arg(long, conflicts_with = "no_harvester")]
    harvester: bool,
    /// The language of the CLAUDE.md block [default: that of your CLAUDE.md]
    #[arg(long)]
    language: Option<Language>,
    /// Instead, share your corrections of this repository's skills with it
    #[arg(long, conflicts_with_all = ["scheduler", "no_harvester", "harvester", "language"])]
    project: bool,
    #[command(flatten)]
    sharing: init_project::Arguments,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    if arguments.project {
        return init_project::run(&arguments.sharing, &arguments.consent, host);
    }
    let (layout, printer) = (&host.layout, host.printer);
    let before = Setup::load_or_infer(host)?;
    let mut setup = choose(arguments, &before, host)?;
    let mut plan = plan(&before, &setup, host)?;
    let manifest_is_stale =
        !(auto::manifest_path(layout).exists() && auto::manifest_is_current(layout)?);
    plan.notes.iter().for_each(|note| printer.warn(note));
    if plan.is_empty() && !manifest_is_stale {
        return printer.line("skilllog is already set up. `skilllog doctor` checks that it works.");
    }

    // The status at the end needs them, and by then it would be too late to change nothing.
    host.settings()?;

    let mut steps = plan.describe();
    if manifest_is_stale {
        let manifest = layout.abbreviate(&auto::manifest_path(layout));
        steps.push(plan::line("write", &manifest, "loads auto skills"));
    }
    steps.push(plan::line("read", &layout.abbreviate(&layout.projects()), "your history so far"));
    printer.line(format_args!("{}\n{}\n", style::heading("Plan"), steps.join("\n")))?;
    show_jobs(&setup, host)?;

    let offers_harvester = setup.harvester && setup.scheduler != Scheduler::None;
    let ways: &[&str] =
        if offers_harvester { &["Yes", "Yes, without the harvester"] } else { &["Yes"] };
    let Some(way) = arguments.consent.choose("Set this up?", ways, host)? else { return Ok(()) };
    if way == 1 {
        setup.harvester = false;
        plan = self::plan(&before, &setup, host)?;
    }
    apply(plan, host)?;

    // The set-up is complete either way, and the hourly sweep tries again.
    history::sweep(host).unwrap_or_else(|error| printer.warn(format_args!("{error:#}")));
    status::run(&status::Arguments::default(), host)?;
    if which::which("skilllog").is_err() {
        let folder = layout.abbreviate(&setup.programs);
        printer.warn(format_args!("add {folder} to your PATH, so that Claude can run `skilllog`"));
    }
    printer.line("\nskilllog is set up for new sessions. `skilllog uninstall` takes it all back.")
}

/// The flags, then the earlier choices, then the defaults.
fn choose(arguments: &Arguments, before: &Setup, host: &Host) -> Result<Setup> {
    let was_chosen = Setup::load(&host.layout)?.is_some() || before.scheduler != Scheduler::None;
    let scheduler = arguments.scheduler.or(was_chosen.then_some(before.scheduler));
    let mut setup = Setup::new(host, scheduler.unwrap_or_else(Scheduler::suitable))?;
    setup.scheduler.require()?;
    setup.harvester =
        !arguments.no_harvester && (arguments.harvester || before.harvester || !was_chosen);
    setup.language = arguments.language.unwrap_or(before.language);
    setup.since = before.since;

    let missing = programs::missing(&setup.programs);
    if !missing.is_empty() {
        let folder = host.layout.abbreviate(&setup.programs);
        let message = format!("{folder} lacks {}", missing.join(", "));
        return Err(failure(message, "install all five binaries in one folder"));
    }
    Ok(setup)
}

fn plan<'a>(before: &Setup, setup: &Setup, host: &'a Host) -> Result<Plan<'a>> {
    let mut plan = Plan::new(&host.layout);
    if before.scheduler != setup.scheduler {
        match before.scheduler.require() {
            Ok(()) => schedule::plan(&mut plan, before, false)?,
            Err(error) => plan.notes.push(format!("{error:#}; any old jobs stay there")),
        }
    }
    // Wherever the run is cut short, the stored scheduler is the one that may hold jobs.
    plan.record(Some(setup))?;
    setup.plan(&mut plan, true)?;
    Ok(plan)
}

fn apply(plan: Plan, host: &Host) -> Result<()> {
    let store = host.store()?;
    let editor = Editor::open(&store, "skilllog init", host.now)?;
    plan.apply(&editor)?;
    let path = auto::manifest_path(&host.layout);
    // Syncing leaves a folder with no skills alone, but fills in a manifest that is there.
    if !path.exists() {
        file::replace(&path, b"{}")?;
    }
    auto::sync_manifest(&host.layout)?;
    Ok(())
}

fn show_jobs(setup: &Setup, host: &Host) -> Result<()> {
    let printer = host.printer;
    if setup.scheduler == Scheduler::None {
        printer.line(style::heading("Jobs, for you to run until you choose a --scheduler"))?;
    } else {
        printer.line(style::heading(format_args!("Jobs, run by {}", setup.scheduler)))?;
    }
    for task in setup.tasks() {
        printer.line(format_args!("  {:<18}{}", task.when.to_string(), task.words.join(" ")))?;
    }
    if setup.scheduler == Scheduler::Systemd {
        printer.line(
            "  They wait while you are logged out, unless you run `loginctl enable-linger`.",
        )?;
    }
    if setup.harvester {
        printer.line(format_args!("\n{HARVESTER_NOTICE}"))?;
    }
    printer.line("")
}
