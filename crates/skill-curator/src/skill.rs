//! One auto skill as the curator sees it, and the edits that move it through its life.

use serde::Serialize;
use skilllog_core::auto::{Archive, AutoSkill, UNLISTED_KEY};
use skilllog_core::change::{Edit, Plan};
use skilllog_core::skill::frontmatter;
use skilllog_core::timestamp::Timestamp;

use crate::listing::Entry;
use crate::plan::Action;

pub(crate) const PINNED_KEY: &str = "pinned";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Active,
    Stale,
    Archived,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Stale => "stale",
            Self::Archived => "archived",
        }
    }
}

/// A skill that passes the ownership test.
#[derive(Clone, Debug, Serialize)]
pub struct Skill {
    /// The canonical name.
    pub name: String,
    pub description: String,
    pub state: State,
    pub is_pinned: bool,
    /// It has `disable-model-invocation`, so Claude is not told about it.
    pub is_typed_only: bool,
    pub created: Option<Timestamp>,
    pub uses: usize,
    pub last_used: Option<Timestamp>,
    /// Working days since the latest of last use, creation, restore and first sight.
    pub idle_days: usize,
    #[serde(skip)]
    pub(crate) source: AutoSkill,
    #[serde(skip)]
    pub(crate) standing: Standing,
}

/// What else the plan needs to know of a skill.
#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    /// When it was made or last brought back.
    pub arrived: Timestamp,
    /// The later of its last use and its last restore.
    pub last_wanted: Option<Timestamp>,
    /// Working days since its last use, if that came after any restore.
    pub days_since_use: Option<usize>,
    /// It is typed-only because the curator made it so, not its owner.
    pub is_unlisted_for_room: bool,
    pub is_read_only: bool,
    /// Its line when it is listed.
    pub entry: Option<Entry>,
}

impl Skill {
    pub fn is_archived(&self) -> bool {
        self.state == State::Archived
    }

    /// Whether Claude is told about it.
    pub fn is_listed(&self) -> bool {
        !self.is_archived() && !self.is_typed_only
    }

    /// Returns the change that `action` is, and from now on describes the skill as after it.
    pub(crate) fn take(&mut self, action: Action, archive: &mut Archive) -> Plan {
        let after = match action {
            Action::Archive => {
                self.state = State::Archived;
                return self.source.plan_archive(archive);
            }
            Action::MarkStale | Action::Activate => {
                self.state = if action == Action::MarkStale { State::Stale } else { State::Active };
                self.with("status", self.state.label())
            }
            Action::Unlist => {
                (self.is_typed_only, self.standing.is_unlisted_for_room) = (true, true);
                self.with(UNLISTED_KEY, "true")
            }
            Action::Relist => {
                (self.is_typed_only, self.standing.is_unlisted_for_room) = (false, false);
                frontmatter::remove(&self.source.bytes, UNLISTED_KEY)
            }
        };
        self.rewrite(action.summary(), after)
    }

    /// The file with one key set.
    pub(crate) fn with(&self, key: &str, word: &str) -> Vec<u8> {
        frontmatter::set(&self.source.bytes, key, word).expect("our skills have frontmatter")
    }

    /// The change that gives the file new bytes, on which later changes then build.
    pub(crate) fn rewrite(&mut self, summary: &str, after: Vec<u8>) -> Plan {
        let before = Some(std::mem::replace(&mut self.source.bytes, after.clone()));
        let edit = Edit::Write { path: self.source.file.clone(), before, after: Some(after) };
        let (skill, summary) = (self.name.clone(), summary.to_owned());
        Plan { skill, summary, edits: vec![edit], ..Plan::default() }
    }
}
