//! The JSON that Claude Code sends to a hook, and takes back from one.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: String,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    session_id: String,
    #[serde(default)]
    prompt_id: String,
    source: Option<String>,
    command_name: Option<String>,
    tool_input: Option<Value>,
}

pub enum Event {
    /// A person is about to work.
    SessionStart,
    /// The skill of this name is being loaded.
    SkillRun(String),
    /// The model is about to call the skill of this name.
    SkillCall(String),
    SubagentStart,
    Other,
}

impl Payload {
    pub fn event(&self) -> Event {
        let is_attended =
            std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|it| it != "0");
        let called = || self.tool_input.as_ref()?["skill"].as_str().map(str::to_owned);
        match self.hook_event_name.as_str() {
            "SessionStart" if is_attended && self.source.as_deref() != Some("compact") => {
                Event::SessionStart
            }
            "UserPromptExpansion" => {
                self.command_name.clone().map_or(Event::Other, Event::SkillRun)
            }
            "PreToolUse" => called().map_or(Event::Other, Event::SkillCall),
            "PostToolUse" => called().map_or(Event::Other, Event::SkillRun),
            "SubagentStart" => Event::SubagentStart,
            _ => Event::Other,
        }
    }

    /// The same for every hook between one prompt and the next.
    pub fn turn(&self) -> String {
        format!("{} {}", self.session_id, self.prompt_id)
    }

    /// Sent to the model, and not shown.
    pub fn for_model(&self, text: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.hook_event_name, "additionalContext": text}})
    }
}

/// Shown, and not sent to the model.
pub fn for_person(text: &str) -> Value {
    json!({"systemMessage": text})
}
