use super::*;
use crate::fact::{Category, Decision, Delivery, Evidence, Run, Scope, Source, Verdict};
use crate::timestamp::Timestamp;
use crate::{lesson, settings};

/// A skill's history, a run a day: `.` is clean, `x` corrected, `|` the day of the decision.
struct History {
    runs: Vec<Run>,
    evidence: Vec<Evidence>,
    decision: Decision,
}

impl History {
    fn new(days: &str) -> Self {
        let day = |number: usize| Timestamp::from_millis(1).plus_days(number as i64);
        let (mut runs, mut evidence) = (Vec::new(), Vec::new());
        for (number, mark) in days.chars().enumerate().filter(|(_, mark)| *mark != '|') {
            let (id, timestamp, skill) = (number.to_string(), day(number), "deploy".to_owned());
            if mark == 'x' {
                evidence.push(Evidence {
                    id: format!("entry {id}"),
                    timestamp,
                    skill: skill.clone(),
                    issue: "Run the migrations first.".into(),
                    source: Source::AutoObserver,
                    run_id: id.clone(),
                    ..Evidence::default()
                });
            }
            runs.push(Run { session_id: id.clone(), id, timestamp, skill, ..Run::default() });
        }
        let timestamp = day(days.find('|').unwrap());
        let cited = evidence.iter().filter(|it| it.timestamp < timestamp);
        let decision = Decision {
            id: "decision".into(),
            timestamp,
            lesson: "lesson".into(),
            skill: "deploy".into(),
            scope: Scope::default(),
            verdict: Verdict::Accepted,
            category: Category::MissingStep,
            text: "Run the migrations first.".into(),
            evidence: cited.map(|it| it.id.clone()).collect(),
            delivery: Delivery::File,
        };
        Self { runs, evidence, decision }
    }

    fn effect(&self) -> Effect {
        let decisions = std::slice::from_ref(&self.decision);
        let analysis = lesson::analyze(&self.evidence, decisions, &settings::Analyzer::default());
        timeline::measure(&analysis.accepted, &self.runs, &self.evidence).remove(0)
    }

    #[track_caller]
    fn check(&self, expected: &str) {
        assert_eq!(self.effect().to_string(), expected);
    }
}

fn clean(runs: usize) -> String {
    ".".repeat(runs)
}

#[test]
fn a_correction_that_stops_is_working() {
    History::new(&format!("..xx.xx|{}", clean(12)))
        .check("working: 3 of 4 runs before, 0 of 12 runs since (0-24%)");
}

#[test]
fn the_first_correction_is_no_baseline() {
    let history = History::new(&format!("x|{}", clean(500)));
    history.check("too few runs: 0 of 500 runs since (0-1%)");
    assert_eq!(history.effect().clean_runs_needed(), None);
}

#[test]
fn nor_are_further_tries_in_its_session() {
    let mut history = History::new(&format!("xxx.|{}", clean(50)));
    history.runs[..3].iter_mut().for_each(|it| it.session_id = "one".into());
    history.check("too few runs: 0 of 1 run before, 0 of 50 runs since (0-7%)");
}

#[test]
fn a_lesson_that_keeps_being_broken_is_not_working() {
    History::new("x..x|.x.x").check("not working: 1 of 3 runs before, 2 of 4 runs since (15-85%)");
    History::new("x|xx").check("not working: 2 of 2 runs since (34-100%)");
    History::new("x..x|.x").check("too few runs: 1 of 3 runs before, 1 of 2 runs since (9-91%)");
}

#[test]
fn a_relapse_outweighs_a_good_past() {
    let outcome = |end| History::new(&format!("xxxxxx|{}{end}", clean(99))).effect().outcome;
    assert_eq!([outcome("x.x"), outcome("x.xxx")], [Outcome::Working, Outcome::NotWorking]);
}

#[test]
fn the_forecast_is_the_run_at_which_the_outcome_turns() {
    let effect = |runs| History::new(&format!("x.x.x|x{}", clean(runs))).effect();
    let needed = effect(0).clean_runs_needed().unwrap();
    assert_eq!(effect(needed - 1).outcome, Outcome::TooFewRuns);
    assert_eq!(effect(needed).outcome, Outcome::Working);
}

#[test]
fn a_run_has_one_vote_and_the_order_of_facts_is_none() {
    let mut history = History::new("x.x|x..");
    let expected = history.effect();
    history.evidence.push(Evidence { id: "again".into(), ..history.evidence[2].clone() });
    history.evidence.reverse();
    history.runs.reverse();
    assert_eq!(history.effect(), expected);
}

#[test]
fn a_hook_lesson_counts_only_its_projects() {
    let mut history = History::new("x.x|..xx");
    history.decision.delivery = Delivery::Projects(vec!["/shop".into()]);
    history.runs[..5].iter_mut().for_each(|it| it.project = "/shop".into());
    history.evidence[..2].iter_mut().for_each(|it| it.project = "/shop".into());
    history.check("too few runs: 1 of 2 runs before, 0 of 2 runs since (0-66%)");
}

#[test]
fn entries_without_a_known_run_count() {
    let mut history = History::new("x.x|x.x");
    history.evidence[1].run_id.clear();
    history.evidence[3].run_id = "a teammate's".into();
    history.check("not working: 1 of 2 runs before, 2 of 4 runs since (15-85%)");
}

#[test]
fn a_reviewed_entry_stands_for_the_one_that_was_cited() {
    let mut history = History::new("x.x|.");
    let expected = history.effect();
    let entry = &mut history.evidence[1];
    entry.supersedes = Some(std::mem::replace(&mut entry.id, "reviewed".into()));
    assert_eq!(history.effect(), expected);
}

#[test]
fn nothing_is_claimed_without_a_date_or_a_run() {
    let mut history = History::new("xxxx|");
    history.check("too few runs: no run since it was added");
    history.decision.timestamp = Timestamp::default();
    history.check("too few runs: it is not known when this was added");
}

#[test]
fn the_exact_test_agrees_with_counting() {
    // Of the 70 ways to place 4 corrections on 8 runs, 1 + 16 leave at most one in the last 4.
    let chance = Rate { corrected: 1, runs: 4 }.chance_below(Rate { corrected: 3, runs: 4 });
    assert!((chance - 17.0 / 70.0).abs() < 1e-12, "{chance}");
}

#[test]
fn the_trail_starts_at_the_first_correction_and_keeps_the_latest_runs() {
    use Mark::*;
    let trail = History::new(&format!("..x.x|{}x", clean(99))).effect().trail;
    assert_eq!(trail[..6], [LeftOut, Clean, Corrected, Added, Gap, Clean]);
    assert_eq!((trail.len(), trail.last()), (27, Some(&Corrected)));
}
