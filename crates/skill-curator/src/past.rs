//! What earlier changes say about each auto skill: what the curator did, and what a person took
//! back.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use skilllog_core::change::Change;
use skilllog_core::store::Fact;
use skilllog_core::timestamp::Timestamp;

use crate::plan::Action;

/// The names under which the editor records the curator's commands all begin with this.
pub const COMMAND: &str = "skill-curator";
pub const RESTORE: &str = "skill-curator restore";
pub const ROLLBACK: &str = "skill-curator rollback";

/// The curator saw a skill for the first time, or saw that a person had reversed a change by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub id: String,
    pub timestamp: Timestamp,
    pub skill: String,
    /// The change that was reversed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reversed: Option<String>,
}

impl Fact for Sighting {
    const FILE: &'static str = "sightings.jsonl";

    fn id(&self) -> &str {
        &self.id
    }
}

impl Sighting {
    fn new(skill: &str, reversed: Option<&str>, timestamp: Timestamp) -> Self {
        let parts = ["sighting", skill, reversed.unwrap_or_default(), &timestamp.to_string()];
        let (skill, reversed) = (skill.to_owned(), reversed.map(str::to_owned));
        Self { id: skilllog_core::id::of(&parts), timestamp, skill, reversed }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Past<'a> {
    /// When a command last made the skill or brought it back.
    restored: Option<Timestamp>,
    /// The demotions since then that still hold, as far as the record goes.
    demotions: Vec<(Action, &'a str)>,
    /// Whether `disable-model-invocation`, if it is set, is the curator's doing.
    pub is_unlisted_for_room: bool,
    was_ever_unlisted: bool,
    latest: Timestamp,
    sightings: Vec<&'a Sighting>,
}

/// Where a skill's clock can start, apart from its creation and its uses.
pub struct Starts {
    pub first_seen: Timestamp,
    pub restored: Option<Timestamp>,
    /// What has to be recorded for a later run to find the same.
    pub new: Vec<Sighting>,
}

/// The past of every skill that has one, by canonical name.
pub fn of_all<'a>(
    history: &'a [Change],
    sightings: &'a [Sighting],
    now: Timestamp,
) -> FxHashMap<&'a str, Past<'a>> {
    let by_id: FxHashMap<&str, &Change> = history.iter().map(|it| (it.id(), it)).collect();
    let mut pasts: FxHashMap<&str, Past> = FxHashMap::default();
    for change in history {
        let undone = change.undoes.as_deref().and_then(|id| by_id.get(id).copied());
        pasts.entry(&change.skill).or_default().take_in(change, undone, now);
    }
    // Later ones are from a run with `--as-of`, and must not stop the clock until that date.
    for sighting in sightings.iter().filter(|it| it.timestamp <= now) {
        pasts.entry(&sighting.skill).or_default().sightings.push(sighting);
    }
    pasts
}

impl<'a> Past<'a> {
    /// `holds` tells whether the skill, which is not in the archive, still shows a demotion.
    pub fn starts(&self, skill: &str, now: Timestamp, holds: impl Fn(Action) -> bool) -> Starts {
        let mut new = Vec::new();
        let mut seen = |reversed: Option<&str>| {
            let known = self.sightings.iter().filter(|it| it.reversed.as_deref() == reversed);
            known.map(|it| it.timestamp).min().unwrap_or_else(|| {
                new.push(Sighting::new(skill, reversed, now));
                now
            })
        };
        let first_seen = seen(None);
        let reversed_now = self.demotions.iter().filter(|(action, _)| !holds(*action));
        let reversed_before = self.sightings.iter().filter_map(|it| it.reversed.as_deref());
        let reversed = reversed_now.map(|(_, id)| *id).chain(reversed_before);
        let restored = reversed.map(|id| seen(Some(id))).max().max(self.restored);
        Starts { first_seen, restored, new }
    }

    fn take_in(&mut self, change: &'a Change, undone: Option<&Change>, now: Timestamp) {
        // After a run with `--as-of`, a change can be dated before the one that it follows.
        let earlier = Some(self.latest).filter(|latest| *latest <= now);
        self.latest = change.timestamp.max(earlier.unwrap_or_default());
        match (action_of(change), undone) {
            (_, Some(undone)) if undone.command.starts_with(COMMAND) || is_arrival(undone) => {
                self.restore(match action_of(undone) {
                    Some(Action::Unlist) => false,
                    Some(Action::Relist) | None => self.was_ever_unlisted,
                    Some(_) => self.is_unlisted_for_room,
                });
            }
            (_, Some(_)) => {}
            (Some(action), None) => self.act(action, &change.id),
            (None, None) if change.command == ROLLBACK => self.restore(self.was_ever_unlisted),
            (None, None) if is_arrival(change) => self.restore(false),
            (None, None) => {}
        }
    }

    fn act(&mut self, action: Action, id: &'a str) {
        match action {
            Action::MarkStale | Action::Unlist | Action::Archive => {
                self.demotions.push((action, id));
            }
            Action::Activate => self.demotions.retain(|it| it.0 != Action::MarkStale),
            Action::Relist => self.demotions.retain(|it| it.0 != Action::Unlist),
        }
        if matches!(action, Action::Unlist | Action::Relist) {
            self.is_unlisted_for_room = action == Action::Unlist;
            self.was_ever_unlisted = true;
        }
    }

    fn restore(&mut self, is_unlisted_for_room: bool) {
        self.restored = Some(self.latest);
        self.demotions.clear();
        self.is_unlisted_for_room = is_unlisted_for_room;
    }
}

fn action_of(change: &Change) -> Option<Action> {
    let action = Action::ALL.into_iter().find(|it| it.summary() == change.summary);
    action.filter(|_| change.command.starts_with(COMMAND))
}

/// Whether a change restored the skill, or else saved or revived it, as other commands do.
fn is_arrival(change: &Change) -> bool {
    change.command == RESTORE || (!change.command.starts_with(COMMAND) && change.lessons.is_empty())
}
