//! What can be told about a shell command and its output without running anything.

use std::path::Path;

use skilllog_core::text::{excerpt, redact};

/// A longer command is cut.
const COMMAND_CHARS: usize = 320;

/// A command with a here-document is mostly a message or a script, and is cut sooner.
const DOCUMENT_CHARS: usize = 200;

/// A longer error is cut.
const ERROR_CHARS: usize = 220;

/// An error is told by this many lines of the output at most.
const ERROR_LINES: usize = 3;

/// Programs that only look around, make a folder, or glue others together.
const LOOKING: &[&str] = &[
    "[", "awk", "basename", "cat", "cd", "cut", "date", "diff", "do", "done", "du", "echo", "else",
    "fd", "fi", "file", "find", "for", "grep", "head", "if", "jq", "ls", "mkdir", "printf", "pwd",
    "rg", "sed", "sleep", "sort", "stat", "tail", "test", "then", "tr", "tree", "true", "uniq",
    "wc", "which", "xargs",
];

/// Subcommands of git that every agent knows.
const EVERYDAY_GIT: &[&str] =
    &["add", "branch", "diff", "log", "ls-files", "remote", "rev-parse", "show", "status"];

/// A command with one of these words is part of every day's work.
const ROUTINE_WORDS: &[&str] = &[
    "build",
    "check",
    "chmod",
    "clippy",
    "commit",
    "fmt",
    "format",
    "help",
    "lint",
    "list",
    "push",
    "rm",
    "status",
    "pytest",
    "test",
    "tsc",
    "typecheck",
    "vet",
    "view",
    "vitest",
];

/// A line with one of these, in any letter case, says what went wrong.
const ERROR_WORDS: &[&str] = &[
    "error",
    "fatal",
    "bug:",
    "fail",
    "denied",
    "not found",
    "no such",
    "cannot",
    "unable",
    "invalid",
    "unknown",
    "panic",
    "rejected",
    "エラー",
    "失敗",
];

/// A line that opens with one of these means failure, even where a pipe hid the exit code.
const ERROR_OPENINGS: &[&str] =
    &["error:", "error[", "Error:", "fatal:", "FAILED ", "FAIL\t", "npm error", "Traceback (most"];

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Redacted, on one line, and with paths relative to the session's folder.
    pub text: String,
    /// The first program that does more than look around, with its subcommand if it is git's.
    pub program: Option<String>,
    /// The exit code may be that of something other than the program.
    pub may_hide_failure: bool,
    /// What went wrong, if it failed.
    pub error: Option<String>,
}

impl Command {
    pub fn new(source: &str, cwd: &Path) -> Self {
        let text = redact(&localize(source, cwd)).replace("\\\n", " ");
        let lines: Vec<&str> =
            without_pager(&text).lines().filter(|it| !it.trim().is_empty()).collect();
        let max_chars = if text.contains("<<") { DOCUMENT_CHARS } else { COMMAND_CHARS };
        let program = program(&text);
        Self {
            may_hide_failure: program.is_some() && text.contains(['|', ';']),
            program,
            text: excerpt(&lines.join(" ⏎ "), max_chars),
            error: None,
        }
    }

    /// Whether it builds, checks, commits or looks, as an agent does without being told how.
    pub fn is_routine(&self) -> bool {
        let mut words = self.text.split(|c: char| !c.is_alphanumeric());
        self.program.is_none() || words.any(|word| ROUTINE_WORDS.contains(&word))
    }
}

/// Agents add these to keep the output short, and vary them from one try to the next.
fn without_pager(command: &str) -> &str {
    let is_pager = |(_, last): &(&str, &str)| {
        let mut words = last.split_whitespace();
        matches!(words.next(), Some("head" | "tail")) && words.count() <= 2
    };
    let command = command.rsplit_once('|').filter(is_pager).map_or(command, |it| it.0);
    command.trim_end().trim_end_matches("2>&1").trim_end()
}

