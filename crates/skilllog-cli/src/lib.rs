//! The `skilllog` command.

mod cmd;
mod history;
mod prefix;

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    skilllog_host::run(cmd::dispatch)
}
