//! Secrets of every common kind, and home folders, reach no model, auto skill or report.

use crate::common::secrets::{assert_clean, planted};
use crate::common::{Sandbox, Session};

#[test]
fn none_is_in_a_prompt_or_the_report() {
    let sandbox = Sandbox::new();
    let (sentences, marks) = planted(&sandbox);
    let skill = sandbox.auto_skill("sign", "2023-01-01", "Use to sign a build.");
    for (number, sentence) in sentences.iter().enumerate() {
        Session::new(&format!("s{number}"), &sandbox.project)
            .user(&format!("Sign build {number}. {sentence}"))
            .skill_in("auto:sign", skill.parent().unwrap())
            .failed_bash(&format!("cosign sign # {sentence}"), &format!("error: {sentence}"))
            .agent(sentence)
            .user(&format!("No, that is wrong. {sentence}"))
            .agent("You are right, sorry.")
            .save(&sandbox);
    }

    let prompts = sandbox.run("skill-harvester", &["--dry-run"]).success().stdout;
    assert_eq!(prompts.matches("wrong. Always").count(), sentences.len(), "{prompts}");
    assert_clean(&prompts, &marks);

    sandbox.run("skilllog", &["report", "--output", "page.html"]).success();
    let page = sandbox.read("page.html");
    assert!(page.matches("wrong. Always").count() >= sentences.len());
    assert_clean(&page, &marks);
}

#[test]
fn none_is_saved_in_a_new_skill() {
    let sandbox = Sandbox::new();
    let (sentences, marks) = planted(&sandbox);
    let draft = format!(
        "---\nname: sign\ndescription: Use to sign a release build.\n---\n## Procedure\n- {}\n\
         ## Pitfalls\nNone.\n## Verification\nIt is signed.\n",
        sentences.join(".\n- ")
    );
    sandbox.command("skilllog").arg("new").stdin(draft).run().success();
    let saved = sandbox.read(sandbox.config.join("skills/auto/sign/SKILL.md"));
    assert_eq!(saved.matches("Always").count(), sentences.len(), "{saved}");
    assert_clean(&saved, &marks);
}

#[test]
fn a_lesson_does_not_name_a_home_in_an_unusual_place() {
    let sandbox = Sandbox::new();
    sandbox.auto_skill("sign", "2023-01-01", "Use to sign a build.");
    let rule = format!("Read {}/notes first.", sandbox.home.display());
    let entry = ["--issue", "It failed", "--correction", &rule, "--severity", "high"];
    sandbox.command("skilllog").args(&["log", "--skill", "auto:sign"]).args(&entry).run().success();
    let proposals = sandbox.run("skilllog", &["review", "--json"]).success().json();
    assert_eq!(proposals[0]["text"], "Read ~/notes first.");
}
