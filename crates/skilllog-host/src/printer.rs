//! The one way to the terminal: results to stdout, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;

use crate::failure::{OutputError, hint_of};
use crate::style;

/// Styles are dropped where the stream is no terminal or `NO_COLOR` is set. Users' text must be
/// made safe, with `text::excerpt`, before it gets here.
#[derive(Clone, Copy, Debug)]
pub struct Printer;

impl Printer {
    /// Prints a result and a newline.
    pub fn line(self, text: impl Display) -> Result<()> {
        let text = format!("{text}\n");
        Ok(anstream::stdout().write_all(text.as_bytes()).map_err(OutputError)?)
    }

    /// Prints `value` as JSON on one line.
    pub fn json(self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        Ok(std::io::stdout().write_all(&line).map_err(OutputError)?)
    }

    /// Prints progress or an aside.
    pub fn note(self, text: impl Display) {
        // With stderr gone, there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "{text}");
    }

    pub fn warn(self, text: impl Display) {
        self.note(format_args!("{} {text}", style::warning("warning:")));
    }

    pub fn error(self, error: &anyhow::Error) {
        self.note(format_args!("{} {error:#}", style::bad("error:")));
        if let Some(hint) = hint_of(error) {
            self.note(format_args!("{} {hint}", style::accent("hint:")));
        }
    }

    /// Whether a person is there to answer a prompt.
    pub fn is_interactive(self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }
}

/// A number with its noun: "1 run", "2 runs", "2 entries".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        (_, None) => format!("{number} {noun}s"),
    }
}
