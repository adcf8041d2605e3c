//! Turns evidence into additions to skills.

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
