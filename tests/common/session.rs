//! Builds transcripts in the shapes that Claude Code writes. The benchmark uses it too.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use time::format_description::well_known::Rfc3339;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};

const REFUSED: &str =
    "The user doesn't want to proceed with this tool use. The tool use was rejected.";

/// One conversation. Each method adds the records of one thing that happened, a second after the last.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub records: Vec<Value>,
    pub cwd: PathBuf,
    clock: OffsetDateTime,
    model: String,
    entrypoint: &'static str,
    attribution: Option<String>,
}

impl Session {
    /// Every id in the transcript derives from `id`, so sessions with different ids share no run.
    pub fn new(id: &str, cwd: impl Into<PathBuf>) -> Self {
        Self {
            id: id.to_owned(),
            records: vec![
                json!({"type": "permission-mode", "permissionMode": "default", "sessionId": id}),
            ],
            cwd: cwd.into(),
            clock: datetime!(2026-03-02 09:00 UTC),
            model: "claude-sonnet-4-5".to_owned(),
            entrypoint: "cli",
            attribution: None,
        }
    }

    /// Sets the time of what follows.
    pub fn at(self, clock: OffsetDateTime) -> Self {
        Self { clock, ..self }
    }

    /// Sets the model of the replies that follow.
    pub fn model(self, model: &str) -> Self {
        Self { model: model.to_owned(), ..self }
    }

    /// The person types a prompt.
    pub fn user(mut self, text: &str) -> Self {
        self.attribution = None;
        self.user_record(text.into(), json!({"origin": {"kind": "human"}, "promptSource": "typed"}))
    }

    /// A program sends a prompt through `claude -p`.
    pub fn scripted(mut self, text: &str) -> Self {
        (self.entrypoint, self.attribution) = ("sdk-cli", None);
        self.user_record(text.into(), json!({"promptSource": "sdk"}))
    }

    /// The person types while the agent works.
    pub fn queued(self, text: &str) -> Self {
        let attachment = json!({"type": "queued_command", "prompt": text, "commandMode": "prompt", "origin": {"kind": "human"}});
        self.queue("enqueue", Some(text)).queue("remove", Some(text)).attachment(attachment)
    }

    /// The person stops the agent.
    pub fn interrupt(self) -> Self {
        self.user_record(
            json!([{"type": "text", "text": "[Request interrupted by user]"}]),
            json!({}),
        )
    }

    pub fn agent(self, text: &str) -> Self {
        self.reply(json!({"type": "text", "text": text}))
    }

    pub fn thinking(self, text: &str) -> Self {
        self.reply(json!({"type": "thinking", "thinking": text, "signature": "c2ln"}))
    }

    /// The model calls the skill `name`, which the client loads from `<cwd>/.claude/skills/<name>`.
    pub fn skill(self, name: &str) -> Self {
        let directory = self.project_skill(name);
        self.skill_in(name, &directory)
    }

    /// The model calls a skill that the client loads from `directory`.
    pub fn skill_in(self, name: &str, directory: &Path) -> Self {
        let details = json!({"success": true, "commandName": name});
        let session = self.call("Skill", json!({"skill": name}));
        let source = json!({"isMeta": true, "sourceToolUseID": session.call_id()});
        session.result(&format!("Launching skill: {name}"), details).body(
            name,
            Some(directory),
            source,
        )
    }

    /// The person types `/name args` for a skill in `<cwd>/.claude/skills/<name>`.
    pub fn typed_skill(self, name: &str, args: &str) -> Self {
        let directory = self.project_skill(name);
        self.slash(name, args).body(name, Some(&directory), json!({"isMeta": true}))
    }

    /// The person types `/name args` for a file in `.claude/commands`.
    pub fn typed_command(self, name: &str, args: &str) -> Self {
        self.slash(name, args).body(name, None, json!({"isMeta": true}))
    }

    /// A tool call that succeeds.
    pub fn tool(self, name: &str, input: Value, output: &str) -> Self {
        self.call(name, input).result(output, json!({}))
    }

