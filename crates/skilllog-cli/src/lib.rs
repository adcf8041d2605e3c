//! The `skilllog` command.

mod ask;
mod cmd;
mod consent;
mod history;
mod prefix;
mod report;
mod setup;
mod skill_name;

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    skilllog_host::run(cmd::dispatch)
}
