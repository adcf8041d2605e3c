fn main() -> std::process::ExitCode {
    skill_observer::main()
}
