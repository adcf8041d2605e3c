//! Transcripts, facts, lessons and skill files.
