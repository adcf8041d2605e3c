//! Errors that carry the next step.

use std::{fmt, io};

/// An error whose remedy is printed on a `hint:` line.
pub fn failure(message: impl fmt::Display, hint: impl Into<String>) -> anyhow::Error {
    Failure { message: message.to_string(), hint: hint.into() }.into()
}

/// Adds a remedy to any error.
pub trait Hint<T> {
    fn hint(self, hint: impl Into<String>) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, hint: impl Into<String>) -> anyhow::Result<T> {
        self.map_err(|error| failure(format_args!("{:#}", error.into()), hint))
    }
}

/// The remedy for `error`, if one is known.
pub fn hint_of(error: &anyhow::Error) -> Option<String> {
    error.chain().find_map(|cause| match cause.downcast_ref::<Failure>() {
        Some(failure) => Some(failure.hint.clone()),
        None => cause.downcast_ref::<skilllog_core::Error>()?.hint().map(str::to_owned),
    })
}

/// Whether the reader of our own output went away, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<OutputError>().is_some_and(|it| it.0.kind() == io::ErrorKind::BrokenPipe)
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write the output")]
pub(crate) struct OutputError(#[source] pub io::Error);

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Failure {
    message: String,
    hint: String,
}
