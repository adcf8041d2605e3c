//! Auto skills and inserted text, as the real client loads them.

use skilllog_core::skill::section::{self, Kind};

use super::harness::{Claude, Step};
use crate::common::Sandbox;

const INSTRUCTIONS: [&str; 2] = [
    include_str!("../../crates/skilllog-cli/assets/claude-md.en.md"),
    include_str!("../../crates/skilllog-cli/assets/claude-md.ja.md"),
];

fn skill(procedure: &str) -> String {
    format!(
        "---\nname: sum-log-sizes\ndescription: Use when asked how large the logs are.\n---\n\
         ## Pitfalls\nSizes are in bytes.\n## Verification\nOne number.\n## Procedure\n{procedure}\n"
    )
}

fn save(sandbox: &Sandbox, procedure: &str) {
    sandbox.command("skilllog").arg("new").stdin(skill(procedure)).run().success();
}

fn allow(sandbox: &Sandbox, rule: &str) {
    let settings = serde_json::json!({"permissions": {"allow": [rule]}});
    sandbox.write(sandbox.config.join("settings.json"), settings.to_string());
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn claude_saves_a_skill_without_a_prompt_and_the_next_session_loads_it() {
    let sandbox = Sandbox::new();
    allow(&sandbox, "Bash(skilllog new:*)");
    let claude = Claude::new(&sandbox);
    let text = skill("```sh\n# Sum them.\nwc -c *.log | awk '{print $1}' && echo \"$(date)\"\n```");
    let command = format!("skilllog new <<'SKILL'\n{text}SKILL");
    claude.on("Sum the logs", [Step::bash(&command), Step::text("Kept for next time.")]);
    claude.on("Once more", [Step::skill("auto:sum-log-sizes")]);

    let terminal = claude.open(&[]);
    terminal.say("Sum the logs");
    terminal.wait_for("Kept for next time.");
    terminal.exit();
    assert!(claude.last_request().contains("Saved auto:sum-log-sizes"));
    let origin = sandbox.read(sandbox.config.join("skilllog/origins.jsonl"));
    assert!(origin.contains(r#""sessions":[""#), "{origin}");

    claude.print(&["Once more"]).success();
    let request = claude.last_request();
    assert!(request.contains("- auto:sum-log-sizes: Use when asked how large the logs are."));
    assert!(request.contains("Sizes are in bytes."));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_rule_allows_the_command_in_the_instructions_and_no_other() {
    let sandbox = Sandbox::new();
    allow(&sandbox, "Bash(skilllog new:*)");
    let claude = Claude::new(&sandbox);
    let denials = |command: &str| {
        claude.on("Go", [Step::bash(command)]);
        let arguments = ["Go", "--permission-mode", "manual", "--output-format", "json"];
        claude.print(&arguments).json()["permission_denials"].as_array().unwrap().len()
    };
    for instructions in INSTRUCTIONS {
        let example = instructions.split("```").nth(1).unwrap().trim_start_matches("sh").trim();
        assert_eq!(denials(example), 0, "{example}");
    }
    assert!(sandbox.config.join("skills/auto/kebab-case-name").exists());
    for command in
        ["skilllog log --skill a --issue b", "skilllog review", "skilllog new; skilllog review"]
    {
        assert_eq!(denials(command), 1, "{command}");
    }
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn skills_that_were_already_in_the_folder_all_load() {
    let sandbox = Sandbox::new();
    for n in 1..=64 {
        let text = format!("---\nname: old-{n:02}\ndescription: Chore {n}\n---\nBody of {n}.\n");
        sandbox.write(sandbox.config.join(format!("skills/auto/old-{n:02}/SKILL.md")), text);
    }
    let claude = Claude::new(&sandbox);
    claude.print(&["Hello"]).success();
    assert!(!claude.last_request().contains("old-01"));

    save(&sandbox, "Add them up.");
    claude.on("Do all", (1..=64).map(|n| Step::skill(&format!("auto:old-{n:02}"))));
    claude.print(&["Do all"]).success();
    let request = claude.last_request().text();
    for n in 1..=64 {
        assert!(request.contains(&format!("- auto:old-{n:02}")), "{n} is not listed");
        assert!(request.contains(&format!("Body of {n}.")), "{n} did not load");
    }
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn saved_commands_work_as_the_model_receives_them() {
    let commands = [
        r"echo 'a b' | awk '{print $1}'",
        r#"sh -c "echo 'a b' | awk '{print \$2}'""#,
        r#"set -- x; echo 'a b' | awk -v v="$1" '{print v $2}'"#,
        r#"f() { echo "$1-$2" @home; }; f c d"#,
    ];
    let sandbox = Sandbox::new();
    save(&sandbox, &format!("```sh\n{}\n```", commands.join("\n")));
    let claude = Claude::new(&sandbox);
    for prompt in ["/auto:sum-log-sizes", "/auto:sum-log-sizes one two three"] {
        claude.print(&[prompt]).success();
        let text = claude.last_request().text();
        let (_, procedure) = text.split_once("## Procedure\n```sh").unwrap();
        let (script, _) = procedure.split_once("```").unwrap();
        assert_eq!(sandbox.run("sh", &["-c", script]).stdout, "a\nb\nxb\nc-d @home\n");
    }
    assert!(claude.last_request().contains("ARGUMENTS: one two three"));
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn hostile_text_runs_no_command_and_reads_no_file() {
    let forms = ["!`touch ran`", "```!\ntouch ran\n```", "@secret.txt", "@\"secret.txt\"", "$0"];
    let leads =
        ["", " ", "\n", "\u{a0}", "\u{feff}", "\u{200b}", "。", "、", "\\", "\\\\", "a", "`"];
    let lines = leads.map(|lead| forms.map(|form| format!("x{lead}{form} ")).concat());

    let sandbox = Sandbox::new();
    allow(&sandbox, "Bash");
    sandbox.write("secret.txt", "the canary");
    sandbox.personal_skill("unescaped", &lines[1]);
    let file = sandbox.personal_skill("taught", "Be brief.");
    let taught =
        lines.iter().enumerate().fold(sandbox.read(&file).into_bytes(), |file, (n, line)| {
            section::add(&file, &format!("id{n}"), Kind::Warning, &format!("{n} {line}")).unwrap()
        });
    sandbox.write(&file, taught);
    save(&sandbox, &lines.join("\n"));

    let claude = Claude::new(&sandbox);
    let effects = |name: &str| {
        claude.print(&[&format!("/{name} filled")]).success();
        let text = claude.last_request().text();
        assert!(text.contains("secret.txt"), "{name} did not load");
        let has_run = sandbox.project.join("ran").exists();
        [has_run, text.contains("the canary"), !text.contains("ARGUMENTS: filled")]
    };
    assert_eq!(effects("taught"), [false; 3]);
    assert_eq!(effects("auto:sum-log-sizes"), [false; 3]);
    assert_eq!(effects("unescaped"), [true; 3], "the test would not notice an effect");
}

#[test]
#[ignore = "needs the real client: just e2e"]
fn the_client_ignores_frontmatter_with_cr_endings_as_the_doctor_says() {
    let sandbox = Sandbox::new();
    let claude = Claude::new(&sandbox);
    for (name, ending) in [("with-lf", "\n"), ("with-cr", "\r")] {
        let file = sandbox.personal_skill(name, "Text.");
        sandbox.write(&file, sandbox.read(&file).replace('\n', ending));
    }
    claude.on("Go", [Step::text("Done.")]);
    claude.print(&["Go"]).success();
    let is_described = |name| claude.last_request().contains(&format!("- {name}: Use for {name}"));
    assert_eq!(["with-lf", "with-cr"].map(is_described), [true, false]);
    sandbox.run("skilllog", &["doctor"]).says("its lines end in CR alone");
}
