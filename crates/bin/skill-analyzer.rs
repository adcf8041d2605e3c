fn main() -> std::process::ExitCode {
    skill_analyzer::main()
}
