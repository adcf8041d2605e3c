//! The nightly model pass.

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
