//! Lays each lesson's evidence along the runs of its skill, and counts both sides of the lesson.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Counts, Effect, Mark, RECENT_RUNS, Rate};
use crate::fact::{Decision, Delivery, Evidence, Run};
use crate::lesson::{Accepted, vote_of};

/// How many runs a trail shows before its lesson, and since.
const TRAIL_BEFORE: usize = 10;
const TRAIL_AFTER: usize = 22;

pub(super) fn measure(accepted: &[Accepted], runs: &[Run], evidence: &[Evidence]) -> Vec<Effect> {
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
    let measure = |Accepted { decision, repeats }: &Accepted| {
        let timelines = &skills[&(&decision.skill, &decision.scope)];
        let timeline = timelines.iter().find(|it| *it.delivery == decision.delivery)?;
        let entries = decision.evidence.iter().flat_map(|id| &cited[id]).chain(repeats).copied();
        let entries = entries.filter(|it| {
            (&it.skill, &it.scope) == (&decision.skill, &decision.scope)
                && reaches(&decision.delivery, &it.project)
        });
        (!decision.timestamp.is_unknown()).then(|| timeline.effect(decision, entries.collect()))
    };
    accepted.iter().map(measure).map(Option::unwrap_or_default).collect()
}

fn reaches(delivery: &Delivery, project: &Path) -> bool {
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

    fn effect(&self, decision: &Decision, entries: Vec<&Evidence>) -> Effect {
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
        let first = corrected.first().copied().filter(|&it| it < added);
        let start = first.map_or(added, |it| self.end_of_session(it).min(added));
        let seen = rate(added, end);
        let counts = Counts {
            before: rate(start, added),
            after: Rate {
                corrected: seen.corrected + unseen.len(),
                runs: seen.runs + unseen.len(),
            },
            recent: rate(end.saturating_sub(RECENT_RUNS).max(added), end).corrected,
        };
        let mark = |place: usize| match corrected.contains(&place) {
            _ if place < start => Mark::LeftOut,
            true => Mark::Corrected,
            false => Mark::Clean,
        };
        let latest = |from: usize, to: usize, most: usize| {
            let gap = (to - from > most).then_some(Mark::Gap);
            gap.into_iter().chain((to.saturating_sub(most).max(from)..to).map(mark))
        };
        let before = latest(first.unwrap_or(added), added, TRAIL_BEFORE);
        let trail = before.chain([Mark::Added]).chain(latest(added, end, TRAIL_AFTER)).collect();
        Effect { outcome: counts.outcome(), counts: Some(counts), trail }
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
