//! `skilllog completions`: a shell's completion script for all five binaries.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use skilllog_host::Host;

const EXAMPLES: &str = "\
Examples:
  source <(skilllog completions bash)    In ~/.bashrc
  source <(skilllog completions zsh)     In ~/.zshrc, after compinit
  skilllog completions fish | source     In ~/.config/fish/config.fish";

/// Print a shell's completions for all five commands
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(arguments: &Arguments, host: &Host) -> Result<()> {
    let mut script = Vec::new();
    for mut command in [
        super::Arguments::command(),
        skill_observer::Arguments::command(),
        skill_analyzer::Arguments::command(),
        skill_harvester::Arguments::command(),
        skill_curator::Arguments::command(),
    ] {
        let name = command.get_name().to_owned();
        clap_complete::generate(arguments.shell, &mut command, name, &mut script);
    }
    host.printer.line(String::from_utf8(script)?.trim_end())
}
