//! What the model returns, in the shape of `prompt/schema.json`. None of it is trusted.

use serde::Deserialize;
use skilllog_core::fact::{Category, Severity};

#[derive(Debug, Deserialize)]
pub struct Answer {
    pub corrections: Vec<Correction>,
    /// The labels of flagged turns that correct no run.
    pub dismissals: Vec<String>,
    pub skills: Vec<Candidate>,
    pub additions: Vec<Addition>,
    pub refusals: Vec<Refused>,
}

/// A turn that corrects a run.
#[derive(Debug, Deserialize)]
pub struct Correction {
    pub turn: String,
    pub run: String,
    pub category: Category,
    pub severity: Severity,
    pub reusable: bool,
    pub rule: String,
}

/// A new skill.
#[derive(Debug, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub description: String,
    pub procedure: String,
    pub pitfalls: String,
    pub verification: String,
    pub turns: Vec<String>,
}

/// New knowledge about a skill that exists.
#[derive(Debug, Deserialize)]
pub struct Addition {
    pub skill: String,
    pub turn: String,
    pub category: Category,
    pub rule: String,
}

/// Something that the model chose not to make a skill of.
#[derive(Debug, Deserialize)]
pub struct Refused {
    pub topic: String,
    pub turn: String,
    pub reason: String,
}
