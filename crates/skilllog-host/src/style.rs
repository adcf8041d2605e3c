//! The few styles that all output uses.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub fn heading(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default(), text)
}

pub fn warning(text: impl Display) -> String {
    paint(AnsiColor::Yellow.on_default(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default(), text)
}

/// A command within a sentence. Its backticks mark it where there is no colour, and keep it on one
/// line.
pub fn command(text: impl Display) -> String {
    format!("`{}`", accent(text))
}

/// For what the reader may want to type, such as an id.
pub fn accent(text: impl Display) -> String {
    paint(AnsiColor::Cyan.on_default(), text)
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}
