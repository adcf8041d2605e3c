//! Estimates the list of skills that Claude Code sends with every request.
//!
//! Each skill is a line, `- name: description`, measured in terminal columns, so a Japanese
//! character counts twice. Over the cap every name stays, and descriptions are given room in the
//! order of recorded use.

use serde::Serialize;
use skilllog_core::fact::Scope;
use skilllog_core::skill::catalog::Skill;
use skilllog_core::timestamp::Timestamp;
use unicode_width::UnicodeWidthStr;

use crate::client::{Cap, Client};

/// How many of the client's own skills are listed, and their length.
const BUNDLED_SKILLS: usize = 13;
const BUNDLED_CHARACTERS: usize = 6_450;
/// The two bundled descriptions that give way to all others. The rest never do.
const YIELDING_DESCRIPTIONS: [usize; 2] = [61, 73];
/// The client cuts a first line that stands in for a description.
const MAX_FIRST_LINE_CHARS: usize = 100;
/// The weight of a skill's uses halves in this many days, down to the floor.
const HALF_LIFE_DAYS: f64 = 7.0;
const MIN_WEIGHT: f64 = 0.1;

/// What the listing costs, and who loses by it.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub cap: Cap,
    /// Its length if every description were kept.
    pub wanted: usize,
    /// Its length as it is sent.
    pub sent: usize,
    pub sources: Vec<Share>,
    /// The skills that are listed by name only, because the cap leaves no room for more.
    pub at_risk: Vec<AtRisk>,
    /// The line for Claude Code's settings.json that would keep every description.
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share {
    /// `bundled`, `personal`, `project`, `plugin` or `auto`.
    pub source: &'static str,
    pub skills: usize,
    pub characters: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AtRisk {
    pub skill: String,
    pub source: &'static str,
}

/// One line of the listing.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    skill: String,
    source: &'static str,
    /// The length of the line without a description.
    bare: usize,
    /// What the description adds.
    description: usize,
    rank: f64,
}

impl Listing {
    /// `entries` are in the catalog's order.
    pub(crate) fn estimate(mut entries: Vec<&Entry>, cap: &Cap) -> Self {
        let wanted = wanted(entries.iter().copied());
        let descriptions = entries.iter().map(|entry| entry.description);
        let mut sent = wanted - descriptions.chain(YIELDING_DESCRIPTIONS).sum::<usize>();
        let mut admit = |description: usize| {
            let fits = description == 0 || sent + description <= cap.characters;
            sent += if fits { description } else { 0 };
            fits
        };
        entries.sort_by(|a, b| b.rank.total_cmp(&a.rank).then_with(|| a.place().cmp(&b.place())));
        let at_risk: Vec<AtRisk> = entries
            .iter()
            .filter(|entry| !admit(entry.description))
            .map(|entry| AtRisk { skill: entry.skill.clone(), source: entry.source })
            .collect();
        for description in YIELDING_DESCRIPTIONS {
            admit(description);
        }
        let remedy = (!at_risk.is_empty()).then(|| cap.setting_for(wanted));
        Self { cap: cap.clone(), wanted, sent, sources: shares(&entries), at_risk, remedy }
    }
}

/// The length of a listing of `entries` and the bundled skills, with every description.
pub(crate) fn wanted<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> usize {
    BUNDLED_CHARACTERS + entries.into_iter().map(Entry::cost).sum::<usize>()
}

fn shares(entries: &[&Entry]) -> Vec<Share> {
    let bundled =
        Share { source: "bundled", skills: BUNDLED_SKILLS, characters: BUNDLED_CHARACTERS };
    let others = ["personal", "project", "plugin", "auto"].map(|source| {
        let costs = entries.iter().filter(|it| it.source == source).map(|it| it.cost());
        Share { source, skills: costs.clone().count(), characters: costs.sum() }
    });
    [bundled].into_iter().chain(others).filter(|share| share.skills > 0).collect()
}

impl Entry {
    /// The line of `skill`, whether or not `disable-model-invocation` hides it. `None` if
    /// something else keeps it out of the listing.
    pub fn of(skill: &Skill, client: &Client, now: Timestamp) -> Option<Self> {
        let keys = &skill.frontmatter;
        let is_plugin = matches!(skill.scope, Scope::Auto | Scope::Plugin);
        let is_described = keys.get("description").or(keys.get("when_to_use")).is_some();
        let choice = client.skill_override(&skill.name).filter(|_| !is_plugin);
        // A skill with `paths` joins the listing only once such a file is touched.
        if keys.keys().any(|key| key == "paths")
            || (is_plugin && !is_described)
            || matches!(choice, Some("off" | "user-invocable-only"))
        {
            return None;
        }
        let name = match keys.get("name").filter(|alias| *alias != skill.short_name()) {
            Some(alias) if is_plugin => {
                skill.name.width() - skill.short_name().width() + alias.width()
            }
            Some(alias) => skill.name.width() + " ()".len() + alias.width(),
            None => skill.name.width(),
        };
        let limit =
            if is_described { client.max_description_chars() } else { MAX_FIRST_LINE_CHARS };
        let end = skill.description.char_indices().nth(limit).map(|(at, _)| at);
        let description = &skill.description[..end.unwrap_or(skill.description.len())];
        let rank = client.usage(&skill.name).map_or(0.0, |usage| {
            let days = (now.millis() - usage.last.millis()).max(0) as f64 / 86_400_000.0;
            usage.count as f64 * 0.5_f64.powf(days / HALF_LIFE_DAYS).max(MIN_WEIGHT)
        });
        Some(Self {
            skill: skill.name.clone(),
            source: skill.scope.label(),
            bare: "- \n".len() + name,
            description: match choice {
                Some("name-only") => 0,
                _ => ": ".len() + description.width(),
            },
            rank,
        })
    }

    pub fn cost(&self) -> usize {
        self.bare + self.description
    }

    /// Where the client lists it, which breaks ties: plugins follow the user's own skills.
    fn place(&self) -> (u8, &str) {
        match self.source {
            "plugin" => (1, ""),
            "auto" => (2, &self.skill),
            _ => (0, ""),
        }
    }
}
