//! Checked-in files that are the product's own output. `just generate` rewrites them.

use std::path::Path;
use std::{env, fs};

use crate::common::{BINARIES, REPOSITORY, Sandbox};

#[track_caller]
fn check(path: &str, expected: &str) {
    let file = Path::new(REPOSITORY).join(path);
    if env::var_os("GENERATE").is_some() {
        fs::write(&file, expected).unwrap();
    }
    let is_current = fs::read_to_string(file).is_ok_and(|text| text == expected);
    assert!(is_current, "{path} is stale; run `just generate`");
}

/// Each command line that has help of its own, with that help.
fn help_pages() -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let mut pages = Vec::new();
    for (program, _) in BINARIES {
        add_help_pages(&sandbox, &[program], &mut pages);
    }
    pages
}

fn add_help_pages(sandbox: &Sandbox, words: &[&str], pages: &mut Vec<(String, String)>) {
    let command = sandbox.command(words[0]).args(&words[1..]).arg("--help").env("COLUMNS", "100");
    let help = command.run().success().stdout;
    pages.push((words.join(" "), help.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()));
    let section =
        help.lines().skip_while(|&line| line != "Commands:").take_while(|it| !it.is_empty());
    // A line that is indented further continues a description.
    let names = section.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|&name| !name.is_empty() && name != "help") {
        add_help_pages(sandbox, &[words, &[name]].concat(), pages);
    }
}

#[test]
fn the_command_reference_is_current() {
    let pages = help_pages();
    let mut text = "# Commands\n\n\
        This is each command's `--help`; `just generate` rewrites the page. A command exits 0 on \
        success,\nalso with nothing to do, 1 on failure and 2 on misuse. Hooks always exit 0.\n\n"
        .to_owned();
    for (command, _) in &pages {
        let indent = "  ".repeat(command.matches(' ').count());
        text += &format!("{indent}- [`{command}`](#{})\n", command.replace(' ', "-"));
    }
    for (command, help) in &pages {
        let level = "#".repeat(command.split(' ').count() + 1);
        text += &format!("\n{level} `{command}`\n\n```text\n{help}```\n");
    }
    check("docs/commands.md", &text);
}

#[test]
fn every_commands_help_has_an_example_of_that_command() {
    let has_example = |(command, help): &(String, String)| {
        help.split_once("\nExamples:\n").is_some_and(|(_, examples)| examples.contains(command))
    };
    let lacking: Vec<_> =
        help_pages().into_iter().filter(|it| !has_example(it)).map(|it| it.0).collect();
    assert!(lacking.is_empty(), "no example in the help of {lacking:?}");
}

#[test]
fn every_binary_tells_its_version_and_has_completions() {
    let sandbox = Sandbox::new();
    let script = sandbox.run("skilllog", &["completions", "fish"]).success().stdout;
    for (program, _) in BINARIES {
        let version = sandbox.run(program, &["--version"]).success().stdout;
        assert_eq!(version, format!("{program} {}\n", env!("CARGO_PKG_VERSION")));
        assert!(script.contains(&format!("complete -c {program} ")), "{program}");
    }
}

#[test]
fn the_hooks_folder_holds_what_init_writes() {
    let sandbox = Sandbox::new();
    let init = sandbox.command("skilllog").args(&["init", "--yes", "--scheduler", "cron"]);
    init.env_remove("CLAUDE_CONFIG_DIR").run().success();
    for (path, written) in [
        ("hooks/settings.json", sandbox.config.join("settings.json")),
        ("hooks/crontab", sandbox.root.join("crontab")),
    ] {
        let text = sandbox.read(written).replace(sandbox.bin.to_str().unwrap(), "$HOME/.cargo/bin");
        check(path, &text);
    }
}
