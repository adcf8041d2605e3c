//! The command line, and the choice between being a hook and being a command.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::{env, hint};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use skilllog_host::Host;

use crate::{hook, scan, sweep};

/// Records skill runs and corrections from Claude Code's transcripts.
///
/// With no command it is the SessionEnd hook: it takes the hook's JSON on stdin, prints nothing
/// and always exits 0. `skilllog doctor` shows its failures.
#[derive(Parser)]
#[command(name = "skill-observer", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  skill-observer sweep
  skill-observer scan --explain ~/.claude/projects/*/*.jsonl";

#[derive(Subcommand)]
enum Command {
    Sweep(sweep::Args),
    Scan(scan::Args),
}

/// Runs the hook or a command.
pub fn main() -> ExitCode {
    keep_freed_memory();
    let first = env::args_os().nth(1);
    // A mistyped hook entry must not put a usage error on the screen at the end of every session.
    let is_command = first.as_ref().is_some_and(|first| {
        ["help", "-h", "--help", "-V", "--version"].iter().any(|word| first == word)
            || Arguments::command().find_subcommand(first).is_some()
    });
    if is_command || io::stdin().is_terminal() {
        return skilllog_host::run(dispatch);
    }
    hook::run(first);
    ExitCode::SUCCESS
}

/// glibc returns free memory to the system unless it has seen a larger block freed, and each
/// transcript would then have to fault the same pages in again.
fn keep_freed_memory() {
    drop(hint::black_box(Vec::<u8>::with_capacity(2 << 20)));
}

fn dispatch(args: Arguments, host: &Host) -> Result<()> {
    match args.command {
        Command::Sweep(args) => sweep::run(&args, host),
        Command::Scan(args) => scan::run(&args, host),
    }
}
