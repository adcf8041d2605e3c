//! The harness itself: a failure here means that the client changed, not the product.

use super::harness::{Claude, Step};
use crate::common::Sandbox;

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_printed_session_follows_the_script() {
    let sandbox = Sandbox::new();
    sandbox.personal_skill("notes", "Keep it under ten lines.");
    let claude = Claude::new(&sandbox);
    claude.on("Draft it", [Step::skill("notes"), Step::text("Drafted.")]);

    assert_eq!(claude.print(&["Draft it"]).success().stdout, "Drafted.\n");
    assert_eq!(claude.requests().len(), 2);
    assert!(claude.last_request().contains("Keep it under ten lines."));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_typed_session_follows_the_script() {
    let sandbox = Sandbox::new();
    sandbox.project_skill("notes", "Keep it under ten lines.");
    let claude = Claude::new(&sandbox);
    claude.on("日付を入れて", [Step::bash("echo dated"), Step::text("Added the date.")]);

    let terminal = claude.open(&[]);
    terminal.say("/notes for Monday");
    assert!(claude.last_request().contains("Keep it under ten lines."));
    terminal.say("違います、日付を入れてください");
    terminal.wait_for("Added the date.");
    terminal.exit();
    assert_eq!(claude.requests().len(), 3);
}
