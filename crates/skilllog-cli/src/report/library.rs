//! The auto skills' generation curve and lifecycle, and what the skill listing costs.

use std::cmp::Reverse;

use serde::Serialize;
use skill_curator::{Budget, Day, Library, Share, State};
use skilllog_core::settings;
use skilllog_core::timestamp::Timestamp;

use super::Listed;
use super::calendar::Calendar;
use super::chart::Chart;
use super::text::{Scribe, Text};

/// Further skills are only counted.
const MAX_AUTO_SKILLS: usize = 200;
const MAX_AT_RISK: usize = 24;

#[derive(Serialize)]
pub struct AutoSkills {
    pub curve: Vec<Day>,
    pub active: usize,
    pub stale: usize,
    pub archived: usize,
    pub stale_days: usize,
    pub archive_days: usize,
    /// Active ones first, and the most used of each state.
    #[serde(flatten)]
    pub listed: Listed<AutoSkill>,
    #[serde(skip)]
    pub calendar: Option<Calendar>,
}

#[derive(Serialize)]
pub struct AutoSkill {
    pub skill: Text,
    pub description: Text,
    pub state: State,
    pub is_pinned: bool,
    pub is_typed_only: bool,
    pub uses: usize,
    pub idle_days: usize,
}

/// Lengths are in characters.
#[derive(Serialize)]
pub struct Listing {
    pub cap: usize,
    pub model: Option<Text>,
    pub wanted: usize,
    pub sources: Vec<Share>,
    pub auto_budget: Budget,
    pub at_risk: Listed<Text>,
    pub remedy: Option<Text>,
}

pub fn auto_skills(library: &Library, settings: &settings::Curator, scribe: &Scribe) -> AutoSkills {
    let count = |state| library.skills.iter().filter(|it| it.state == state).count();
    let mut skills: Vec<_> = library.skills.iter().collect();
    skills.sort_by_key(|it| (it.state as u8, Reverse(it.uses), it.idle_days));
    let skills = skills.into_iter().map(|skill| AutoSkill {
        skill: scribe.name(&skill.name),
        description: scribe.line(&skill.description),
        state: skill.state,
        is_pinned: skill.is_pinned,
        is_typed_only: skill.is_typed_only,
        uses: skill.uses,
        idle_days: skill.idle_days,
    });
    let curve = library.curve();
    // The curve's dates are local already. It goes on to today, since a flat end is news too.
    let moments = creations(&curve)
        .chain(curve.first().and(scribe.date(scribe.now)).and_then(|it| it.parse().ok()));
    AutoSkills {
        calendar: Calendar::spanning(moments, scribe.now, time::UtcOffset::UTC),
        curve,
        active: count(State::Active),
        stale: count(State::Stale),
        archived: count(State::Archived),
        stale_days: settings.stale_days.get(),
        archive_days: settings.archive_days.get(),
        listed: Listed::first(MAX_AUTO_SKILLS, skills),
    }
}

pub fn listing(library: &Library, scribe: &Scribe) -> Listing {
    let listing = library.listing();
    Listing {
        cap: listing.cap.characters,
        model: listing.cap.model.map(|it| scribe.name(&it)),
        wanted: listing.wanted,
        sources: listing.sources,
        auto_budget: library.budget(),
        at_risk: Listed::first(
            MAX_AT_RISK,
            listing.at_risk.iter().map(|it| scribe.name(&it.skill)),
        ),
        remedy: listing.remedy.map(|it| scribe.line(&it)),
    }
}

impl AutoSkills {
    pub fn chart(&self, calendar: &Calendar) -> Chart {
        Chart::new(calendar, &[("new skill", &calendar.tally(creations(&self.curve)))], 3)
    }
}

impl Listing {
    /// The length that the whole width of the bar stands for.
    pub fn scale(&self) -> usize {
        self.cap.max(self.wanted)
    }

    /// Each source, with the length of those before it.
    pub fn stacked(&self) -> impl Iterator<Item = (usize, &Share)> {
        self.sources.iter().scan(0, |end, share| {
            *end += share.characters;
            Some((*end - share.characters, share))
        })
    }
}

/// The start of its day, in UTC, for each skill of the curve.
fn creations(curve: &[Day]) -> impl Iterator<Item = Timestamp> {
    curve
        .iter()
        .flat_map(|day| std::iter::repeat_n(day.date.parse().unwrap_or_default(), day.skills))
}
