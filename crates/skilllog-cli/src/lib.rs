//! The `skilllog` command.

mod cmd;

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    skilllog_host::run(cmd::dispatch)
}
