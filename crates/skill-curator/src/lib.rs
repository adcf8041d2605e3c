//! Keeps the library of auto skills small, and never deletes a skill.
//!
//! [`Library::read`] tells how things stand, and [`curate`] makes the weekly pass.

mod client;
mod clock;
mod command;
mod index;
mod library;
mod listing;
mod manual;
mod merge;
mod output;
mod pass;
mod past;
mod plan;
mod proposal;
mod rollback;
mod session;
mod skill;
mod snapshot;
mod usage;

use std::process::ExitCode;

use skilllog_host::Host;

pub use crate::client::Cap;
pub use crate::clock::Moment;
pub use crate::command::Arguments;
pub use crate::library::{Budget, Day, Library};
pub use crate::listing::{AtRisk, Listing, Share};
pub use crate::pass::{Report, curate};
pub use crate::plan::{Action, Step};
pub use crate::proposal::{Kind, Proposal};
pub use crate::skill::{Skill, State};
pub use crate::snapshot::Snapshot;

/// Runs the command.
pub fn main() -> ExitCode {
    skilllog_host::run(command::run)
}

/// Brings the manifest and the index skill in step after an undo. Hold the editor meanwhile.
pub fn refresh(host: &Host) -> anyhow::Result<()> {
    index::sync(&Library::read(host, Moment::new(host, None))?)
}
