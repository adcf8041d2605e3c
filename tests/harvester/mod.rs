//! `skill-harvester`, with a scripted `claude`.

mod client;
mod conversations;
mod failures;
mod review;
mod sending;
mod skills;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{Output, Sandbox, Session};

/// Keeps what it was given in `<root>/claude/`, and answers with what is there.
const FAKE: &str = r#"
cd "$HOME/../claude" || exit 9
echo call >> calls
printf '%s\n' "$@" > arguments
env > environment
cat > prompt
cat reply
exit "$(cat code)"
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.fake("claude", FAKE);
    answer(&sandbox, json!({}));
    sandbox
}

/// A valid answer with these lists, and the others empty.
pub fn whole_answer(lists: Value) -> Value {
    let mut answer =
        json!({"corrections": [], "dismissals": [], "skills": [], "additions": [], "refusals": []});
    answer.as_object_mut().unwrap().extend(lists.as_object().unwrap().clone());
    answer
}

fn answer(sandbox: &Sandbox, lists: Value) {
    let result = json!({"type": "result", "subtype": "success", "is_error": false, "structured_output": whole_answer(lists)});
    reply(sandbox, &result.to_string(), 0);
}

fn reply(sandbox: &Sandbox, stdout: &str, code: i32) {
    sandbox.write(sandbox.root.join("claude/reply"), stdout);
    sandbox.write(sandbox.root.join("claude/code"), code.to_string());
}

/// What the fake kept of its last call: `arguments`, `environment` or `prompt`.
fn received(sandbox: &Sandbox, what: &str) -> String {
    sandbox.read(sandbox.root.join("claude").join(what))
}

fn calls(sandbox: &Sandbox) -> usize {
    fs::read_to_string(sandbox.root.join("claude/calls")).unwrap_or_default().lines().count()
}

pub fn configure(sandbox: &Sandbox, lines: &str) {
    sandbox.write(sandbox.config.join("skilllog/settings.toml"), format!("[harvester]\n{lines}\n"));
}

fn harvest(sandbox: &Sandbox) -> Output {
    sandbox.run("skill-harvester", &[])
}

fn plan(sandbox: &Sandbox) -> Value {
    sandbox.run("skill-harvester", &["--dry-run", "--json"]).success().json()
}

/// The prompts of the next run, one after another.
pub fn prompts(sandbox: &Sandbox) -> String {
    let plan = plan(sandbox);
    plan["calls"].as_array().unwrap().iter().map(|call| call["prompt"].as_str().unwrap()).collect()
}

/// The label on the first line of `prompts` that has one and holds `text`.
#[track_caller]
pub fn label(prompts: &str, text: &str) -> String {
    let mut lines = prompts.lines().map(str::trim).filter(|line| line.contains(text));
    let label = lines.find_map(|line| line.strip_prefix('[')?.split_once(']'));
    label.unwrap_or_else(|| panic!("no label for {text:?} in:\n{prompts}")).0.to_owned()
}

fn watermark(sandbox: &Sandbox) -> PathBuf {
    sandbox.config.join("skills/auto/.harvest-watermark")
}

/// A session whose request is `Publish the <id> image`, and which gets round an error.
pub fn workaround(sandbox: &Sandbox, id: &str) -> Session {
    work_round(Session::new(id, &sandbox.project), id)
}

fn work_round(session: Session, image: &str) -> Session {
    session
        .user(&format!("Publish the {image} image"))
        .failed_bash(&format!("crane push {image}.tar"), "Exit code 1\nerror: blob upload unknown")
        .agent("The registry cannot take chunked uploads.")
        .bash(&format!("crane push --no-chunks {image}.tar"), "pushed")
        .agent("It is published.")
}

/// A skill that the model might make of [`workaround`].
pub fn candidate(turn: &str) -> Value {
    json!({
        "name": "push-image-unchunked",
        "description": "Use when crane push fails with \"blob upload unknown\".",
        "procedure": "1. Run `crane push --no-chunks <image>.tar | awk '{print $1}'`.",
        "pitfalls": "The registry cannot take chunked uploads.",
        "verification": "The command prints the digest.",
        "turns": [turn],
    })
}
