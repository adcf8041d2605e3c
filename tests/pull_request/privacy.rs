//! Nothing private gets into a repository or a pull request, by any route.

use serde_json::json;
use skilllog_core::fact::{Evidence, Scope, Severity};
use skilllog_core::layout::Layout;
use skilllog_core::store::Store;

use super::forge::{Forge, push};
use super::{LOG, MIGRATIONS, correct, share};
use crate::common::Session;
use crate::common::secrets::{assert_clean, planted};

/// Every version of every file, every commit message and every pull request.
fn published(forge: &Forge, revisions: &str) -> String {
    let bodies = json!(*forge.pull_requests.0.lock().unwrap());
    format!("{}\n{bodies}", forge.git(&["log", "--patch", "--text", revisions]))
}

/// A forge that tracks one skill for each sentence, so that each becomes a lesson.
fn forge_with_skills() -> Forge {
    let forge = Forge::new();
    let skills = 0..planted(&forge.server).0.len();
    forge.edit("main", |it| {
        skills.for_each(|at| drop(it.project_skill(&format!("s{at}"), "Do it.")))
    });
    forge
}

#[test]
fn secrets_in_the_store_reach_no_log_changelog_commit_pull_request_or_skill() {
    let forge = forge_with_skills();
    let ann = forge.machine();
    let (sentences, marks) = planted(&ann);
    // These are stored raw, as if the first redaction had missed them.
    let entry = |(at, sentence): (usize, &String)| Evidence {
        id: format!("e{at}"),
        skill: format!("s{at}"),
        scope: Scope::Project(ann.project.clone()),
        project: ann.project.clone(),
        severity: Severity::High,
        task: sentence.clone(),
        issue: sentence.clone(),
        correction: sentence.clone(),
        diff: Some("+zelda".to_owned()),
        ..Evidence::default()
    };
    let store = Store::open(&Layout::new(ann.home.clone(), None)).unwrap();
    store.append(&sentences.iter().enumerate().map(entry).collect::<Vec<_>>()).unwrap();
    share(&ann, &[]);
    forge.analyzer(&ann, &["--pr"]).success().says("Added 34 lessons");
    ann.run("skill-analyzer", &[]).success().says("Added 34 lessons");
    push(&ann);
    assert_eq!(ann.read(LOG).lines().count(), 34);
    assert_clean(&published(&forge, "--all"), &marks);
}

#[test]
fn secrets_that_someone_committed_to_the_log_go_no_further() {
    let forge = forge_with_skills();
    let (mut sentences, marks) = planted(&forge.server);
    // CI cannot know that a folder in an unusual place is somebody's home.
    sentences.pop();
    let line = |(at, sentence): (usize, &String)| {
        let skill = format!("s{at}");
        format!(
            "{}\n",
            json!({ "skill": skill, "issue": sentence, "rule": sentence, "severity": "high" })
        )
    };
    forge.edit("main", |it| {
        drop(it.write(LOG, sentences.iter().enumerate().map(line).collect::<String>()))
    });
    let output = forge.ci().success().says("Added 33 lessons");
    assert_clean(&(published(&forge, "main..skilllog/improvements") + &output.stdout), &marks);
}

#[test]
fn evidence_about_a_personal_or_untracked_skill_never_reaches_the_repository() {
    let forge = Forge::new();
    let ann = forge.machine();
    ann.personal_skill("diary", "Write it down.");
    ann.personal_skill("notes", "This hides the project's skill.");
    ann.project_skill("sketch", "Not ready.");
    ann.write(".git/info/exclude", "sketch\n");
    let private = || {
        ["diary", "notes", "sketch"].map(|skill| correct(&ann, skill, "Hide the walrus budget.", 2))
    };
    private();
    share(&ann, &["--daily-job"]);
    private();
    let session = Session::new("one", &ann.project)
        .user("Write it")
        .skill_in("diary", &ann.config.join("skills/diary"))
        .agent("Written.");
    let session =
        session.user("No, that's wrong. Always hide the walrus.").agent("You're right, sorry.");
    ann.command("skill-observer").stdin(session.end(&ann)).run().success();
    assert!(
        ann.read(ann.config.join("skilllog/evidence.jsonl")).contains("Always hide the walrus")
    );
    correct(&ann, "deploy", MIGRATIONS, 2);
    correct(&ann, "deploy", "Run the database migrations before the rollout and /diary.", 1);

    forge.analyzer(&ann, &["--scheduled"]).success();
    ann.run("skilllog", &["review", "--accept-all"]).success();
    push(&ann);
    assert!(forge.latest("body").contains(MIGRATIONS));
    assert_clean(&published(&forge, "--all"), &["walrus", "diary", "sketch"].map(str::to_owned));
}
