//! The log of what was turned down, by the model or by our checks of its answer.

use serde::{Deserialize, Serialize};
use skilllog_core::id;
use skilllog_core::store::Fact;
use skilllog_core::text::{excerpt, redact};
use skilllog_core::timestamp::Timestamp;

use crate::call::Cited;

/// A longer topic or reason is cut.
const TEXT_CHARS: usize = 120;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub id: String,
    pub timestamp: Timestamp,
    /// Empty if the answer pointed to no turn that was sent.
    pub session_id: String,
    pub topic: String,
    pub reason: String,
}

impl Refusal {
    pub(crate) fn new(topic: &str, reason: &str, turn: Option<Cited>, now: Timestamp) -> Self {
        let [topic, reason] = [topic, reason].map(|text| excerpt(&redact(text), TEXT_CHARS));
        let session_id = turn.map(|it| it.session.id.clone()).unwrap_or_default();
        let id = id::of(&["refusal", &session_id, &topic, &reason]);
        Self { id, timestamp: now, session_id, topic, reason }
    }
}

impl Fact for Refusal {
    const FILE: &'static str = "harvest-refusals.jsonl";

    fn id(&self) -> &str {
        &self.id
    }

    fn erased_with(&self) -> Vec<&str> {
        vec![&self.session_id]
    }
}
