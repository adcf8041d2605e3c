//! The arguments of `skilllog`, and the dispatcher. Each subcommand is one file.

pub mod catch_up;
pub mod completions;
pub mod demo;
pub mod doctor;
pub mod forget;
pub mod hook;
pub mod init;
pub mod init_project;
pub mod log;
pub mod new;
pub mod report;
pub mod review;
pub mod status;
pub mod undo;
pub mod uninstall;

use anyhow::Result;
use clap::{Parser, Subcommand};
use skilllog_host::Host;

const EXAMPLES: &str = "\
Examples:
  skilllog          Show your skills, from the history you already have
  skilllog demo     Watch the whole loop in a temporary folder
  skilllog init     Install the hooks and the scheduled jobs
  skilllog review   Decide on the proposals that wait";

/// Makes Claude Code skills improve from real use
#[derive(Parser)]
#[command(name = "skilllog", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[group(skip)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    status: status::Arguments,
}

#[derive(Subcommand)]
enum Command {
    Status(status::Arguments),
    Demo(demo::Arguments),
    Review(review::Arguments),
    Undo(undo::Arguments),
    Report(report::Arguments),
    Log(log::Arguments),
    Forget(forget::Arguments),
    New(new::Arguments),
    Hook(hook::Arguments),
    Init(init::Arguments),
    Uninstall(uninstall::Arguments),
    Doctor(doctor::Arguments),
    Completions(completions::Arguments),
    CatchUp(catch_up::Arguments),
}

pub fn dispatch(arguments: Arguments, host: &Host) -> Result<()> {
    match arguments.command.unwrap_or(Command::Status(arguments.status)) {
        Command::Status(arguments) => status::run(&arguments, host),
        Command::Demo(arguments) => demo::run(&arguments, host),
        Command::Review(arguments) => review::run(&arguments, host),
        Command::Undo(arguments) => undo::run(&arguments, host),
        Command::Report(arguments) => report::run(&arguments, host),
        Command::Log(arguments) => log::run(&arguments, host),
        Command::Forget(arguments) => forget::run(&arguments, host),
        Command::Hook(_) => hook::run(host),
        Command::New(arguments) => new::run(&arguments, host),
        Command::Init(arguments) => init::run(&arguments, host),
        Command::Uninstall(arguments) => uninstall::run(&arguments, host),
        Command::Doctor(arguments) => doctor::run(&arguments, host),
        Command::Completions(arguments) => completions::run(&arguments, host),
        Command::CatchUp(arguments) => catch_up::run(&arguments, host),
    }
}