    pub fn bash(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({"command": command}))
            .result(output, json!({"stdout": output, "stderr": ""}))
    }

    pub fn failed_bash(self, command: &str, error: &str) -> Self {
        self.call("Bash", json!({"command": command})).error(error, json!({}))
    }

    /// The agent creates a file. A relative path starts at the session's folder.
    pub fn write(self, path: &str, content: &str) -> Self {
        let path = self.cwd.join(path);
        let details = json!({
            "type": "create", "filePath": path, "content": content, "structuredPatch": [], "userModified": false,
        });
        self.call("Write", json!({"file_path": path, "content": content}))
            .result("File created.", details)
    }

    /// The agent replaces the line `old` with `new` in a file that held `original`.
    pub fn edit(self, path: &str, original: &str, old: &str, new: &str) -> Self {
        let path = self.cwd.join(path);
        let details = json!({
            "filePath": path, "oldString": old, "newString": new, "originalFile": original,
            "structuredPatch": [{"lines": [format!("-{old}"), format!("+{new}")]}], "userModified": false,
        });
        self.call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            .result("Updated.", details)
    }

    /// The client notices that a file now holds `content`.
    pub fn file_changed(self, path: &str, content: &str) -> Self {
        let lines: Vec<_> =
            content.lines().zip(1..).map(|(line, number)| format!("{number}\t{line}")).collect();
        let attachment = json!({"type": "edited_text_file", "filename": self.cwd.join(path), "snippet": lines.join("\n")});
        self.attachment(attachment)
    }

    /// The person refuses the last [`Self::call`], with a comment unless it is empty.
    pub fn refuse(self, comment: &str) -> Self {
        if comment.is_empty() {
            return self.error(REFUSED, json!({"toolDenialByPerson": true})).interrupt();
        }
        let text = format!("{REFUSED} To tell you how to proceed, the user said:\n{comment}");
        self.error(&text, json!({"userFeedback": comment}))
    }

    /// A tool call whose result is still to come.
    pub fn call(self, name: &str, input: Value) -> Self {
        let id = format!("toolu_{}_{}", self.id, self.records.len());
        self.reply(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    }

    /// The result of the last call, with the client's `toolUseResult`.
    pub fn result(self, output: &str, details: Value) -> Self {
        let block =
            json!({"tool_use_id": self.call_id(), "type": "tool_result", "content": output});
        self.user_record(json!([block]), json!({"toolUseResult": details}))
    }

    /// The last call fails. `fields` go beside the message.
    pub fn error(self, error: &str, fields: Value) -> Self {
        let block = json!({"type": "tool_result", "content": error, "is_error": true, "tool_use_id": self.call_id()});
        self.user_record(json!([block]), fields)
    }

    /// Any record in the person's role. `fields` go beside the message.
    pub fn user_record(self, content: Value, fields: Value) -> Self {
        self.record(merge(
            json!({"type": "user", "message": {"role": "user", "content": content}}),
            fields,
        ))
    }

    pub fn attachment(self, attachment: Value) -> Self {
        self.record(json!({"attachment": attachment, "type": "attachment"}))
    }

    pub fn queue(mut self, operation: &str, content: Option<&str>) -> Self {
        let record = json!({"type": "queue-operation", "operation": operation, "timestamp": self.now(), "sessionId": self.id});
        self.records
            .push(merge(record, content.map_or(json!({}), |content| json!({"content": content}))));
        self
    }

    /// Any record of the conversation. The fields that all of them have are added.
    pub fn record(mut self, fields: Value) -> Self {
        self.clock += Duration::SECOND;
        let head = json!({"parentUuid": self.last_uuid(), "isSidechain": false});
        let tail = json!({
            "uuid": format!("{}-{}", self.id, self.records.len()), "timestamp": self.now(),
            "entrypoint": self.entrypoint, "cwd": self.cwd, "sessionId": self.id, "version": "2.1.358",
        });
        self.records.push(merge(merge(head, fields), tail));
        self
    }

    /// A copy of the history under another session id, as `--fork-session` makes.
    pub fn fork(&self, id: &str) -> Self {
        let mut fork = Self { id: id.to_owned(), ..self.clone() };
        for record in &mut fork.records {
            record["sessionId"] = id.into();
        }
        fork
    }

    pub fn last_uuid(&self) -> Option<&str> {
        self.records.iter().rev().find_map(|record| record["uuid"].as_str())
    }

    pub fn to_jsonl(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    /// Where the client would keep the transcript.
    pub fn path(&self, config: &Path) -> PathBuf {
        let folder = self.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        config.join("projects").join(folder).join(format!("{}.jsonl", self.id))
    }

    fn slash(self, name: &str, args: &str) -> Self {
        self.user(&format!(
            "<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n\
             <command-args>{args}</command-args>"
        ))
    }

    fn body(mut self, name: &str, directory: Option<&Path>, fields: Value) -> Self {
        self.attribution = Some(name.to_owned());
        let opening =
            directory.map(|path| format!("Base directory for this skill: {}\n\n", path.display()));
        let text = format!("{}Follow the steps of {name}.\n", opening.unwrap_or_default());
        self.user_record(json!([{"type": "text", "text": text}]), fields)
    }

    fn reply(self, block: Value) -> Self {
        let message = json!({
            "model": self.model, "id": format!("msg_{}_{}", self.id, self.records.len()), "type": "message",
            "role": "assistant", "content": [block], "usage": {"input_tokens": 100, "output_tokens": 10},
        });
        let attribution =
            self.attribution.as_ref().map_or(json!({}), |name| json!({"attributionSkill": name}));
        self.record(merge(json!({"message": message, "type": "assistant"}), attribution))
    }

    fn call_id(&self) -> Value {
        let mut blocks = self.records.iter().rev().map(|record| &record["message"]["content"][0]);
        blocks.find(|block| block["type"] == "tool_use").expect("a call comes before its result")["id"].clone()
    }

    fn project_skill(&self, name: &str) -> PathBuf {
        self.cwd.join(".claude/skills").join(name)
    }

    fn now(&self) -> String {
        self.clock.format(&Rfc3339).unwrap()
    }
}

fn merge(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}
