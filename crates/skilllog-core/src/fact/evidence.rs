//! A log entry: something that was wrong with a skill's work.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Scope, is_default};
use crate::store::Fact;
use crate::timestamp::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub id: String,
    pub timestamp: Timestamp,
    /// The canonical name.
    pub skill: String,
    /// What the skill was asked to do.
    pub task: String,
    /// What was wrong, in the person's words.
    pub issue: String,
    /// In a manual entry, what to do instead; otherwise what was changed next. May be empty.
    pub correction: String,
    pub category: Category,
    pub severity: Severity,
    pub source: Source,
    pub session_id: String,
    pub run_id: String,
    /// Whether it teaches a rule that holds for later tasks.
    pub reusable: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub signal: Signal,
    /// The reviewed wording of the rule.
    #[serde(skip_serializing_if = "is_default")]
    pub rule: Option<String>,
    /// The entry that this one takes the place of.
    #[serde(skip_serializing_if = "is_default")]
    pub supersedes: Option<String>,
    /// This was no correction of this skill after all.
    #[serde(skip_serializing_if = "is_default")]
    pub dismissed: bool,
    /// The detector's, from 0 to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub confidence: Option<f32>,
    /// Grows with how much of the agent's reply the observer had seen.
    #[serde(skip_serializing_if = "is_default")]
    pub revision: u32,

    // The rest never leaves the private store.
    #[serde(skip_serializing_if = "is_default")]
    pub scope: Scope,
    /// The main checkout that the session worked in.
    #[serde(skip_serializing_if = "is_default")]
    pub project: PathBuf,
    /// The edit that followed, or the edit by hand, as a unified diff.
    #[serde(skip_serializing_if = "is_default")]
    pub diff: Option<String>,
}

impl Evidence {
    /// Opens the `correction` of an observed entry. The files follow, separated by commas.
    pub const THEN_EDITED: &str = "Then edited: ";

    /// The id of an entry that a person wrote.
    pub fn manual_id(&self) -> String {
        let timestamp = self.timestamp.to_string();
        crate::id::of(&["manual", &self.skill, &self.issue, &self.correction, &timestamp])
    }

    /// What a person wrote that the skill should do instead.
    pub fn instruction(&self) -> Option<&str> {
        Some(self.correction.trim()).filter(|it| self.source == Source::Manual && !it.is_empty())
    }

    /// Whether two readings of a turn came to the same result.
    fn agrees_with(&self, other: &Self) -> bool {
        let verdict = |it: &Self| (it.dismissed, it.category, it.severity, it.reusable);
        (self.dismissed && other.dismissed)
            || (verdict(self) == verdict(other)
                && (&self.run_id, &self.correction) == (&other.run_id, &other.correction)
                && (&self.diff, self.confidence) == (&other.diff, other.confidence))
    }
}

impl Fact for Evidence {
    const FILE: &'static str = "evidence.jsonl";

    fn id(&self) -> &str {
        &self.id
    }

    fn revision(&self) -> u32 {
        self.revision
    }

    /// A dismissed reading is kept only where it takes back an earlier one.
    fn admits(&self, stored: Option<&Self>) -> bool {
        match stored {
            None => !self.dismissed || self.supersedes.is_some(),
            Some(stored) => self.revision > stored.revision && !self.agrees_with(stored),
        }
    }

    fn erased_with(&self) -> Vec<&str> {
        [&self.id, &self.session_id]
            .into_iter()
            .chain(&self.supersedes)
            .map(String::as_str)
            .collect()
    }
}

/// Defines an enum that is stored as a word, and read in any letter case, with `_` or a space for `-`.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$attr:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        pub enum $name { $($(#[$attr])* $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let fold = |byte: u8| if b"_ ".contains(&byte) { b'-' } else { byte.to_ascii_lowercase() };
                let is_spelled = |it: &Self| it.as_str().bytes().eq(text.trim().bytes().map(fold));
                Self::ALL.iter().copied().find(is_spelled).ok_or_else(|| {
                    format!("unknown {} {text:?}; use one of {}", $what, [$($word),+].join(", "))
                })
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for &str {
            fn from(value: $name) -> Self {
                value.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

words!(Category, "category" {
    TechnicalAccuracy = "technical-accuracy",
    MissingStep = "missing-step",
    OutputFormat = "output-format",
    OutputQuality = "output-quality",
    WrongApproach = "wrong-approach",
    #[default] Other = "other",
});

words!(Severity, "severity" {
    Low = "low",
    #[default] Medium = "medium",
    High = "high",
});

words!(Source, "source" {
    AutoObserver = "auto-observer",
    #[default] Manual = "manual",
    ModelReview = "model-review",
});

words!(
    /// How a correction was made.
    Signal, "signal" {
        #[default] Message = "message",
        Rejection = "rejection",
        HandEdit = "hand-edit",
    }
);
