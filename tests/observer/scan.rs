//! `skill-observer scan`.

use serde_json::Value;

use super::{COMPLAINT, correct, corrected};
use crate::common::{Sandbox, Session};

#[test]
fn corrections_in_and_out_of_a_skill_are_printed_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let plain = correct(
        Session::new("b", &sandbox.project).user("Draft the notes").agent("Done."),
        COMPLAINT,
    );
    let paths = [corrected(&sandbox, "a").save(&sandbox), plain.save(&sandbox)];
    let scan = |flag| {
        sandbox
            .command("skill-observer")
            .args(&["scan", flag])
            .arg(&paths[0])
            .arg(&paths[1])
            .run()
            .success()
    };

    let found = scan("--json").json_lines();
    let keys: Vec<_> = found[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "session_id uuid skill skill_uuid signal text category severity reusable confidence diff"
    );
    assert_eq!(
        [&found[0]["skill"], &found[0]["skill_uuid"], &found[0]["uuid"], &found[0]["text"]],
        ["notes", "a-2", "a-8", COMPLAINT]
    );
    assert_eq!([&found[1]["skill"], &found[1]["skill_uuid"]], [&Value::Null; 2]);

    scan("--explain")
        .says("no skill")
        .says("+- Added export (May 2)")
        .says("2 corrections in 2 transcripts.");
    assert!(!sandbox.config.join("skilllog").exists());
}

#[test]
fn a_missing_file_or_a_damaged_line_is_reported_and_costs_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", format!("oops\n{}", corrected(&sandbox, "a").to_jsonl()));
    let output =
        sandbox.run("skill-observer", &["scan", "--json", "none.jsonl", "a.jsonl"]).exits(1);
    assert_eq!(
        output
            .says("cannot read none.jsonl")
            .says("a.jsonl: 1 damaged line skipped")
            .json_lines()
            .len(),
        1
    );
    sandbox.run("skill-observer", &["scan"]).exits(2);
}
