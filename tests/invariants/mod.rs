//! The parsers and escapers, on seeded random input. `fuzz/` runs the same checks for longer.

mod checks;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// The entries of the fuzzers' dictionary, which uses no escape but `\xNN`.
fn pieces() -> Vec<Vec<u8>> {
    let entries = include_str!("pieces.dict").lines().filter(|line| line.starts_with('"'));
    let decode = |entry: &str| {
        let mut parts = entry.trim_matches('"').split("\\x");
        let mut bytes = parts.next().unwrap().as_bytes().to_vec();
        for part in parts {
            bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
            bytes.extend(part[2..].bytes());
        }
        bytes
    };
    entries.map(decode).collect()
}

fn holds(check: fn(&[u8])) {
    let config = ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let inputs = prop::collection::vec(prop::sample::select(pieces()), 0..24);
    let inputs = inputs.prop_map(|pieces| pieces.concat());
    let result = TestRunner::new(config).run(&inputs, |input| {
        check(&input);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn escaped_text_does_nothing_and_reads_the_same() {
    holds(checks::escapers);
}

#[test]
fn setting_a_key_changes_no_other() {
    holds(checks::frontmatter);
}

#[test]
fn adding_and_removing_lessons_restores_the_bytes() {
    holds(checks::section);
}

#[test]
fn a_bad_line_never_costs_the_next() {
    holds(checks::transcript);
}
