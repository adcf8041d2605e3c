//! Keeps the library of auto skills small.

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
