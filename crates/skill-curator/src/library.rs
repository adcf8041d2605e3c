//! Reads everything that the curator decides on, and answers what others want to show of it.

use std::collections::BTreeMap;
use std::iter;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;
use skilllog_core::auto::{self, Archive, AutoSkill, INDEX_SKILL, UNLISTED_KEY};
use skilllog_core::change;
use skilllog_core::fact::Scope;
use skilllog_core::layout::Layout;
use skilllog_core::settings;
use skilllog_core::skill::{catalog, frontmatter};
use skilllog_core::text::one_line;
use skilllog_host::Host;

use crate::client::{Cap, Client};
use crate::clock::{Clock, Moment};
use crate::index;
use crate::listing::{self, Entry, Listing};
use crate::past::{self, Past, Sighting};
use crate::plan::Action;
use crate::skill::{PINNED_KEY, Skill, Standing, State};
use crate::usage::Record;

/// However little the other skills leave of the cap, auto skills get this much by default.
const MIN_BUDGET: usize = 1_000;

pub struct Library {
    /// Those in the auto folder by name, then those in the archive, the latest copy first.
    pub skills: Vec<Skill>,
    /// What could not be read and was left out.
    pub warnings: Vec<String>,
    pub(crate) layout: Layout,
    pub(crate) moment: Moment,
    pub(crate) settings: settings::Curator,
    pub(crate) record: Record,
    pub(crate) archive: Archive,
    /// Every skill that is not the curator's to change, with its line if it is listed.
    pub(crate) others: Vec<(catalog::Skill, Option<Entry>)>,
    /// The index skill's line.
    pub(crate) index: Entry,
    pub(crate) new_sightings: Vec<Sighting>,
    cap: Cap,
}

/// One point of the generation curve.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Day {
    /// As `YYYY-MM-DD`.
    pub date: String,
    /// How many auto skills have this `created` date, archived ones included.
    pub skills: usize,
}

/// What auto skills may take of the listing, and what they do take, the index skill included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Budget {
    pub allowed: usize,
    pub used: usize,
}

impl Library {
    /// Takes no lock and writes nothing.
    pub fn read(host: &Host, moment: Moment) -> Result<Self> {
        let (layout, store) = (&host.layout, host.store()?);
        let settings = host.settings()?.curator;
        let (client, record) = (Client::read(layout), Record::read(&store)?);
        let (history, sightings) = (change::history(&store)?, store.read()?);
        let mut pasts = past::of_all(&history, &sightings, moment.now);
        let clock = Clock::new(moment, record.signs_of_work().chain(client.last_uses()));
        let mut reader =
            Reader { layout, moment, client: &client, record: &record, clock, new: Vec::new() };

        let (mut skills, mut others) = (Vec::new(), reader.costliest_others(&host.cwd));
        let mut warnings = client.warnings.clone();
        for source in auto::list(layout)? {
            if source.is_ours {
                let past = pasts.remove(source.canonical_name().as_str()).unwrap_or_default();
                skills.push(reader.skill(source, &past));
            } else if !source.is_archived && !index::is_index(&source) {
                warnings.extend(unreadable_frontmatter(&source, layout));
                others.push(reader.with_entry(source.described()));
            }
        }
        let index = Entry::of(&index::described(layout), &client, moment.now);
        Ok(Self {
            skills,
            layout: layout.clone(),
            moment,
            settings,
            archive: Archive::read(layout),
            others,
            index: index.expect("the index skill has a description"),
            new_sightings: reader.new,
            cap: client.cap(record.usual_model()),
            warnings,
            record,
        })
    }

    /// How many skills were created on each date that has any, oldest first.
    pub fn curve(&self) -> Vec<Day> {
        let mut names = FxHashSet::default();
        let mut days = BTreeMap::new();
        let skills = self.skills.iter().filter(|skill| names.insert(&skill.name));
        for created in skills.filter_map(|skill| skill.created) {
            *days.entry(created.date(self.moment.offset)).or_default() += 1;
        }
        days.into_iter().map(|(date, skills)| Day { date: date.to_string(), skills }).collect()
    }

    /// The listing in the recent project whose own skills cost most.
    pub fn listing(&self) -> Listing {
        Listing::estimate(self.other_entries().chain(self.own_entries()).collect(), &self.cap)
    }

    pub fn budget(&self) -> Budget {
        let left = self.cap.characters.saturating_sub(listing::wanted(self.other_entries()));
        let allowed = self.settings.budget.unwrap_or(left.max(MIN_BUDGET));
        Budget { allowed, used: self.own_entries().map(Entry::cost).sum() }
    }

    /// The skills in the auto folder that fail the ownership test.
    pub(crate) fn left_alone(&self) -> Vec<String> {
        let skills = self.others.iter().filter(|(skill, _)| skill.scope == Scope::Auto);
        skills.map(|(skill, _)| skill.name.clone()).collect()
    }

