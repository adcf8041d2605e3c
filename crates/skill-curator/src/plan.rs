//! Decides what the weekly pass does to each skill. Nothing here touches the disk.

use std::cmp::Reverse;

use serde::Serialize;
use skilllog_core::change::Plan;
use skilllog_core::settings;
use skilllog_host::count;

use crate::library::Library;
use crate::listing::Entry;
use crate::skill::{Skill, State};

/// A skill stays listed for this many days after it is made or brought back, whatever the budget.
const GRACE_DAYS: i64 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Archive,
    MarkStale,
    Activate,
    Unlist,
    Relist,
}

impl Action {
    pub const ALL: [Self; 5] =
        [Self::Archive, Self::MarkStale, Self::Activate, Self::Unlist, Self::Relist];

    /// What the recorded change says. Later runs recognize it by this, so it must not change.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Archive => "archive",
            Self::MarkStale => "mark stale",
            Self::Activate => "mark active",
            Self::Unlist => "make typed-only",
            Self::Relist => "list again",
        }
    }

    pub fn done(self) -> &'static str {
        match self {
            Self::Archive => "archived",
            Self::MarkStale => "marked stale",
            Self::Activate => "marked active",
            Self::Unlist => "made typed-only",
            Self::Relist => "listed again",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub skill: String,
    pub action: Action,
    pub reason: String,
}

/// Steps with their changes. No two are about the same skill.
pub(crate) type Round = Vec<(Step, Plan)>;

/// The changes of state, then those to the listing, which build on them. `library` is left as it
/// will be after both.
pub(crate) fn plan(library: &mut Library) -> [Round; 2] {
    let ageing = library.skills.iter().enumerate().filter_map(|(at, skill)| {
        age(skill, &library.settings).map(|(action, reason)| (at, action, reason))
    });
    let ageing = ageing.collect();
    let first = take(library, ageing);
    let fitting = fit(library);
    [first, take(library, fitting)]
}

/// A skill's position in the library, what to do with it, and why.
type Choice = (usize, Action, String);

fn take(library: &mut Library, mut choices: Vec<Choice>) -> Round {
    choices.sort_by_key(|(at, ..)| *at);
    let round = choices.into_iter().map(|(at, action, reason)| {
        let skill = &mut library.skills[at];
        let step = Step { skill: skill.name.clone(), action, reason };
        (step, skill.take(action, &mut library.archive))
    });
    round.collect()
}

fn age(skill: &Skill, settings: &settings::Curator) -> Option<(Action, String)> {
    let has_idled = |days: usize| !skill.is_pinned && skill.idle_days >= days;
    let idle = || format!("not used for {}", count(skill.idle_days, "working day"));
    let is_in_use = skill.standing.days_since_use.is_some_and(|it| it < settings.stale_days.get());
    match skill.state {
        State::Archived => None,
        _ if has_idled(settings.archive_days.get()) => Some((Action::Archive, idle())),
        _ if skill.standing.is_read_only => None,
        State::Active if has_idled(settings.stale_days.get()) => Some((Action::MarkStale, idle())),
        State::Stale if is_in_use => Some((Action::Activate, "used again".to_owned())),
        State::Active | State::Stale => None,
    }
}

/// Lists the most wanted skills that fit the budget, and no others.
fn fit(library: &Library) -> Vec<Choice> {
    let cost = |skill: &Skill| skill.standing.entry.as_ref().map_or(0, Entry::cost);
    // A young skill is typed-only only if an undo or a rollback made it so, on purpose.
    let stays_as_it_is = |skill: &Skill| {
        let is_young = library.moment.now.days_since(skill.standing.arrived) < GRACE_DAYS;
        skill.standing.is_read_only || (is_young && !skill.is_pinned)
    };
    let is_exempt = |skill: &Skill| skill.is_pinned || stays_as_it_is(skill);
    let mut ranked: Vec<(usize, &Skill)> = library.skills.iter().enumerate().collect();
    ranked.retain(|(_, skill)| {
        let can_return = skill.standing.is_unlisted_for_room && !stays_as_it_is(skill);
        !skill.is_archived() && cost(skill) > 0 && (skill.is_listed() || can_return)
    });
    ranked.sort_by_key(|(_, skill)| {
        let wanted = (skill.standing.last_wanted, skill.standing.arrived);
        Reverse((is_exempt(skill), skill.state == State::Active, wanted))
    });

    let allowed = library.budget().allowed;
    let all_fit = ranked.iter().map(|(_, skill)| cost(skill)).sum::<usize>() <= allowed;
    let needs_index = !all_fit || library.unlisted().any(stays_as_it_is);
    let mut used = if needs_index { library.index.cost() } else { 0 };
    let choices = ranked.into_iter().filter_map(|(at, skill)| {
        used += cost(skill);
        match (skill.is_listed(), used <= allowed || is_exempt(skill)) {
            (true, false) => Some((at, Action::Unlist, unlisting_reason(skill, library))),
            (false, true) if skill.is_pinned => Some((at, Action::Relist, "pinned".to_owned())),
            (false, true) => Some((at, Action::Relist, "fits the budget".to_owned())),
            _ => None,
        }
    });
    choices.collect()
}

fn unlisting_reason(skill: &Skill, library: &Library) -> String {
    match skill.last_used {
        Some(used) => format!("over budget; last used {}", used.date(library.moment.offset)),
        None => "over budget; never used".to_owned(),
    }
}
