//! The nightly model pass: reviews the corrections of skills, and grows new skills from past work.
//!
//! Sessions are read and redacted, cut into digests where a trigger is found, and queued into calls.
//! The model has no tools, and all that it answers is checked against what it was sent.

mod answer;
mod backlog;
mod call;
mod candidate;
mod cli;
mod client;
mod digest;
mod dry_run;
mod excluded;
mod night;
mod prompt;
mod queue;
mod refusal;
mod report;
mod review;
mod session;
mod setbacks;
mod trigger;
mod watermark;

pub use crate::cli::{Arguments, main};
pub use crate::client::{Login, login};
pub use crate::refusal::Refusal;
