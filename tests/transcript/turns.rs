//! What counts as a person's words, and the context that comes with them.

use serde_json::json;

use super::{parse, session};
use crate::common::Session;

#[track_caller]
fn check(session: Session, expected: &[&str]) {
    let turns = parse(&session).turns;
    let found: Vec<_> =
        turns.iter().map(|turn| format!("{:?}: {}", turn.words.arrival, turn.words.text)).collect();
    assert_eq!(found, expected);
}

fn unmarked(text: &str) -> Session {
    session().user_record(text.into(), json!({}))
}

fn writing() -> Session {
    session().call("Write", json!({"file_path": "/srv/shop/NOTES.md"}))
}

#[test]
fn prompts_count_with_or_without_an_origin() {
    check(session().user("手順が違います"), &["Prompt: 手順が違います"]);
    check(unmarked("<div> is the wrong element"), &["Prompt: <div> is the wrong element"]);
}

#[test]
fn what_the_client_writes_in_the_persons_name_is_no_turn() {
    for text in [
        "<task-notification>No, it failed</task-notification>",
        "<teammate-message teammate_id=\"a\">Wrong file</teammate-message>",
        "<command-name>/clear</command-name>",
        "<local-command-stdout>No errors</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<bash-stdout>fix</bash-stdout>",
        "[Request interrupted by user]",
        "This session is being continued from a previous conversation. The user said no.",
        "Implement the following plan:\n\n# Fix it",
        "<system-reminder>Do not guess.</system-reminder>",
    ] {
        check(unmarked(text), &[]);
    }
    for fields in [
        json!({"isMeta": true}),
        json!({"isSidechain": true}),
        json!({"isCompactSummary": true}),
        json!({"origin": {"kind": "some-future-robot"}}),
    ] {
        check(session().user_record("No, that is wrong".into(), fields), &[]);
    }
    check(session().scripted("No, that is wrong"), &[]);
    check(session().bash("cat log", "No, that is wrong"), &[]);
}

#[test]
fn additions_by_an_editor_are_removed() {
    let content = json!([
        {"type": "text", "text": "<ide_opened_file>The user opened a.rs.</ide_opened_file>"},
        {"type": "text", "text": "Use tabs"},
    ]);
    check(session().user_record(content, json!({})), &["Prompt: Use tabs"]);
}

#[test]
fn a_paste_is_kept_apart() {
    let prompt = "See: <pasted_content id=\"7\">\nno, wrong\n</pasted_content id=\"7\"> please";
    let words = &parse(&session().user(prompt)).turns[0].words;
    assert_eq!((&*words.text, &*words.pasted), ("See:  please", "no, wrong"));
}

#[test]
fn comments_on_tool_calls_are_turns() {
    check(writing().refuse("Use CHANGELOG.md"), &["Refusal: Use CHANGELOG.md"]);
    check(writing().refuse(""), &[]);
    let by_the_client = json!({"toolDenialKind": "user-rejected"});
    check(writing().error("Claude requested permissions to write.", by_the_client), &[]);

    let older = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n\
                 Use CHANGELOG.md\n\nNote: The user's next message may contain a correction.";
    check(writing().error(older, json!({})), &["Refusal: Use CHANGELOG.md"]);

    let approved = |text| json!([{"type": "tool_result", "tool_use_id": "t", "content": "ok"}, {"type": "text", "text": text}]);
    check(
        writing().user_record(approved("keep it short"), json!({})),
        &["Approval: keep it short"],
    );
    check(writing().user_record(approved("Tool loaded."), json!({})), &[]);
}

#[test]
fn only_answers_that_match_no_option_are_turns() {
    let answered = |answer: &str| {
        let question = json!({"question": "Tone?", "options": [{"label": "Formal"}, {"label": "Short, plain"}]});
        let details = json!({"questions": [question], "answers": {"Tone?": answer}});
        session().call("AskUserQuestion", json!({})).result("Answered.", details)
    };
    check(answered("Formal"), &[]);
    check(answered("Short, plain, Formal"), &[]);
    check(answered("Formal, but no emoji"), &["Answer: but no emoji"]);
}