    /// The skills that the index skill names.
    pub(crate) fn unlisted(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|it| !it.is_archived() && it.standing.is_unlisted_for_room)
    }

    /// Whether a person's own skill has the name that the index skill needs.
    pub(crate) fn index_name_is_taken(&self) -> bool {
        let name = format!("{}{INDEX_SKILL}", catalog::AUTO_PREFIX);
        self.others.iter().any(|(other, _)| other.name == name)
            || self.skills.iter().any(|skill| skill.name == name && !skill.is_archived())
    }

    fn other_entries(&self) -> impl Iterator<Item = &Entry> {
        self.others.iter().filter_map(|(_, entry)| entry.as_ref())
    }

    fn own_entries(&self) -> impl Iterator<Item = &Entry> {
        let listed = self.skills.iter().filter(|skill| skill.is_listed());
        let index = self.unlisted().next().map(|_| &self.index);
        listed.filter_map(|skill| skill.standing.entry.as_ref()).chain(index)
    }
}

struct Reader<'a> {
    layout: &'a Layout,
    moment: Moment,
    client: &'a Client,
    record: &'a Record,
    clock: Clock,
    new: Vec<Sighting>,
}

impl Reader<'_> {
    /// A scheduled job is in no project, so it leaves room for the one that needs most.
    fn costliest_others(&self, cwd: &Path) -> Vec<(catalog::Skill, Option<Entry>)> {
        let projects = self.record.recent_projects().into_iter().filter(|it| *it != cwd);
        let catalogs = iter::once(cwd).chain(projects).map(|project| {
            let skills = catalog::besides_auto(self.layout, Some(project));
            skills.into_iter().map(|skill| self.with_entry(skill)).collect::<Vec<_>>()
        });
        let cost = |skills: &Vec<(_, Option<Entry>)>| {
            listing::wanted(skills.iter().filter_map(|(_, entry)| entry.as_ref()))
        };
        catalogs.max_by_key(cost).unwrap_or_default()
    }

    fn with_entry(&self, skill: catalog::Skill) -> (catalog::Skill, Option<Entry>) {
        let entry = Entry::of(&skill, self.client, self.moment.now).filter(|_| skill.is_listed());
        (skill, entry)
    }

    fn skill(&mut self, source: AutoSkill, past: &Past) -> Skill {
        let (keys, now) = (&source.frontmatter, self.moment.now);
        let described = source.described();
        let is_typed_only = keys.is_true(UNLISTED_KEY);
        let state = match (source.is_archived, source.is_stale()) {
            (true, _) => State::Archived,
            (false, true) => State::Stale,
            (false, false) => State::Active,
        };
        let starts = past.starts(&described.name, now, |demotion| match demotion {
            _ if source.is_archived => true,
            Action::MarkStale => state == State::Stale,
            Action::Unlist => is_typed_only,
            _ => false,
        });
        if !source.is_archived {
            self.new.extend(starts.new);
        }
        let created = keys.get("created").and_then(|text| self.moment.parse(text));
        let usage = self.record.usage(&source, self.client, self.layout);
        let last_used = usage.map(|usage| usage.last).filter(|last| !last.is_unknown());
        // A date of creation that is yet to come is a slip, and must not stop the clock.
        let made = created.filter(|created| *created <= now).unwrap_or(starts.first_seen);
        let last_wanted = last_used.max(starts.restored);
        let clock_start = made.max(starts.first_seen).max(last_wanted.unwrap_or_default());
        let fresh_use = last_used.filter(|_| last_used > starts.restored);
        let standing = Standing {
            arrived: made.max(starts.restored.unwrap_or_default()),
            last_wanted,
            days_since_use: fresh_use.map(|used| self.clock.days_since(used)),
            is_unlisted_for_room: is_typed_only && past.is_unlisted_for_room,
            is_read_only: source.file.metadata().is_ok_and(|it| it.permissions().readonly()),
            entry: Entry::of(&described, self.client, now),
        };
        Skill {
            name: described.name,
            description: described.description,
            state,
            is_pinned: keys.is_true(PINNED_KEY),
            is_typed_only,
            created,
            uses: usage.map_or(0, |usage| usage.count),
            last_used,
            idle_days: self.clock.days_since(clock_start),
            standing,
            source,
        }
    }
}

/// Why no key of `skill` can be read, since one of them may well be `author: auto`.
fn unreadable_frontmatter(skill: &AutoSkill, layout: &Layout) -> Option<String> {
    let has_keys = skill.frontmatter.keys().next().is_some();
    let fault = frontmatter::faults(&skill.bytes).pop().filter(|_| !has_keys)?;
    Some(format!("{}: {fault}; {}", one_line(&layout.abbreviate(&skill.file)), fault.fix()))
}
