//! `skilllog init --project`.

use std::fs;
use std::path::Path;

use super::forge::{Forge, push};
use super::{LOG, MIGRATIONS, correct, share};
use crate::common::{REPOSITORY, Session};

const WORKFLOW: &str = ".github/workflows/skill-improvements.yml";
const SOURCE: [&str; 4] = ["--git", "https://git.test/skilllog.git", "--rev", "v1.0.0"];

#[test]
fn past_entries_are_previewed_and_shared_only_with_consent() {
    let forge = Forge::new();
    let ann = forge.machine();
    correct(&ann, "deploy", MIGRATIONS, 1);
    let unswept =
        Session::new("unswept", &ann.project).user("Ship it").skill("deploy").agent("Shipped.");
    unswept
        .user("No, that's wrong. Always tag the image first.")
        .agent("You're right, sorry.")
        .save(&ann);

    let preview = ann.run("skilllog", &["init", "--project", "--dry-run"]).success();
    preview.says(MIGRATIONS).says("tag the image").says("Whoever can read this repository");
    ann.run("skilllog", &["init", "--project"]).exits(1).says("--yes");
    assert_eq!(ann.git(&["status", "--porcelain"]), "");

    share(&ann, &[]);
    ann.run("skill-observer", &["sweep"]).success();
    assert_eq!(ann.read(LOG).lines().count(), 2);
    ann.run("skilllog", &["init", "--project"]).success().says("already share");

    share(&ann, &["--stop"]);
    correct(&ann, "deploy", MIGRATIONS, 1);
    assert_eq!(ann.read(LOG).lines().count(), 2);
}

#[test]
fn a_teammates_set_up_shares_nothing_of_mine() {
    let forge = Forge::new();
    let ann = forge.machine();
    share(&ann, &SOURCE);
    correct(&ann, "deploy", MIGRATIONS, 1);
    push(&ann);
    let bo = forge.machine();
    correct(&bo, "deploy", MIGRATIONS, 1);
    assert_eq!(bo.git(&["status", "--porcelain"]), "");
}

#[test]
fn two_peoples_appends_to_one_log_merge() {
    let forge = Forge::new();
    let machines = [forge.machine(), forge.machine()];
    for machine in &machines {
        share(machine, &[]);
        correct(machine, "deploy", MIGRATIONS, 1);
        push(machine);
    }
    forge.ci().success().says("from 2 runs");
}

#[test]
fn the_workflow_gets_the_zone_and_the_source_and_keeps_the_users_edits() {
    let forge = Forge::new();
    let ann = forge.machine();
    ann.command("skilllog")
        .args(&["init", "--project", "--yes"])
        .args(&SOURCE)
        .env("TZ", "Asia/Tokyo")
        .run()
        .success();
    let published = fs::read_to_string(Path::new(REPOSITORY).join("hooks/skill-improvements.yml"));
    let expected = published.unwrap().replace("Etc/UTC", "Asia/Tokyo");
    let expected = expected
        .replace("REPLACE-WITH-GIT-URL", SOURCE[1])
        .replace("REPLACE-WITH-COMMIT-OR-TAG", SOURCE[3]);
    assert_eq!(ann.read(WORKFLOW), expected);

    let edited = expected.replace("7 6 *", "9 8 *").replace('\n', "\r\n");
    ann.write(WORKFLOW, &edited);
    share(&ann, &["--git", SOURCE[1], "--rev", "v2.0.0"]);
    assert_eq!(ann.read(WORKFLOW), edited.replace("v1.0.0", "v2.0.0"));
}

#[test]
fn no_address_is_invented() {
    let forge = Forge::new();
    let ann = forge.machine();
    ann.run("skilllog", &["init", "--project", "--yes"])
        .success()
        .says("No pull request is set up");
    ann.run("skilllog", &["init", "--project", "--yes", "--git", SOURCE[1]]).exits(2).says("--rev");
    assert!(!ann.project.join(".github").exists());
}

#[test]
fn an_ignored_log_is_pointed_out() {
    let forge = Forge::new();
    let ann = forge.machine();
    ann.write(".gitignore", "*.jsonl\n");
    ann.run("skilllog", &["init", "--project", "--yes"]).success().says("is ignored by git");
}
