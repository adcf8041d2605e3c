//! The improve loop: a correction typed in one session reaches the model in the next.

use std::fs;

use super::harness::{Claude, Step};
use crate::common::{Sandbox, wait_until};

const BODY: &str = "# Deploy\n\n1. Build the image.\n2. Roll it out.";
const CORRECTION: &str = "No, that's wrong. Always run the migrations before rolling out.";

#[test]
#[ignore = "needs the real client: just e2e"]
fn a_typed_correction_becomes_a_line_that_the_model_gets() {
    let sandbox = Sandbox::new();
    let skill = sandbox.project_skill("deploy", BODY);
    let original = sandbox.read(&skill);
    sandbox.commit("Add the deploy skill");
    let claude = Claude::new(&sandbox);
    sandbox.run("skilllog", &["init", "--yes", "--scheduler", "none"]).success();
    claude.on("Ship the API", [Step::skill("deploy"), Step::text("Built and rolled out.")]);
    claude.on(CORRECTION, [Step::text("You're right, sorry. I will run the migrations first.")]);

    let terminal = claude.open(&[]);
    terminal.say("Ship the API to staging");
    assert!(claude.last_request().contains("Roll it out."));
    assert!(!claude.last_request().contains("migrations"));
    terminal.say(CORRECTION);
    terminal.exit();
    let hook_result = sandbox.config.join("skilllog/jobs/observer.json");
    wait_until("the SessionEnd hook has ended", || hook_result.exists());
    // With the transcript gone, only the hook can have seen the correction.
    fs::remove_dir_all(sandbox.config.join("projects")).unwrap();

    sandbox.run("skill-analyzer", &[]).success();
    let edited = sandbox.read(&skill);
    let added = edited.strip_prefix(&original).expect("the skill's own text is untouched");
    assert!(added.contains("run the migrations before rolling out"), "{added}");

    claude.print(&["Ship the API to production"]).success();
    assert!(claude.last_request().new_text().contains("run the migrations before rolling out"));
}
