//! Transcripts, facts, lessons and skill files.

pub mod text;
pub mod transcript;
