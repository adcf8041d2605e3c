//! Integration tests: each module drives the built binaries in a scratch home.

pub mod common;
pub mod e2e;

mod sandbox;
mod transcript;
