//! Every way in which a call fails: it exits 1, shows in status, and loses nothing.

use serde_json::{Value, json};

use super::{
    answer, calls, harvest, plan, prompts, reply, sandbox, watermark, whole_answer, work_round,
    workaround,
};
use crate::common::Sandbox;

/// What the client prints when the API fails: `subtype` says "success" all the same.
fn api_error(fields: Value) -> String {
    let mut result = json!({
        "type": "result", "subtype": "success", "is_error": true, "terminal_reason": "api_error",
        "api_error_status": null, "result": "It went wrong",
    });
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    result.to_string()
}

/// What the client prints when it gives up by itself.
fn gave_up(subtype: &str) -> String {
    json!({"type": "result", "subtype": subtype, "is_error": true, "errors": ["Gave up"]})
        .to_string()
}

fn success(fields: Value) -> String {
    api_error(fields).replace("\"is_error\":true", "\"is_error\":false")
}

#[test]
fn every_failure_is_named_and_retried() {
    let valid = json!({"structured_output": whole_answer(json!({}))});
    for (stdout, code, message) in [
        (api_error(json!({"api_error_status": 401})), 1, "refused the login"),
        (api_error(json!({"api_error": "no_credential"})), 1, "not logged in"),
        (api_error(json!({"api_error": "no_credential"})), 0, "not logged in"),
        (api_error(json!({"api_error_status": 429})), 1, "limiting requests"),
        (
            api_error(json!({"api_error_status": 429, "api_error": "usage_limit_reached"})),
            1,
            "usage limit",
        ),
        (api_error(json!({"api_error_status": 529})), 1, "overloaded"),
        (
            api_error(json!({"api_error_status": 400, "terminal_reason": "prompt_too_long"})),
            1,
            "too long",
        ),
        (api_error(json!({"api_error": "request_timeout"})), 1, "timed out"),
        (gave_up("error_max_structured_output_retries"), 1, "no valid answer"),
        (gave_up("error_max_turns"), 1, "no valid answer"),
        (gave_up("error_max_budget_usd"), 1, "spending cap"),
        (gave_up("error_during_execution"), 0, "the call failed"),
        (success(json!({})), 0, "answered in prose"),
        (success(json!({"structured_output": {"skills": ["a"]}})), 0, "does not fit the schema"),
        (success(valid.clone()), 1, "the call failed"),
        (api_error(valid), 0, "the call failed"),
        (String::new(), 143, "gave no result"),
        ("{\"is_error\":".to_owned(), 0, "gave no result"),
    ] {
        let sandbox = sandbox();
        workaround(&sandbox, "web").save(&sandbox);
        let before = prompts(&sandbox);
        reply(&sandbox, &stdout, code);

        let output = harvest(&sandbox).exits(1).says(message).says("hint:");
        assert!(!output.stdout.contains("harvest done") && !watermark(&sandbox).exists());
        sandbox.run("skilllog", &[]).says(message);
        assert_eq!(prompts(&sandbox), before);

        answer(&sandbox, json!({}));
        harvest(&sandbox).success();
        assert_eq!((calls(&sandbox), prompts(&sandbox)), (2, String::new()));
    }
}

#[test]
fn repeated_failures_make_it_wait_but_not_the_dry_run() {
    let sandbox = sandbox();
    workaround(&sandbox, "web").save(&sandbox);
    reply(&sandbox, &api_error(json!({"api_error_status": 529})), 1);
    for _ in 0..6 {
        harvest(&sandbox).exits(1).says("overloaded");
    }
    assert_eq!((calls(&sandbox), &plan(&sandbox)["sessions"]), (3, &json!(["web"])));

    answer(&sandbox, json!({}));
    harvest(&sandbox).exits(1).says("--retry");
    sandbox.run("skill-harvester", &["--retry"]).success();
    harvest(&sandbox).success();
}

#[test]
fn a_session_that_always_fails_ends_up_alone_and_is_set_aside() {
    let sandbox = sandbox();
    for id in ["a", "poison", "z"] {
        workaround(&sandbox, id).save(&sandbox);
    }
    let script = format!(
        "cd \"$HOME/../claude\"; grep -q poison && echo '{}' || cat reply",
        gave_up("error_max_turns")
    );
    sandbox.fake("claude", &script);
    for _ in 0..3 {
        harvest(&sandbox).exits(1);
    }
    assert_eq!(plan(&sandbox)["sessions"], json!(["poison"]));
    sandbox.run("skill-harvester", &["--retry"]).exits(1);

    let skipped = &plan(&sandbox)["skipped"];
    assert_eq!((prompts(&sandbox), &skipped["set_aside"]), (String::new(), &json!(1)));
    sandbox.run("skill-harvester", &["--dry-run", "--retry"]).success().says("poison.tar");
}

#[test]
fn a_failed_call_keeps_what_an_earlier_one_achieved() {
    let sandbox = sandbox();
    long_session(&sandbox, 250);
    let second = plan(&sandbox)["calls"][1]["prompt"].clone();
    let failure = api_error(json!({"api_error_status": 429}));
    let script = format!("cd \"$HOME/../claude\"; mkdir once && cat reply || echo '{failure}'");
    sandbox.fake("claude", &script);

    harvest(&sandbox).exits(1);
    let turns = |prompt: &str| {
        prompt.lines().filter(|it| it.starts_with("[t-")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert!(second.is_string());
    assert_eq!(turns(&prompts(&sandbox)), turns(second.as_str().unwrap()));
}

#[test]
fn a_second_timeout_ends_the_night_and_an_outage_ends_it_at_once() {
    for (failure, expected) in [(json!({"api_error": "request_timeout"}), 2), (json!({}), 1)] {
        let sandbox = sandbox();
        long_session(&sandbox, 450);
        assert!(plan(&sandbox)["calls"][2].is_object());
        reply(&sandbox, &api_error(failure), 1);
        harvest(&sandbox).exits(1);
        assert_eq!(calls(&sandbox), expected);
    }
}

fn long_session(sandbox: &Sandbox, turns: usize) {
    let add = |session, number| work_round(session, &format!("n{number}"));
    (0..turns).fold(workaround(sandbox, "long"), add).save(sandbox);
}
