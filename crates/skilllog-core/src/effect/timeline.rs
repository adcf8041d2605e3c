//! Lays each lesson's evidence along the runs of its skill, and counts both sides of the lesson.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Counts, RECENT_RUNS, Rate};
use crate::fact::{Decision, Delivery, Evidence, Run};
use crate::lesson::{Accepted, vote_of};

pub(super) fn count(
    accepted: &[Accepted],
    runs: &[Run],
    evidence: &[Evidence],
) -> Vec<Option<Counts>> {
    // The lessons of a skill that are delivered alike share one timeline.
    let mut skills = FxHashMap::<_, Vec<Timeline>>::default();
    for Accepted { decision, .. } in accepted {
        let timelines = skills.entry((&decision.skill, &decision.scope)).or_default();
        if !timelines.iter().any(|it| *it.delivery == decision.delivery) {
            timelines.push(Timeline::new(&decision.delivery));
        }
    }
    for run in runs {
        for timeline in skills.get_mut(&(&run.skill, &run.scope)).into_iter().flatten() {
            if reaches(timeline.delivery, &run.project) {
                timeline.runs.push(run);
            }
        }
    }
    skills.values_mut().flatten().for_each(Timeline::sort);

    let mut cited: FxHashMap<&String, Vec<&Evidence>> =
        accepted.iter().flat_map(|it| &it.decision.evidence).map(|id| (id, Vec::new())).collect();
    for entry in evidence {
        for id in [&entry.id].into_iter().chain(&entry.supersedes) {
            cited.entry(id).and_modify(|entries| entries.push(entry));
        }
    }
    let count = |Accepted { decision, repeats }: &Accepted| {
        let timelines = &skills[&(&decision.skill, &decision.scope)];
        let timeline = timelines.iter().find(|it| *it.delivery == decision.delivery)?;
        let entries = decision.evidence.iter().flat_map(|id| &cited[id]).chain(repeats).copied();
        let entries = entries.filter(|it| {
            (&it.skill, &it.scope) == (&decision.skill, &decision.scope)
                && reaches(&decision.delivery, &it.project)
        });
        (!decision.timestamp.is_unknown()).then(|| timeline.count(decision, entries.collect()))
    };
    accepted.iter().map(count).collect()
}

fn reaches(delivery: &Delivery, project: &std::path::Path) -> bool {
    match delivery {
        Delivery::Projects(projects) => projects.iter().any(|it| it == project),
        Delivery::File | Delivery::Everywhere => true,
    }
}

/// The runs that a lesson reaches, or would have reached, oldest first.
struct Timeline<'a> {
    delivery: &'a Delivery,
    runs: Vec<&'a Run>,
    places: FxHashMap<&'a str, usize>,
}

impl<'a> Timeline<'a> {
    fn new(delivery: &'a Delivery) -> Self {
        Self { delivery, runs: Vec::new(), places: FxHashMap::default() }
    }

    fn sort(&mut self) {
        self.runs.sort_unstable_by_key(|it| (it.timestamp, &it.id));
        self.places = self.runs.iter().enumerate().map(|(place, it)| (&*it.id, place)).collect();
    }

    fn count(&self, decision: &Decision, entries: Vec<&Evidence>) -> Counts {
        let added = self.runs.partition_point(|it| it.timestamp <= decision.timestamp);
        let mut corrected = BTreeSet::new();
        // A repeat in a run that we did not see, such as a teammate's, still breaks the lesson.
        let mut unseen = FxHashSet::default();
        for &entry in &entries {
            match self.place_of(entry) {
                Some(place) => _ = corrected.insert(place),
                None if entry.timestamp > decision.timestamp => _ = unseen.insert(vote_of(entry)),
                None => {}
            }
        }
        let rate = |start: usize, end: usize| Rate {
            corrected: corrected.range(start..end).count(),
            runs: end - start,
        };
        let end = self.runs.len();
        let start = corrected.first().map_or(added, |&first| self.end_of_session(first));
        let seen = rate(added, end);
        Counts {
            before: rate(start.min(added), added),
            after: Rate {
                corrected: seen.corrected + unseen.len(),
                runs: seen.runs + unseen.len(),
            },
            recent: rate(end.saturating_sub(RECENT_RUNS).max(added), end).corrected,
        }
    }

    /// An entry that names no run is about the latest one, if that was less than a day before.
    fn place_of(&self, entry: &Evidence) -> Option<usize> {
        if !entry.run_id.is_empty() {
            return self.places.get(&*entry.run_id).copied();
        }
        let place =
            self.runs.partition_point(|it| it.timestamp <= entry.timestamp).checked_sub(1)?;
        (entry.timestamp.days_since(self.runs[place].timestamp) == 0).then_some(place)
    }

    /// The place after the run at `place` and the further tries of its session, which would fail
    /// alike and make a rare fault look common.
    fn end_of_session(&self, place: usize) -> usize {
        let session = &self.runs[place].session_id;
        let later = self.runs[place + 1..].iter();
        place + 1 + later.take_while(|it| !session.is_empty() && it.session_id == *session).count()
    }
}
