//! Integration tests: each module drives the built binaries in a scratch home.

pub mod common;
pub mod e2e;

mod curator;
mod invariants;
mod new;
mod observer;
mod sandbox;
mod transcript;
