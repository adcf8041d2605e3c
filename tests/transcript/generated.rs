//! Properties of the reader, on seeded random sessions.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};
use serde_json::{Value, json};
use skilllog_core::transcript::{self, Arrival, Event};

use super::{parse, session};
use crate::common::Session;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Adds the step numbered `step` to a session.
pub fn extend(session: Session, step: u8, text: &str) -> Session {
    match step % 16 {
        0..=2 => session.user(text),
        3 | 4 => session.agent(text),
        5 => session.thinking(text),
        6 => session.skill("deploy"),
        7 => session.typed_skill("notes", "v1"),
        8 => session.bash(text, text),
        9 => session.write("NOTES.md", text),
        10 => session.edit("NOTES.md", "a\nb\n", "a", text),
        11 => session.call("Bash", json!({"command": text})).refuse(text),
        12 => session.queued(text),
        13 => session.interrupt(),
        14 => session.file_changed("NOTES.md", text),
        _ => session.record(
            json!({"type": "progress", "data": {"type": "user", "message": {"content": text}}}),
        ),
    }
}

/// Sessions whose texts are made of whatever could mislead a scanner.
fn sessions() -> impl Strategy<Value = Session> {
    let pieces = [
        "\"",
        "\\",
        "}{",
        "]",
        "\n",
        "語",
        "😀",
        r#""type":"user","#,
        r#"{"parentUuid""#,
        "Skill",
        "sixteen letters.",
    ];
    let text = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..8)
        .prop_map(|parts| format!(".{}.", parts.concat()));
    prop::collection::vec((any::<u8>(), text), 0..24).prop_map(|steps| {
        steps.iter().fold(session(), |session, (step, text)| extend(session, *step, text))
    })
}

/// Spells `value` with its keys in random order, random spacing, and some characters escaped.
fn respell(value: &Value, rng: &mut TestRng) -> String {
    let space = ["", " ", "\t ", ""][rng.random_range(0..4)];
    let text = match value {
        Value::Object(object) => {
            let field = |(key, value)| {
                (rng.random::<u32>(), format!("{space}\"{key}\"{space}:{}", respell(value, rng)))
            };
            let mut fields: Vec<_> = object.iter().map(field).collect();
            fields.sort();
            format!(
                "{{{}{space}}}",
                fields.into_iter().map(|(_, field)| field).collect::<Vec<_>>().join(",")
            )
        }
        Value::Array(items) => {
            format!(
                "[{}{space}]",
                items.iter().map(|item| respell(item, rng)).collect::<Vec<_>>().join(",")
            )
        }
        _ if rng.random() => {
            value.to_string().replace('😀', r"\ud83d\ude00").replace('<', r"\u003c")
        }
        _ => value.to_string(),
    };
    format!("{space}{text}{space}")
}

fn respelled_sessions() -> impl Strategy<Value = (Session, String)> {
    sessions().prop_perturb(|session, mut rng| {
        let text = session.records.iter().map(|record| respell(record, &mut rng) + "\n").collect();
        (session, text)
    })
}

fn scanned(text: &str) -> Vec<Value> {
    let mut found = Vec::new();
    let unreadable_lines = transcript::events(text.as_bytes(), |record, event| {
        let content = match event {
            Event::Words(words) if words.arrival == Arrival::Prompt => json!(words.text),
            Event::Text(text) | Event::Thinking(text) => json!(text.decode()),
            Event::Call(call) => {
                json!([call.id(), call.tool(), call.input().parse::<Value>().unwrap()])
            }
            Event::Outcome(outcome) => {
                json!([outcome.call_id(), outcome.is_error(), outcome.text()])
            }
            _ => return,
        };
        found.push(json!([record.stamp().uuid, content]));
    });
    assert_eq!(unreadable_lines.unwrap(), 0);
    found
}

fn fully_parsed(text: &str) -> Vec<Value> {
    let describe = |line: &str| {
        let record: Value = line.parse().unwrap();
        let (content, block) = (&record["message"]["content"], &record["message"]["content"][0]);
        let content = match (record["type"].as_str()?, block["type"].as_str()) {
            ("user", None) if !content.as_str()?.starts_with("<command-") => content.clone(),
            ("user", Some("tool_result")) => {
                json!([block["tool_use_id"], block["is_error"] == true, block["content"]])
            }
            ("assistant", Some("tool_use")) => json!([block["id"], block["name"], block["input"]]),
            ("assistant", Some(kind)) => block[kind].clone(),
            _ => return None,
        };
        Some(json!([record["uuid"], content]))
    };
    text.lines().filter_map(describe).collect()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_scanner_agrees_with_a_full_parse_whatever_the_spelling((session, text) in respelled_sessions()) {
        prop_assert_eq!(scanned(&text), fully_parsed(&text));
        prop_assert_eq!(transcript::parse(text.as_bytes()).unwrap(), parse(&session));
    }

    #[test]
    fn corrupt_bytes_never_cost_the_lines_after_them(
        session in sessions(),
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"\"\\{}[],:\n\0\xFF"[..])), 1..40),
    ) {
        let mut bytes = session.to_jsonl().into_bytes();
        for (position, byte) in changes {
            *position.get_mut(&mut bytes) = byte;
        }
        bytes.push(b'\n');
        bytes.extend(Session::new("rest", "/srv").user("Still here").to_jsonl().bytes());
        let turns = transcript::parse(&*bytes).unwrap().turns;
        prop_assert_eq!(&turns.last().unwrap().words.text, "Still here");
    }
}
