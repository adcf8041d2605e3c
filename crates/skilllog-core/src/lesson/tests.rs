use proptest::prelude::*;

use super::*;
use crate::facts::current;

fn said(run: u32, words: &str) -> Evidence {
    Evidence {
        id: id::of(&[&run.to_string(), words]),
        timestamp: Timestamp::from_millis(run.into()),
        skill: "deploy".into(),
        issue: words.into(),
        source: Source::AutoObserver,
        run_id: run.to_string(),
        ..Evidence::default()
    }
}

fn logged(run: u32, category: Category, correction: &str) -> Evidence {
    let entry = Evidence { correction: correction.into(), ..said(run, "It went wrong") };
    Evidence { source: Source::Manual, run_id: String::new(), category, ..entry }
}

fn hand_edit(run: u32, diff: &str) -> Evidence {
    Evidence { signal: Signal::HandEdit, diff: Some(diff.into()), ..said(run, "Edited by hand") }
}

fn proposals(evidence: &[Evidence], decisions: &[Decision]) -> Vec<String> {
    let evidence = current(evidence.to_vec());
    analyze(&evidence, decisions, &settings::Analyzer::default())
        .ready
        .iter()
        .map(Lesson::text)
        .collect()
}

fn decide(evidence: &[Evidence], verdict: Verdict) -> Vec<Decision> {
    let analysis = analyze(evidence, &[], &settings::Analyzer::default());
    analysis
        .ready
        .iter()
        .map(|it| it.decide(verdict, &it.text(), Timestamp::from_millis(50)))
        .collect()
}

const MIGRATE: &str = "Run the migrations first.";
const NONE: [&str; 0] = [];

#[test]
fn two_runs_about_one_thing_make_a_lesson() {
    let evidence = [
        said(1, "No, run the migrations first."),
        said(2, "migration?"),
        said(3, "Use a blue logo."),
    ];
    assert_eq!(proposals(&evidence, &[]), [MIGRATE]);
}

#[test]
fn a_run_has_one_vote() {
    assert_eq!(proposals(&[said(1, MIGRATE), said(1, "You forgot the migrations")], &[]), NONE);
}

#[test]
fn shared_fault_words_are_no_shared_topic() {
    let evidence =
        [said(1, "No, that's wrong, fix the header"), said(2, "No, that's wrong, fix the port")];
    assert_eq!(proposals(&evidence, &[]), NONE);
    assert_eq!(proposals(&[said(1, "still broken"), said(2, "still broken")], &[]), NONE);
    assert_eq!(
        proposals(&[said(1, "違う、まだ直ってない"), said(2, "違う、まだ直ってない")], &[]),
        NONE
    );
}

#[test]
fn entries_that_the_detector_doubts_need_one_more_run() {
    let doubtful =
        |run| Evidence { severity: Severity::Low, confidence: Some(0.4), ..said(run, MIGRATE) };
    assert_eq!(proposals(&[doubtful(1), doubtful(2)], &[]), NONE);
    assert_eq!(proposals(&[doubtful(1), said(2, MIGRATE)], &[]), [MIGRATE]);
    assert_eq!(proposals(&[1, 2, 3].map(doubtful), &[]), [MIGRATE]);
}

#[test]
fn one_high_entry_is_enough() {
    assert_eq!(
        proposals(&[Evidence { severity: Severity::High, ..said(1, MIGRATE) }], &[]),
        [MIGRATE]
    );
}

#[test]
fn manual_entries_group_by_category_and_all_are_said() {
    let evidence = [
        logged(1, Category::MissingStep, "tag the commit"),
        logged(2, Category::MissingStep, "Warm the cache."),
        logged(3, Category::OutputFormat, "Use ISO dates."),
    ];
    assert_eq!(proposals(&evidence, &[]), ["Tag the commit. Warm the cache."]);
}

#[test]
fn manual_entries_keep_their_own_words_however_alike() {
    let rules = [
        "On staging, skip the database backup.",
        "On production, skip the database backup.",
        "We don't skip the database backup on Fridays.",
    ];
    let evidence: Vec<_> =
        (1..).zip(rules).map(|(run, rule)| logged(run, Category::Other, rule)).collect();
    assert_eq!(proposals(&evidence, &[]), [rules.join(" ")]);
}

#[test]
fn manual_entries_that_overflow_a_line_make_another_lesson() {
    let rule = |run| format!("Ask the owner of service{run} before you restart it at night.");
    let evidence: Vec<_> = (10..22).map(|run| logged(run, Category::Other, &rule(run))).collect();
    let lines = proposals(&evidence, &[]);
    assert_eq!(lines.len(), 2);
    assert_eq!(lines.join(" "), (10..22).map(rule).collect::<Vec<_>>().join(" "));
}

