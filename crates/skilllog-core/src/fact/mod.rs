//! What the store holds about skills: runs, evidence, decisions and tombstones.

mod decision;
mod evidence;
mod run;
mod scope;
mod usage;

use serde::{Deserialize, Serialize};

pub use self::decision::{Decision, Delivery, Verdict};
pub use self::evidence::{Category, Evidence, Severity, Signal, Source};
pub use self::run::Run;
pub use self::scope::Scope;
pub use self::usage::{Activity, SkillRead};
use crate::store::Fact;

/// The id of something that was forgotten: an entry, a run or a session.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tombstone {
    pub id: String,
}

impl Fact for Tombstone {
    const FILE: &'static str = "tombstones.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
