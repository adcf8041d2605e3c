//! A new user's first day: `init`, a session, the night's jobs, and `doctor`.

use serde_json::json;

use super::harness::{Claude, Step};
use crate::common::{Sandbox, wait_until};

#[test]
#[ignore = "needs the real client: just e2e"]
fn init_a_session_and_every_scheduled_command_leave_doctor_clean() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    claude.log_in();
    sandbox.personal_skill("notes", "Keep it under ten lines.");
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "cron"]).success();

    claude.on("No, that's wrong", [Step::text("You're right, I left out the date.")]);
    let terminal = claude.open(&[]);
    terminal.say("/notes for Monday");
    assert!(claude.last_request().contains("skilllog new"), "the CLAUDE.md block is not sent");
    terminal.say("No, that's wrong. Always put the date first.");
    assert!(!terminal.screen().contains("hook error"), "{}", terminal.screen());
    terminal.exit();
    let hook_result = sandbox.config.join("skilllog/jobs/observer.json");
    wait_until("the SessionEnd hook has ended", || hook_result.exists());

    // The night comes at once here, so the session must not count as still going on.
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), "[harvester]\nidle_minutes = 0\n");
    let nothing_new = json!({ "corrections": [], "dismissals": [], "skills": [], "additions": [], "refusals": [] });
    claude.on("put the date first", [Step::tool("StructuredOutput", nothing_new)]);
    for command in sandbox.cron_commands() {
        sandbox.run_as_cron(&command).success();
    }
    let harvest = claude.last_request();
    assert_eq!(harvest.body["tools"][0]["name"], "StructuredOutput");
    assert_eq!(harvest.headers["authorization"], "Bearer dummy-token");

    let doctor = sandbox.run("skilllog", &["doctor"]).success().says("No problems found.");
    assert!(!doctor.stdout.contains("no run yet"), "{doctor}");
    sandbox.run("skilllog", &["review", "--json"]).success().says("put the date first");
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_allow_rule_does_not_let_claude_log_evidence_or_accept_it() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "none"]).success();
    let refused = ["skilllog log --skill notes --issue Wrong", "skilllog review"];
    claude
        .on("Go on", [&["skilllog new --help"][..], &refused].concat().into_iter().map(Step::bash));

    let args = ["Go on", "--permission-mode", "manual", "--output-format", "json"];
    let result = claude.print(&args).success().json();
    let denials = result["permission_denials"].as_array().unwrap();
    let commands: Vec<_> = denials.iter().map(|denial| &denial["tool_input"]["command"]).collect();
    assert_eq!(json!(commands), json!(refused));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn doctor_says_when_the_real_client_is_logged_out() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "cron"]).success();
    // The API key in this shell will not be there at night.
    claude.command("skilllog").arg("doctor").run().exits(1).says("not logged in");
}
