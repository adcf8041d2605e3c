//! Records skill runs and corrections from transcripts.

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
