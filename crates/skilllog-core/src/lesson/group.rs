//! Sorts one skill's unspent evidence into groups that are about the same thing.

use rustc_hash::FxHashMap;

use super::demand::Demand;
use super::topic::{Topic, TopicIndex};
use super::{is_worded, wording};
use crate::fact::{Category, Decision, Evidence, Source};
use crate::skill::section::MAX_LESSON_CHARS;

/// An entry is compared with this many members of a group. Later ones join without widening it,
/// which keeps a group from drifting and the work linear.
const MAX_EXEMPLARS: usize = 8;

#[derive(Default)]
pub(super) struct Groups<'a> {
    /// For each decision, the entries that make its correction again.
    pub repeats: Vec<Vec<&'a Evidence>>,
    pub fresh: Vec<Vec<&'a Evidence>>,
    /// Entries such as "still broken", which name nothing that a skill could be told.
    pub vague: Vec<&'a Evidence>,
}

/// `evidence` is oldest first, and so is every group.
pub(super) fn group<'a>(evidence: &[&'a Evidence], decisions: &[&Decision]) -> Groups<'a> {
    let mut grouper = Grouper::default();
    let mut cited = FxHashMap::default();
    // For each decision, the instructions that it was about.
    let mut decided: Vec<Vec<&str>> = Vec::new();
    for decision in decisions {
        let group = grouper.open();
        grouper.describe(group, Topic::of_text(&decision.text));
        decided.push(wording::sentences(&decision.text).collect());
        cited.extend(decision.evidence.iter().map(|id| (id.as_str(), group)));
    }
    let mut unspent = Vec::new();
    for &entry in evidence {
        match [&entry.id].into_iter().chain(&entry.supersedes).find_map(|id| cited.get(id.as_str()))
        {
            Some(&group) if is_worded(entry) => {
                grouper.describe_by(group, entry);
                decided[group].extend(entry.instruction());
            }
            Some(_) => {}
            None => unspent.push(entry),
        }
    }
    // Manual entries go first, so that what the observer saw can join them.
    unspent.sort_by_key(|it| (!is_worded(it), it.source != Source::Manual));
    let mut vague = Vec::new();
    for entry in unspent {
        let topics = Topic::of(entry);
        let nearest = grouper.index.nearest(&topics, !is_worded(entry));
        let is_manual = entry.source == Source::Manual && is_worded(entry);
        let group = match nearest {
            Some(group) if !is_manual => group,
            Some(group) if decided.get(group).is_some_and(|it| !asks_anew(entry, it)) => group,
            _ if is_manual => grouper.for_manual(entry),
            _ if is_worded(entry) && topics.iter().any(Topic::is_specific) => grouper.open(),
            _ => {
                vague.push(entry);
                continue;
            }
        };
        grouper.members[group].push(entry);
        if is_worded(entry) {
            topics.into_iter().for_each(|topic| grouper.describe(group, topic));
        }
    }
    let mut repeats = grouper.members;
    repeats.iter_mut().for_each(|members| members.sort_by_key(|it| (it.timestamp, &it.id)));
    let fresh = repeats.split_off(decisions.len()).into_iter().flat_map(split_opposites).collect();
    Groups { fresh, repeats, vague }
}

/// Whether a manual entry wants something else than `decided`, if only "by size" for "by date".
fn asks_anew(entry: &Evidence, decided: &[&str]) -> bool {
    let Some(new) = entry.instruction().map(Demand::of) else { return false };
    let mut decided = decided.iter().take(MAX_EXEMPLARS).map(|it| Demand::of(it));
    decided.len() > 0 && !decided.any(|old| new.is_within(&old) || old.is_within(&new))
}

/// "Add a summary" and "don't add a summary" share their words, but do not confirm each other.
/// A large group has its votes either way, and is left whole.
fn split_opposites(members: Vec<&Evidence>) -> Vec<Vec<&Evidence>> {
    if !(2..=MAX_EXEMPLARS).contains(&members.len()) {
        return vec![members];
    }
    let demand = |entry: &Evidence| match entry.instruction() {
        Some(words) => Some(Demand::of(words)),
        None if is_worded(entry) => Some(Demand::of(&wording::instructions_in(&entry.issue)?)),
        None => None,
    };
    let demands: Vec<Option<Demand>> = members.iter().map(|it| demand(it)).collect();
    let Some(first) = demands.iter().flatten().next() else { return vec![members] };
    let mut sides = vec![Vec::new(), Vec::new()];
    for (entry, demand) in members.into_iter().zip(&demands) {
        sides[usize::from(demand.as_ref().is_some_and(|it| it.opposes(first)))].push(entry);
    }
    sides.retain(|side| !side.is_empty());
    sides
}

#[derive(Default)]
struct Grouper<'a> {
    members: Vec<Vec<&'a Evidence>>,
    exemplars: Vec<usize>,
    index: TopicIndex,
    /// The group that takes a category's manual entries, and the length of its line so far.
    by_category: FxHashMap<Category, (usize, usize)>,
    by_sentence: FxHashMap<(Category, String), usize>,
}

impl Grouper<'_> {
    fn open(&mut self) -> usize {
        self.members.push(Vec::new());
        self.exemplars.push(0);
        self.members.len() - 1
    }

    /// Each manual entry gets its sentence in the line, so a full line starts another group.
    fn for_manual(&mut self, entry: &Evidence) -> usize {
        let key = (entry.category, wording::manual_sentence(entry));
        if let Some(&group) = self.by_sentence.get(&key) {
            return group;
        }
        let added = key.1.chars().count();
        let (group, length) = match self.by_category.get(&entry.category) {
            Some(&(group, length)) if length + added < MAX_LESSON_CHARS => (group, length + 1),
            _ => (self.open(), 0),
        };
        self.by_category.insert(entry.category, (group, length + added));
        self.by_sentence.insert(key, group);
        group
    }

    fn describe_by(&mut self, group: usize, entry: &Evidence) {
        Topic::of(entry).into_iter().for_each(|topic| self.describe(group, topic));
    }

    fn describe(&mut self, group: usize, topic: Topic) {
        if self.exemplars[group] < MAX_EXEMPLARS && self.index.insert(topic, group) {
            self.exemplars[group] += 1;
        }
    }
}