#[test]
fn a_queued_message_counts_once_however_it_is_recorded() {
    let waiting = || session().agent("Working.").queue("enqueue", Some("Skip drafts"));
    let attachment =
        json!({"type": "queued_command", "prompt": "Skip drafts", "commandMode": "prompt"});
    check(session().queued("Skip drafts").agent("OK."), &["Queued: Skip drafts"]);
    check(waiting().queue("remove", None).agent("OK."), &["Queued: Skip drafts"]);
    check(
        waiting().queue("remove", None).attachment(attachment).agent("OK."),
        &["Queued: Skip drafts"],
    );
    check(
        waiting().queue("dequeue", None).user("Skip drafts").agent("OK."),
        &["Prompt: Skip drafts"],
    );
    check(waiting().queue("popAll", Some("Skip drafts")).queue("remove", None).agent("OK."), &[]);
    check(
        session().queue("enqueue", Some(r#"{"task_id":"b1"}"#)).queue("remove", None).agent("OK."),
        &[],
    );
}

#[test]
fn a_turn_comes_with_the_work_before_and_after_it() {
    let session =
        session().user("Write the notes").skill("notes").write("NOTES.md", "- a\n").agent("Done.");
    let session = session
        .user("Add dates")
        .thinking("I forgot them.")
        .agent("Sorry.")
        .failed_bash("date -q", "bad");
    let turn =
        &parse(&session.edit("NOTES.md", "- a\n", "- a", "- a (May)").agent("Added.")).turns[1];

    assert_eq!(turn.previous.as_deref(), Some("Write the notes"));
    assert_eq!((&*turn.before.closing, turn.before.run), ("Done.", Some(0)));
    assert_eq!(&*turn.runs[0].actions[0].target, "/srv/shop/NOTES.md");
    assert_eq!((&*turn.after.thinking, &*turn.after.opening[0]), ("I forgot them.", "Sorry."));
    assert_eq!(
        turn.after.actions.iter().map(|action| action.failed).collect::<Vec<_>>(),
        [true, false]
    );
    assert_eq!(turn.after.first_edit.as_ref().unwrap().diff(), "-- a\n+- a (May)\n");
}

#[test]
fn turns_in_a_row_share_their_context() {
    let turns = parse(
        &session().agent("Deploying.").interrupt().user("Stop").user("Use staging").agent("OK."),
    )
    .turns;
    assert!(turns[0].before.interrupted);
    assert_eq!((&turns[0].before, &turns[0].after), (&turns[1].before, &turns[1].after));
    assert_eq!(turns[0].after.closing, "OK.");
}

#[test]
fn long_work_is_cut_to_its_ends() {
    let busy = (0..200).fold(session(), |session, step| session.bash(&format!("step {step}"), ""));
    let before =
        &parse(&busy.agent(&format!("始{}終", "あ".repeat(9000))).user("Next")).turns[0].before;
    assert_eq!((before.calls, before.actions.len()), (200, 64));
    assert_eq!((&*before.actions[0].target, &*before.actions[63].target), ("step 0", "step 199"));
    assert!(
        before.closing.starts_with('始')
            && before.closing.ends_with('終')
            && before.closing.len() < 4000
    );
}

#[test]
fn an_edit_gives_the_file_that_it_left_unless_that_is_huge() {
    let content = |original: &str, new: &str| {
        let details = json!({"originalFile": original, "oldString": "a", "newString": new, "replaceAll": true});
        let turns = parse(&session().user("Go").call("Edit", json!({})).result("", details)).turns;
        turns[0].after.first_edit.as_ref().unwrap().content()
    };
    assert_eq!(content("a-a", "b").as_deref(), Some("b-b"));
    assert_eq!(content(&"a".repeat(100_000), &"b".repeat(100_000)), None);
}
