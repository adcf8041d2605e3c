//! The harvester's call through the real client, and the skill that comes of it.

use serde_json::json;

use super::harness::{Claude, Step};
use crate::common::Sandbox;
use crate::harvester::{candidate, configure, label, prompts, whole_answer, workaround};

const CUE: &str = "The digests end here";

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_client_answers_and_then_lists_and_loads_the_skill() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    claude.log_in();
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "none"]).success();
    sandbox.write(sandbox.config.join("CLAUDE.md"), "Memory that stays at home.");
    let private = sandbox.write(sandbox.home.join("private.txt"), "A file that stays at home.");
    let session = workaround(&sandbox, "web");
    session.user(&format!("See @{}", private.display())).agent("Seen.").save(&sandbox);
    let answer =
        whole_answer(json!({"skills": [candidate(&label(&prompts(&sandbox), "web image"))]}));
    claude.on(CUE, [Step::tool("StructuredOutput", answer)]);

    claude.command("skill-harvester").run().success().says("harvest done (created=1)");

    let [request] = <[_; 1]>::try_from(claude.requests()).unwrap();
    let tools = request.body["tools"].as_array().unwrap();
    assert_eq!(tools.iter().map(|tool| &tool["name"]).collect::<Vec<_>>(), ["StructuredOutput"]);
    assert!(request.contains("crane push --no-chunks") && !request.contains("stays at home"));
    assert!(
        request.headers.contains_key("authorization") && !request.headers.contains_key("x-api-key")
    );
    assert_eq!(request.body["output_config"]["effort"], "low");
    assert_eq!(sandbox.config.join("projects").read_dir().unwrap().count(), 1);

    claude.on("Publish it", [Step::skill("auto:push-image-unchunked"), Step::text("Published.")]);
    claude.print(&["Publish it"]).success();
    assert!(claude.requests()[1].contains("auto:push-image-unchunked: Use when crane push fails"));
    assert!(claude.last_request().new_text().contains("<image>.tar | awk '{print $1}'"));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn an_inherited_key_is_used_only_when_the_user_opts_in() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    workaround(&sandbox, "web").save(&sandbox);
    claude.on(CUE, [Step::tool("StructuredOutput", whole_answer(json!({})))]);

    claude.command("skill-harvester").run().exits(1).says("not logged in").says("use_api_key");
    assert!(claude.requests().is_empty());

    configure(&sandbox, "use_api_key = true\nmodel = \"claude-haiku-4-5\"");
    claude.command("skill-harvester").run().success();
    assert!(claude.last_request().headers.contains_key("x-api-key"));
    assert_eq!(claude.last_request().body["thinking"]["budget_tokens"], 4096);
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_clients_failures_are_recognized() {
    let always = |step: Step| vec![step; 6];
    for (steps, message) in [
        (always(Step::text("Nothing to add.")), "answered in prose"),
        (always(Step::tool("StructuredOutput", json!({"skills": 1}))), "no valid answer"),
        (always(Step::error(401, "authentication_error")), "refused the login"),
        (always(Step::error(529, "overloaded_error")), "overloaded"),
    ] {
        let sandbox = Sandbox::new();
        let claude = Claude::new(&sandbox);
        configure(&sandbox, "use_api_key = true");
        workaround(&sandbox, "web").save(&sandbox);
        claude.on(CUE, steps);

        claude.command("skill-harvester").run().exits(1).says(message);
        assert!(prompts(&sandbox).contains("web image"));
    }
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_good_items_of_an_answer_that_the_client_turns_down_are_kept() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    claude.log_in();
    workaround(&sandbox, "web").save(&sandbox);
    let skill = candidate(&label(&prompts(&sandbox), "web image"));
    let answer = whole_answer(json!({"skills": [{"name": "half-done"}, skill]}));
    claude.on(CUE, vec![Step::tool("StructuredOutput", answer); 6]);

    let output = claude.command("skill-harvester").run().success();
    output.says("refused item 1 of `skills`").says("created=1");
    assert_eq!(prompts(&sandbox), "");
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_verbose_setting_does_not_spoil_the_answer() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    claude.log_in();
    sandbox.write(sandbox.config.join("settings.json"), r#"{"verbose": true}"#);
    workaround(&sandbox, "web").save(&sandbox);
    claude.on(CUE, [Step::tool("StructuredOutput", whole_answer(json!({})))]);

    claude.command("skill-harvester").run().success().says("harvest done");
}
