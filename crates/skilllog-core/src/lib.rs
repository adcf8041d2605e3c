//! Transcripts, facts, lessons and skill files.
//!
//! This crate never prints, prompts, or reads the environment or the clock: callers pass paths,
//! settings and `now`.

pub mod auto;
pub mod change;
pub mod effect;
mod error;
pub mod fact;
pub mod facts;
pub mod file;
pub mod forget;
pub mod handover;
pub mod id;
pub mod job;
pub mod jsonl;
pub mod layout;
pub mod ledger;
pub mod lesson;
pub mod observation;
pub mod overview;
pub mod proposal;
pub mod repo;
pub mod settings;
pub mod shared_log;
pub mod skill;
pub mod store;
pub mod text;
pub mod timestamp;
pub mod transcript;
pub mod waiting;

pub use error::{At, Error, Result};
