//! Sorts one skill's unspent evidence into groups that are about the same thing.

use rustc_hash::FxHashMap;

use super::is_worded;
use super::topic::{Topic, TopicIndex};
use crate::fact::{Category, Decision, Evidence, Source};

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
    for decision in decisions {
        let group = grouper.open();
        grouper.describe(group, Topic::of_text(&decision.text));
        cited.extend(decision.evidence.iter().map(|id| (id.as_str(), group)));
    }
    let mut unspent = Vec::new();
    for &entry in evidence {
        match [&entry.id].into_iter().chain(&entry.supersedes).find_map(|id| cited.get(id.as_str()))
        {
            Some(&group) if is_worded(entry) => grouper.describe_by(group, entry),
            Some(_) => {}
            None => unspent.push(entry),
        }
    }
    // Manual entries go first, so that what the observer saw can join them.
    unspent.sort_by_key(|it| (!is_worded(it), it.source != Source::Manual));
    let mut vague = Vec::new();
    let mut by_category = FxHashMap::<Category, usize>::default();
    for entry in unspent {
        let topics = Topic::of(entry);
        let nearest = grouper.index.nearest(&topics, !is_worded(entry));
        let is_manual = entry.source == Source::Manual && is_worded(entry);
        let group = match nearest {
            Some(group) if !is_manual || group < decisions.len() => group,
            _ if is_manual => *by_category.entry(entry.category).or_insert_with(|| grouper.open()),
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
    Groups { fresh: repeats.split_off(decisions.len()), repeats, vague }
}

#[derive(Default)]
struct Grouper<'a> {
    members: Vec<Vec<&'a Evidence>>,
    exemplars: Vec<usize>,
    index: TopicIndex,
}

impl Grouper<'_> {
    fn open(&mut self) -> usize {
        self.members.push(Vec::new());
        self.exemplars.push(0);
        self.members.len() - 1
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
