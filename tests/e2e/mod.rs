//! End-to-end tests: the real Claude Code client, offline, against a scripted API.
//!
//! They are `#[ignore]`d, because they need Linux, tmux and the client. `just e2e` runs them.

pub mod harness;

mod auto_skills;
mod client;
mod curator;
mod disk;
mod harvester;
mod improve;
mod pull_request;
mod report;
mod review;
mod setup;
