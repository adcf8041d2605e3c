//! Every way that a skill can run, and what only looks like it.

use serde_json::json;

use super::{parse, session};
use crate::common::Session;

#[track_caller]
fn check(session: Session, expected: &[&str]) {
    let runs = parse(&session.agent("Done.")).runs;
    let found: Vec<_> = runs
        .iter()
        .map(|run| format!("{} for {:?} from {:?}", run.name, run.task, run.directory))
        .collect();
    assert_eq!(found, expected);
}

fn hidden(session: Session, text: &str) -> Session {
    session.user_record(text.into(), json!({"isMeta": true}))
}

#[test]
fn called_and_typed_skills_and_command_files_are_runs() {
    check(
        session().user("Ship it").skill("ship"),
        &[r#"ship for "Ship it" from Some("/srv/shop/.claude/skills/ship")"#],
    );
    check(
        session().typed_skill("ship", "v2"),
        &[r#"ship for "v2" from Some("/srv/shop/.claude/skills/ship")"#],
    );
    check(session().typed_command("git:sync", "main"), &[r#"git:sync for "main" from None"#]);
}

#[test]
fn built_in_commands_and_failed_calls_are_not() {
    let clear = session()
        .user("<command-name>/clear</command-name>\n<command-message>clear</command-message>");
    check(hidden(clear, "<local-command-caveat>Ignore this.</local-command-caveat>"), &[]);
    let printed = session().user("<command-name>/context</command-name>");
    let printed =
        printed.user_record("<local-command-stdout>12k</local-command-stdout>".into(), json!({}));
    check(hidden(printed, "## Context usage"), &[]);
    check(session().typed_command("init", ""), &[]);
    check(
        session().call("Skill", json!({"skill": "ship"})).error("Unknown skill: ship", json!({})),
        &[],
    );
    check(session().call("Skill", json!({"skill": "ship"})).refuse(""), &[]);
}

#[test]
fn a_call_that_an_older_client_echoes_is_one_run() {
    let called =
        session().call("SlashCommand", json!({"command": "/ship v2"})).result("", json!({}));
    check(called.typed_command("ship", "v2"), &[r#"ship for "" from None"#]);
}

#[test]
fn a_bare_plugin_name_becomes_the_canonical_one() {
    let mut session = session().skill("ship").agent("Shipping.");
    session.records.last_mut().unwrap()["attributionSkill"] = "tools:ship".into();
    assert_eq!(parse(&session).runs[0].name, "tools:ship");
}

#[test]
fn a_skill_that_is_already_loaded_keeps_its_folder() {
    let again = session()
        .skill("ship")
        .agent("Done.")
        .call("Skill", json!({"skill": "ship"}))
        .result("", json!({}));
    let runs = parse(&hidden(again, "Skill /ship is already loaded above.").agent("Done.")).runs;
    assert!(runs[0].directory.is_some());
    assert_eq!((&runs[1].directory, &runs[1].body), (&runs[0].directory, &runs[0].body));
}

#[test]
fn forked_skills_are_runs_and_their_launch_is_no_turn() {
    let called = session()
        .call("Skill", json!({"skill": "audit"}))
        .result("Launched.", json!({"status": "forked"}));
    let launch = r#"<forked-skill-launch>{"agentId":"a1","skillName":"audit","description":"/audit docs"}</forked-skill-launch>"#;
    let typed = called.agent("Started.").user("/audit docs");
    let uuid = typed.last_uuid().map(str::to_owned);
    let transcript = parse(
        &typed.record(json!({"type": "system", "subtype": "local_command", "content": launch})),
    );

    assert_eq!(transcript.turns, []);
    assert!(transcript.runs.iter().all(|run| run.forked));
    assert_eq!((&transcript.runs[1].stamp.uuid, &*transcript.runs[1].task), (&uuid, "docs"));
}

#[test]
fn a_skill_called_during_another_is_its_child() {
    let runs =
        parse(&session().typed_skill("release", "").skill("commit").user("Again").skill("commit"))
            .runs;
    assert_eq!(runs.iter().map(|run| run.parent).collect::<Vec<_>>(), [None, Some(0), None]);
}

#[test]
fn keys_survive_a_fork_that_rewrites_uuids() {
    let original = session().typed_skill("release", "").skill("commit").agent("Done.");
    let mut fork = original.fork("copy");
    fork.records.iter_mut().for_each(|record| record["uuid"] = "rewritten".into());
    let keys = |session| parse(session).runs.iter().map(|run| run.key.clone()).collect::<Vec<_>>();
    assert_eq!(keys(&original).len(), 2);
    assert_eq!(keys(&original), keys(&fork));
}