#[test]
fn a_manual_entry_that_wants_something_else_is_no_repeat() {
    let high =
        |run, rule| Evidence { severity: Severity::High, ..logged(run, Category::Other, rule) };
    let first = high(1, "Sort the rows by date.");
    let decisions = decide(std::slice::from_ref(&first), Verdict::Accepted);
    for rule in ["Sort the rows by size.", "Do not sort the rows by date."] {
        assert_eq!(proposals(&[first.clone(), high(2, rule)], &decisions), [rule]);
    }
    assert_eq!(proposals(&[first, high(2, "Always sort rows by date")], &decisions), NONE);
}

#[test]
fn opposite_corrections_do_not_confirm_each_other() {
    let pair = |first, second| proposals(&[said(1, first), said(2, second)], &[]);
    assert_eq!(pair("don't add a summary section", "You forgot to add a summary section"), NONE);
    assert_eq!(pair("目次と要約を付けて", "目次と要約を付けないで"), NONE);
    assert_eq!(pair("don't add a summary section", "remove the summary section").len(), 1);
    assert_eq!(pair("you missed the summary section", "add the summary section").len(), 1);
}

#[test]
fn a_manual_entry_and_an_observed_one_count_together() {
    let evidence =
        [said(1, "you skipped the migrations"), logged(2, Category::MissingStep, MIGRATE)];
    assert_eq!(proposals(&evidence, &[]), [MIGRATE]);
}

#[test]
fn a_hand_edit_supports_a_lesson_but_makes_none() {
    let edit = |run| Evidence {
        severity: Severity::High,
        ..hand_edit(run, "+./manage migrations apply --all\n")
    };
    assert_eq!(proposals(&[edit(1), edit(2)], &[]), NONE);
    assert_eq!(proposals(&[edit(1), said(2, MIGRATE)], &[]), [MIGRATE]);
}

#[test]
fn an_accepted_lesson_is_reported_as_broken_and_not_proposed_again() {
    let evidence: Vec<_> = (1..=6).map(|run| said(run, MIGRATE)).collect();
    let decisions = decide(&evidence[..2], Verdict::Accepted);
    let analysis = analyze(&evidence, &decisions, &settings::Analyzer::default());
    assert!(analysis.ready.is_empty());
    assert_eq!(analysis.accepted[0].repeats.len(), 4);
}

#[test]
fn a_refused_lesson_needs_twice_the_threshold_in_fresh_evidence() {
    let evidence: Vec<_> =
        (1..=6).map(|run| Evidence { severity: Severity::High, ..said(run, MIGRATE) }).collect();
    let decisions = decide(&evidence[..2], Verdict::Refused);
    assert_eq!(proposals(&evidence[..5], &decisions), NONE);
    assert_eq!(proposals(&evidence, &decisions), [MIGRATE]);
}

#[test]
fn the_review_rewords_and_dismisses() {
    let review = |entry: &Evidence| Evidence {
        id: format!("review-{}", entry.id),
        supersedes: Some(entry.id.clone()),
        source: Source::ModelReview,
        rule: Some("Apply pending migrations before deploying".into()),
        ..entry.clone()
    };
    let (first, second) = (said(1, MIGRATE), said(2, "migrations?"));
    let reviewed = [first.clone(), review(&first), second.clone()];
    assert_eq!(proposals(&reviewed, &[]), ["Apply pending migrations before deploying."]);
    let dismissed = [first.clone(), Evidence { dismissed: true, ..review(&first) }, second.clone()];
    assert_eq!(proposals(&dismissed, &[]), NONE);
    assert_eq!(proposals(&reviewed, &decide(&[first, second], Verdict::Refused)), NONE);
}

fn evidence() -> impl Strategy<Value = Vec<Evidence>> {
    let word = prop::sample::select(
        &["run", "the", "migrations", "lint", "changelog", "tag", "first", "履歴"][..],
    );
    let entry =
        (0..6u32, prop::collection::vec(word, 1..5), 0..4u8).prop_map(|(run, words, kind)| {
            let words = words.join(" ");
            match kind {
                0 => logged(run, Category::MissingStep, &words),
                1 => hand_edit(run, &format!("+{words}")),
                _ => said(run, &words),
            }
        });
    prop::collection::vec(entry, 0..24)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shuffling_duplicating_or_splitting_facts_changes_no_proposal(
        (evidence, doubled, at) in evidence().prop_flat_map(|it| {
            (Just(it.clone()), Just([&it[..], &it[..]].concat()).prop_shuffle(), 0..=it.len())
        })
    ) {
        let halves = [crate::store::distinct(doubled[at..].to_vec()), crate::store::distinct(doubled[..at].to_vec())];
        prop_assert_eq!(proposals(&doubled, &[]), proposals(&evidence, &[]));
        prop_assert_eq!(proposals(&halves.concat(), &[]), proposals(&evidence, &[]));
    }
}
