fn main() -> std::process::ExitCode {
    skilllog_cli::main()
}
