//! A sample session in the form in which Claude Code records one.

use serde_json::{Value, json};
use skilllog_host::Host;

use super::sample::Session;

pub fn transcript(session: &Session, id: &str, host: &Host) -> String {
    let Session { days_ago, skill, follow_up: (words, answer), edit } = session;
    let typed = |text: &str| json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": text}});
    let reply = |part: &str, block: Value| json!({"type": "assistant", "message": {"id": format!("{id}-{part}"), "content": [block]}});
    let by_skill = |mut record: Value| {
        record["attributionSkill"] = skill.name.into();
        record
    };
    let body = format!(
        "Base directory for this skill: {}\n\n{}",
        skill.folder(host).display(),
        skill.body
    );
    let mut records = vec![
        typed(&format!(
            "<command-message>{0}</command-message>\n<command-name>/{0}</command-name>",
            skill.name
        )),
        json!({"type": "user", "isMeta": true, "message": {"content": [{"type": "text", "text": body}]}}),
        by_skill(reply(
            "call",
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": skill.command}}),
        )),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id, "content": "ok"}]}}),
        by_skill(reply("claim", json!({"type": "text", "text": skill.claim}))),
        typed(words),
        reply("answer", json!({"type": "text", "text": answer})),
    ];
    if let Some([file, old, new]) = edit {
        let (call, path) = (format!("{id}-edit"), host.cwd.join(file));
        let input =
            json!({"file_path": path.to_string_lossy(), "old_string": old, "new_string": new});
        let patch = [json!({"lines": [format!("-{old}"), format!("+{new}")]})];
        records.extend([
            reply("edit", json!({"type": "tool_use", "id": call, "name": "Edit", "input": input})),
            json!({
                "type": "user",
                "message": {"content": [{"type": "tool_result", "tool_use_id": call, "content": "ok"}]},
                "toolUseResult": {"filePath": input["file_path"], "oldString": old, "newString": new, "structuredPatch": patch},
            }),
        ]);
    }
    let line = |(number, mut record): (usize, Value)| {
        record["uuid"] = format!("{id}-{number}").into();
        record["sessionId"] = id.into();
        record["cwd"] = host.cwd.to_string_lossy().into();
        record["timestamp"] = host.now.plus_days(-days_ago).to_string().into();
        format!("{record}\n")
    };
    records.into_iter().enumerate().map(line).collect()
}
