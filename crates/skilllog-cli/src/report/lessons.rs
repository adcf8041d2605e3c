//! The lessons in force with their effects, and the proposals that wait.

use std::cmp::Reverse;

use serde::Serialize;
use skilllog_core::effect::{Effect, Outcome};
use skilllog_core::lesson::Accepted;
use skilllog_core::proposal::Proposal;
use skilllog_core::timestamp::Timestamp;

use super::Listed;
use super::text::{Scribe, SkillName, Text};

/// Further lessons and proposals are only counted.
const MAX_LESSONS: usize = 100;
const MAX_PROPOSALS: usize = 30;
/// The rest are folded away.
pub const OPEN_LESSONS: usize = 6;

#[derive(Serialize)]
pub struct Lessons {
    pub working: usize,
    pub not_working: usize,
    pub too_few_runs: usize,
    /// Where some must be folded away or left off, those that are not working stay.
    #[serde(flatten)]
    pub listed: Listed<Lesson>,
    /// When each of them all was accepted, in the order of their numbers.
    #[serde(skip)]
    pub moments: Vec<Timestamp>,
}

#[derive(Serialize)]
pub struct Lesson {
    /// From 1, in the order of acceptance.
    pub number: usize,
    pub id: Text,
    #[serde(flatten)]
    pub name: SkillName,
    pub text: Text,
    pub accepted: Option<String>,
    pub effect: Effect,
}

#[derive(Serialize)]
pub struct Waiting {
    pub id: Text,
    #[serde(flatten)]
    pub name: SkillName,
    pub text: Text,
    pub votes: usize,
}

pub fn in_force(accepted: &[Accepted], effects: Vec<Effect>, scribe: &Scribe) -> Lessons {
    let count = |outcome| effects.iter().filter(|it| it.outcome == outcome).count();
    let [working, not_working, too_few_runs] =
        [Outcome::Working, Outcome::NotWorking, Outcome::TooFewRuns].map(count);
    let mut lessons: Vec<_> = accepted.iter().map(|it| it.decision).zip(effects).collect();
    lessons.sort_by_key(|(decision, _)| decision.timestamp);
    let moments = lessons.iter().map(|(decision, _)| decision.timestamp).collect();
    let mut numbered: Vec<_> = (1..).zip(lessons).collect();
    numbered.sort_by_key(|(number, (_, effect))| (effect.outcome, Reverse(*number)));
    let lessons = numbered.into_iter().map(|(number, (decision, effect))| Lesson {
        number,
        id: scribe.name(&decision.lesson),
        name: scribe.skill(&decision.skill, &decision.scope),
        text: scribe.line(&decision.text),
        accepted: scribe.date(decision.timestamp),
        effect,
    });
    let mut listed = Listed::first(MAX_LESSONS, lessons);
    listed.items[..OPEN_LESSONS.min(listed.total)].sort_by_key(|it| it.number);
    Lessons { working, not_working, too_few_runs, listed, moments }
}

pub fn waiting(proposals: &[Proposal], scribe: &Scribe) -> Listed<Waiting> {
    let mut strongest: Vec<&Proposal> = proposals.iter().filter(|it| it.is_waiting()).collect();
    strongest.sort_by_key(|it| Reverse(it.lesson.votes));
    let waiting = strongest.into_iter().map(|Proposal { lesson, text, .. }| Waiting {
        id: scribe.name(&lesson.id),
        name: scribe.skill(lesson.skill, lesson.scope),
        text: scribe.line(text),
        votes: lesson.votes,
    });
    Listed::first(MAX_PROPOSALS, waiting)
}

impl Lesson {
    /// The class that colours its outcome.
    pub fn tone(&self) -> &'static str {
        match self.effect.outcome {
            Outcome::Working => "good",
            Outcome::NotWorking => "bad",
            Outcome::TooFewRuns => "neutral",
        }
    }
}
