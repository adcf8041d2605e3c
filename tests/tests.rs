//! Integration tests: each module drives the built binaries in a scratch home.

pub mod common;
pub mod e2e;

mod analyzer;
mod curator;
mod doctor;
mod faults;
mod generated;
mod harvester;
mod invariants;
mod new;
mod observer;
mod pull_request;
mod report;
mod review;
mod sandbox;
mod schedule;
mod secrets;
mod setup;
mod transcript;
