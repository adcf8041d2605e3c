//! A bad line is read where it can be, else counted, and never costs the rest of the file.

use std::io::{self, Read};

use skilllog_core::transcript::{self, MAX_LINE_BYTES};

use super::session;

#[track_caller]
fn check(text: impl AsRef<[u8]>, words: &[&str], unreadable_lines: usize) {
    let transcript = transcript::parse(text.as_ref()).unwrap();
    let found: Vec<_> = transcript.turns.iter().map(|turn| &*turn.words.text).collect();
    assert_eq!((&*found, transcript.unreadable_lines), (words, unreadable_lines));
}

fn prompt(text: &str) -> String {
    session().user(text).records[1].to_string()
}

#[test]
fn padding_and_line_endings_change_nothing() {
    let (one, two) = (prompt("one"), prompt("two"));
    check(format!("\u{feff}{one}\r\n\r\n{two}"), &["one", "two"], 0);
    check(format!("\0\0\0{one}\0\n\0\0\n{two}\n"), &["one", "two"], 0);
}

#[test]
fn two_objects_on_a_line_are_both_read() {
    let (one, two) = (prompt("one"), prompt("two"));
    check(format!("{one}{two}\n"), &["one", "two"], 0);
    check(format!("{one}\0\0{two}\n"), &["one", "two"], 0);
    check(
        format!(r#"{{"type":"summary"}}{{"type":"user","message":{{"content":"two"}}}}{}"#, '\n'),
        &["two"],
        0,
    );
}

#[test]
fn a_torn_record_costs_only_itself() {
    let (one, two) = (prompt("one"), prompt("two"));
    for cut in 1..one.len() {
        check(format!("{}\n{two}\n", &one[..cut]), &["two"], 1);
        check(format!("{}{two}\n", &one[..cut]), &["two"], 1);
        check(format!("{two}\n{}", &one[..cut]), &["two"], 0);
    }
}

#[test]
fn broken_characters_cost_only_themselves() {
    check(prompt("a HALF b").replace("HALF", r"\ud83d"), &["a \u{fffd}\u{fffd}\u{fffd} b"], 0);
    let invalid: Vec<u8> =
        prompt("a ? b").bytes().map(|byte| if byte == b'?' { 0xFF } else { byte }).collect();
    check(invalid, &["a \u{fffd} b"], 0);
}

#[test]
fn unknown_records_are_ignored_and_other_text_is_counted() {
    let nested =
        format!(r#"{{"deep":{}{},"type":"future"}}"#, "[".repeat(100_000), "]".repeat(100_000));
    check(format!("{nested}\n{{}}\nnot json\n{{not json}}\n{}\n", prompt("one")), &["one"], 2);
}

#[test]
fn it_does_not_matter_where_a_read_ends() {
    let (one, two) = (prompt("one"), prompt("二"));
    let text = format!("{one}\r\n\n{}{two}\noops\n{one}{two}\n{one}", &one[..40]).into_bytes();
    let whole = transcript::parse(&*text).unwrap();
    assert_eq!((whole.turns.len(), whole.unreadable_lines), (5, 2));
    for cut in 0..text.len() {
        let (start, middle, end) = (&text[..cut], &text[cut..=cut], &text[cut + 1..]);
        assert_eq!(transcript::parse(start.chain(middle).chain(end)).unwrap(), whole, "{cut}");
    }
}

#[test]
fn an_oversized_line_is_skipped_and_counted() {
    let rest = format!("\n{}\n", prompt("one"));
    let transcript =
        transcript::parse(io::repeat(b'x').take(MAX_LINE_BYTES as u64 + 1).chain(rest.as_bytes()))
            .unwrap();
    assert_eq!((transcript.turns.len(), transcript.unreadable_lines), (1, 1));
}
