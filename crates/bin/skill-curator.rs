fn main() -> std::process::ExitCode {
    skill_curator::main()
}
