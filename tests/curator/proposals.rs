//! Proposals, and the commands that carry them out.

use skilllog_core::fact::{Evidence, Run, Scope};
use skilllog_core::skill::section::{self, Kind};

use super::*;

fn skill(sandbox: &Sandbox, name: &str, description: &str, body: &str) -> PathBuf {
    let file = sandbox.auto_skill(name, "2023-01-01", description);
    sandbox.write(&file, sandbox.read(&file).replace(&format!("1. Run `{name}`.\n"), body))
}

fn runs(sandbox: &Sandbox, skill: &str, total: usize, corrected: usize) {
    let run = |at: usize| Run {
        id: format!("{skill} {at}"),
        timestamp: day(0),
        skill: skill.to_owned(),
        scope: Scope::Auto,
        ..Run::default()
    };
    let entry = |run: Run| Evidence {
        id: run.id.clone(),
        timestamp: day(0),
        skill: run.skill,
        run_id: run.id,
        issue: "No, <b>ask</b> first.\n# Really".to_owned(),
        ..Evidence::default()
    };
    store(sandbox).append(&(0..total).map(run).collect::<Vec<_>>()).unwrap();
    store(sandbox).append(&(0..corrected).map(run).map(entry).collect::<Vec<_>>()).unwrap();
}

#[test]
fn each_proposal_has_its_evidence_and_a_command_that_works() {
    let sandbox = Sandbox::new();
    let steps = "1. Run logrotate with the nginx config.\n2. Compress the old access logs.\n";
    skill(&sandbox, "rotate-logs", "Rotate nginx access logs when the disk fills.", steps);
    skill(&sandbox, "trim logs; ls", "Rotate and compress nginx access logs.", steps);
    let minutes = "1. 決定事項と担当者を箇条書きにする。\n2. 次回の日程を書く。\n";
    skill(&sandbox, "minutes", "会議の議事録を作成する", minutes);
    let by_hand = format!("---\ndescription: 定例会議の議事録を作成\n---\n{minutes}");
    sandbox.write(sandbox.config.join("skills/gijiroku/SKILL.md"), by_hand);
    skill(
        &sandbox,
        "pg-plans",
        "Diagnose slow Postgres queries.",
        "1. Read EXPLAIN output.
",
    );
    skill(
        &sandbox,
        "pg-tune",
        "Diagnose slow Postgres servers.",
        "1. Raise shared_buffers.
",
    );
    for (name, total, corrected) in [("mail", 3, 2), ("even", 4, 2), ("backups", 10, 0)] {
        old_skill(&sandbox, name);
        runs(&sandbox, &format!("auto:{name}"), total, corrected);
    }
    assert_eq!(pass(&sandbox, 0), NOTHING);
    let page = sandbox.read(auto(&sandbox).join(".curator-proposals.md"));
    let outline = page.lines().filter(|it| it.starts_with("## ") || it.starts_with("skill-"));
    insta::assert_snapshot!(outline.collect::<Vec<_>>().join("\n"), @"
    ## Near-duplicates
    skill-curator merge 'auto:trim logs; ls' --into auto:rotate-logs
    skill-curator archive auto:minutes
    ## Competing descriptions
    skill-curator merge auto:pg-tune --into auto:pg-plans
    ## Corrected more often than not
    skill-curator archive auto:mail
    ## Worth promoting
    skill-curator promote auto:backups
    ");
    for evidence in [
        "and the bodies 100%.",
        "- gijiroku (not the curator's): 定例会議の議事録を作成\n",
        "- Corrected in 2 of 3 runs.\n- 2024-01-01: No, &lt;b&gt;ask&lt;/b&gt; first. # Really\n",
        "- Used 10 times, last on 2024-01-01.\n",
    ] {
        assert!(page.contains(evidence), "{evidence} in {page}");
    }

    for command in page.lines().filter(|line| line.starts_with("skill-curator ")) {
        sandbox.run("sh", &["-c", command]).success();
    }
    assert_eq!(manifest(&sandbox), json!(["./even", "./pg-plans", "./rotate-logs"]));
    assert_eq!(on(&sandbox, 0, &["--json"]).json()["proposals"], json!([]));
}

#[test]
fn a_merge_only_adds_and_carries_the_lessons_over() {
    let sandbox = Sandbox::new();
    let kept = skill(&sandbox, "kept", "One.", "1. Stop.\n");
    let other = skill(&sandbox, "other", "Two.", "1. Stop.\n\n## Pitfalls\n\n- It hangs.\n");
    let taught = section::add(&fs::read(&other).unwrap(), "ab12", Kind::Checklist, "Ask first.");
    sandbox.write(&other, taught.unwrap());
    let (before, source) = (sandbox.read(&kept), sandbox.read(&other));
    on(&sandbox, 0, &["merge", "kept", "--into", "kept"]).exits(1).says("into itself");
    on(&sandbox, 0, &["merge", "other", "--into", "kept"]).success();
    insta::assert_snapshot!(sandbox.read(&kept).strip_prefix(&before).unwrap(), @"

    ## Merged from auto:other

    ### Pitfalls

    - It hangs.

    <!-- skilllog:begin -->
    ## Lessons learned

    - [ ] Ask first. <!-- skilllog:ab12 -->
    <!-- skilllog:end -->
    ");
    assert_eq!(sandbox.read(auto(&sandbox).join(".archive/other/SKILL.md")), source);
}

#[test]
fn a_promoted_skill_is_hand_written_and_hides_no_other() {
    let sandbox = Sandbox::new();
    for name in ["logs", "release", "simplify"] {
        old_skill(&sandbox, name);
    }
    sandbox.project_skill("release", "Tag it.");
    settings(&sandbox, "budget = 0");
    pass(&sandbox, 0);
    on(&sandbox, 0, &["promote", "release"]).exits(1).says("would hide");
    on(&sandbox, 0, &["promote", "simplify"]).exits(1).says("would hide");
    on(&sandbox, 0, &["promote", "logs"]).success().says("/logs is yours");
    assert_eq!(pass(&sandbox, 400), ["archive release", "archive simplify"]);
    assert_eq!(
        sandbox.read(sandbox.config.join("skills/logs/SKILL.md")),
        "---\nname: logs\ndescription: Use for logs.\ncreated: 2023-01-01\nversion: 1.0.0\n---\n\n\
         ## Procedure\n\n1. Run `logs`.\n"
    );
}
