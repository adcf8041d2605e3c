//! Runs a program inside a [`Sandbox`] and captures how it ended.

use std::ffi::OsStr;
use std::fmt;
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::Sandbox;

/// A command that inherits nothing from the environment of the test run.
#[must_use]
pub struct Cmd<'a> {
    sandbox: &'a Sandbox,
    command: Command,
}

impl<'a> Cmd<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, program: &str) -> Self {
        let mut command = Command::new(program);
        command.env_clear().stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { sandbox, command }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn env_clear(mut self) -> Self {
        self.command.env_clear();
        self
    }

    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile_in(&self.sandbox.root).unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        self.command.stdin(file);
        self
    }

    /// Runs the command to its end.
    #[track_caller]
    pub fn run(self) -> Output {
        let sandbox = self.sandbox;
        let output = self.spawn().wait_with_output().unwrap();
        let text = |bytes| sandbox.normalize(&String::from_utf8_lossy(bytes));
        Output {
            code: output.status.code().unwrap_or_else(|| 128 + output.status.signal().unwrap()),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Starts the command with stdout and stderr piped, for tests of races and signals.
    #[track_caller]
    pub fn spawn(mut self) -> Child {
        match self.command.spawn() {
            Ok(child) => child,
            Err(error) => panic!("cannot start {:?}: {error}", self.command.get_program()),
        }
    }

    /// The prepared command, for a test that wires the pipes itself.
    pub fn into_std(self) -> Command {
        self.command
    }
}

/// How a command ended, with the sandbox's paths normalized. Its `Display` form suits a snapshot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    /// The exit code, or 128 plus the signal, as a shell reports it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Requires exit code 0.
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    /// Requires this exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit code {code}, got\n{self}");
        self
    }

    /// Requires `text` on stdout or stderr, where it may be wrapped over lines.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let unwrapped = |stream: &str| stream.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let streams = [&self.stdout, &self.stderr];
        let found = streams.iter().any(|it| it.contains(text) || unwrapped(it).contains(text));
        assert!(found, "expected {text:?} in\n{self}");
        self
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{self}"))
    }

    /// Stdout as one JSON value a line.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let values: Result<_, _> = self.stdout.lines().map(serde_json::from_str).collect();
        values.unwrap_or_else(|error| panic!("{error} in\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit: {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}