/// `text` with the paths under `cwd` made relative, and without a leading `cd` to there.
pub fn localize(text: &str, cwd: &Path) -> String {
    let Some(cwd) = cwd.to_str().filter(|cwd| cwd.matches(['/', '\\']).count() > 1) else {
        return text.to_owned();
    };
    let text = text.strip_prefix(&format!("cd {cwd} && ")).unwrap_or(text);
    text.replace(&format!("{cwd}/"), "./")
}

/// Whether the output of a command that exited with 0 reports a failure all the same.
pub fn reports_failure(output: &str) -> bool {
    output.lines().any(|line| {
        ERROR_OPENINGS.iter().any(|it| line.starts_with(it)) || line.contains(": command not found")
    })
}

/// Whether `text` speaks of something going wrong.
pub fn mentions_error(text: &str) -> bool {
    let text = text.to_lowercase();
    ERROR_WORDS.iter().any(|word| text.contains(word))
}

/// The lines of a failed call's output that say most, redacted.
pub fn summarize_error(output: &str, cwd: &Path) -> String {
    let output = redact(&localize(output, cwd));
    let mut lines: Vec<&str> = output.lines().map(str::trim).collect();
    lines.retain(|line| line.chars().any(char::is_alphanumeric) && !line.starts_with(['✓', '✔']));
    if lines.len() > 1 && lines[0].starts_with("Exit code ") {
        lines.remove(0);
    }
    let mut telling: Vec<&str> = Vec::new();
    if lines.len() > ERROR_LINES {
        telling.extend(lines.iter().filter(|line| mentions_error(line)).take(ERROR_LINES));
    }
    if telling.is_empty() {
        // Some programs give the reason first, and others last.
        let last = lines.len().saturating_sub(ERROR_LINES - 1).max(1);
        telling.extend(lines.iter().take(1).chain(lines.iter().skip(last)));
    }
    telling.dedup();
    excerpt(&telling.join(" ⏎ "), ERROR_CHARS)
}

/// Quoted text and here-documents are data, so they name no program.
fn program(command: &str) -> Option<String> {
    let command = command.split_once("<<").map_or(command, |(before, _)| before);
    let mut quote = None;
    let mut parts = command.split(|c| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(c, ';' | '|' | '&' | '\n')
    });
    parts.find_map(|part| {
        let mut words = part.split_whitespace().skip_while(|word| word.contains('='));
        let name = words.next()?.trim_start_matches('(').rsplit('/').next()?;
        if name == "git" {
            let is_subcommand =
                |word: &&str| !word.starts_with('-') && !word.contains(['/', '.', '=']);
            let subcommand = words.find(is_subcommand)?;
            return (!EVERYDAY_GIT.contains(&subcommand)).then(|| format!("git {subcommand}"));
        }
        (name.starts_with(char::is_alphabetic) && !LOOKING.contains(&name)).then(|| name.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_the_first_that_does_something() {
        for (command, expected) in [
            ("ls -la | grep 'a|make' 2>&1", None),
            ("git -C ../x status && git diff", None),
            ("# make it\ncat > a <<EOF\nmake\nEOF", None),
            ("cd web && CI=1 ./bin/deploy --now", Some("deploy")),
            ("git add . ; git push -u origin", Some("git push")),
        ] {
            assert_eq!(program(command).as_deref(), expected, "{command}");
        }
    }

    #[test]
    fn commands_lose_the_folder_and_keep_their_lines_apart() {
        let command = Command::new(
            "cd /srv/app && make \\\n -f /srv/app/ci.mk\nmake ship",
            "/srv/app".as_ref(),
        );
        assert_eq!(command.text, "make -f ./ci.mk ⏎ make ship");
    }

    #[test]
    fn an_error_is_told_by_the_lines_that_name_it() {
        let output = "Exit code 2\nfetching\nbuilding\nld: cannot find -lssl\n\nsee the log\ndone";
        assert_eq!(summarize_error(output, "".as_ref()), "ld: cannot find -lssl");
        assert_eq!(summarize_error("Exit code 1", "".as_ref()), "Exit code 1");
    }
}
