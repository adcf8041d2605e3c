fn main() -> std::process::ExitCode {
    skill_harvester::main()
}
