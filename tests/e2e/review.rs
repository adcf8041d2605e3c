//! From a typed correction to the model receiving the lesson, and back through undo.

use serde_json::json;

use super::harness::{Claude, Step};
use crate::common::{Sandbox, wait_until};

const CORRECTION: &str = "No, that is wrong. You forgot to sign the tarball.";
const LESSON: &str = "Sign the tarball.";

fn set_up(sandbox: &Sandbox) {
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "none"]).success();
}

/// Installs the plugin `kit` from a local marketplace.
fn install_plugin(sandbox: &Sandbox, claude: &Claude, frontmatter: &str) {
    let root = sandbox.root.join("kit");
    let owner = json!({"name": "Someone"});
    let plugin =
        json!({"name": "kit", "version": "0.1.0", "description": "Tools", "author": owner});
    let market =
        json!({"name": "shop", "owner": owner, "plugins": [{"name": "kit", "source": "./"}]});
    sandbox.write(root.join(".claude-plugin/plugin.json"), plugin.to_string());
    sandbox.write(root.join(".claude-plugin/marketplace.json"), market.to_string());
    let skill = format!(
        "---\nname: pack\ndescription: Packs a release\n{frontmatter}---\nPack the release.\n"
    );
    sandbox.write(root.join("skills/pack/SKILL.md"), skill);
    claude.command("claude").args(&["plugin", "marketplace", "add"]).arg(&root).run().success();
    claude.command("claude").args(&["plugin", "install", "kit@shop"]).run().success();
}

/// Two sessions in which `command` runs and is corrected.
fn correct_twice(sandbox: &Sandbox, claude: &Claude, command: &str) {
    claude.on("You forgot to sign", [Step::text("You are right, sorry. Signing it now.")]);
    for version in ["1.0", "1.1"] {
        let terminal = claude.open(&[]);
        terminal.say(&format!("{command} {version}"));
        terminal.say(CORRECTION);
        terminal.exit();
    }
    let evidence = sandbox.config.join("skilllog/evidence.jsonl");
    wait_until("the hook logs both", || {
        std::fs::read_to_string(&evidence).is_ok_and(|it| it.lines().count() == 2)
    });
}

/// Whether the request that holds the skill's body also holds the lesson.
fn is_taught(claude: &Claude, prompt: &str) -> bool {
    let earlier = claude.requests().len();
    claude.print(&[prompt]).success();
    let requests = claude.requests().split_off(earlier);
    requests.iter().find(|it| it.contains("Pack the release.")).expect(prompt).contains(LESSON)
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_personal_skill_learns_through_review() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("pack", "Pack the release.\n");
    let claude = Claude::new(&sandbox);
    set_up(&sandbox);
    correct_twice(&sandbox, &claude, "/pack");

    let terminal = claude.open(&[]);
    terminal.wait_for("1 proposal to review");
    claude.on(
        "decide on the proposals",
        [Step::bash("skilllog review --json"), Step::text("Accept it?")],
    );
    terminal.say("/skill-improve");
    assert!(claude.last_request().contains(LESSON));
    assert!(!claude.last_request().contains("1 proposal to review"));
    claude.on(
        "Yes, take it",
        [Step::bash("skilllog review --accept-all"), Step::text("Accepted it.")],
    );
    terminal.send("Yes, take it");
    terminal.wait_for("Do you want to proceed?");
    // The client ignores keys for a moment after it shows a question.
    wait_until("the permission is given", || {
        terminal.press("Enter");
        terminal.screen().contains("Accepted it.")
    });
    terminal.exit();

    assert!(is_taught(&claude, "/pack 2.0"));
    sandbox.run("skilllog", &["undo"]).success();
    assert!(!is_taught(&claude, "/pack 2.0"));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_plugin_skill_learns_through_the_hook() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    install_plugin(&sandbox, &claude, "");
    set_up(&sandbox);
    correct_twice(&sandbox, &claude, "/kit:pack");
    sandbox.run("skilllog", &["review", "--accept-all"]).success().says("hand over");

    claude.on("Call it in full", [Step::skill("kit:pack")]);
    claude.on("Call it bare", [Step::skill("pack")]);
    let prompts = ["/kit:pack 2.0", "Call it in full", "Call it bare"];
    assert_eq!(prompts.map(|it| is_taught(&claude, it)), [true; 3]);
    sandbox.run("skilllog", &["undo"]).success();
    assert_eq!(prompts.map(|it| is_taught(&claude, it)), [false; 3]);
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_forked_plugin_skill_gets_its_lesson_inside_the_fork() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    install_plugin(&sandbox, &claude, "context: fork\n");
    set_up(&sandbox);
    let entry = ["--issue", "Unsigned", "--correction", LESSON, "--severity", "high"];
    sandbox.command("skilllog").args(&["log", "--skill", "kit:pack"]).args(&entry).run().success();
    sandbox.run("skilllog", &["review", "--accept-all"]).success();

    claude.on("Call it", [Step::skill("kit:pack")]);
    assert_eq!(["/kit:pack 2.0", "Call it"].map(|it| is_taught(&claude, it)), [true; 2]);
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn only_the_user_can_have_claude_log_an_entry() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("pack", "Pack the release.\n");
    let claude = Claude::new(&sandbox);
    set_up(&sandbox);
    let log = || {
        Step::bash(
            "skilllog log --skill 'pack' --issue 'It didn'\\''t sign' --category missing-step",
        )
    };
    let evidence = sandbox.config.join("skilllog/evidence.jsonl");

    claude.on("On your own", [Step::skill("skill-log"), log()]);
    claude.print(&["On your own"]).success();
    assert!(!evidence.exists());

    claude.on("record a fault", [log(), Step::text("Logged it.")]);
    let terminal = claude.open(&[]);
    terminal.say("/skill-log pack did not sign");
    terminal.exit();
    assert!(sandbox.read(evidence).contains("It didn't sign"));
}
